package report

import (
	"maps"
	"slices"
	"time"

	"stampede/internal/human"
	"stampede/internal/report/chart"
	"stampede/internal/result"
)

// plotter draws the plots of a set of runs. Each kind of plot comes as one for each run, all on the same scales.
type plotter struct {
	runs   []*result.Run
	span   time.Duration // of the time axis
	height int           // in pixels
}

func newPlotter(runs []*result.Run, height int) plotter {
	const shortestSpan = 500 * time.Millisecond
	return plotter{runs: runs, span: max(shortestSpan, longestSpan(runs)), height: height}
}

func (p plotter) newPlot(run *result.Run, title string, x, y chart.Axis) *chart.Plot {
	return &chart.Plot{Title: human.Plain(title + ", " + run.Label), Height: p.height, X: x, Y: y}
}

// newTimePlot returns an empty plot against time, with the faults shaded.
func (p plotter) newTimePlot(run *result.Run, title string, y chart.Axis) *chart.Plot {
	const (
		ticks      = 5
		mostShades = 1000 // more than this across a plot could not be told apart
	)
	plot := p.newPlot(run, title, chart.Time(0, p.span, ticks), y)
	for _, window := range result.JoinSpans(faultWindows(p.runs), result.MS(p.span)/mostShades) {
		plot.Shade(window.FromMS/1000, window.ToMS/1000)
	}
	return plot
}

// arrivals stacks retries on first tries. The title says what the height of a bar means.
func (p plotter) arrivals() (plots []*chart.Plot, title string) {
	const (
		mostBars = 600
		ticks    = 4
	)
	a := newArrivals(p.runs, mostBars)
	y := chart.Linear(float64(max(ticks, a.peak)), ticks, human.Short) // no tick is at a fraction of an attempt
	for i, run := range p.runs {
		var firstTries, retries []chart.Bar
		for column, cell := range a.runs[i] {
			from := (time.Duration(column) * a.column).Seconds()
			chart.Stack(&firstTries, &retries, from, from+a.column.Seconds(), float64(cell.FirstTries), float64(cell.Retries))
		}
		plot := p.newTimePlot(run, a.title(), y)
		plot.Bars(chart.Retry, retries)
		plot.Bars(chart.First, firstTries)
		plots = append(plots, plot)
	}
	return plots, a.title()
}

// goodput stacks failed calls on those that succeeded, as rates.
func (p plotter) goodput() []*chart.Plot {
	const mostBars = 90
	step := columnLength(p.span, coarsestStep(p.runs), mostBars)
	perSecond := func(calls int64) float64 { return float64(calls) / step.Seconds() }

	succeeded := make([][]chart.Bar, len(p.runs))
	failed := make([][]chart.Bar, len(p.runs))
	var peak float64
	for i, run := range p.runs {
		for at := time.Duration(0); at < run.Traffic.Span(); at += step {
			cell := run.Traffic.Sum(at, at+step)
			chart.Stack(&succeeded[i], &failed[i], at.Seconds(), (at + step).Seconds(),
				perSecond(cell.Succeeded), perSecond(cell.Failed))
			peak = max(peak, perSecond(cell.Succeeded+cell.Failed))
		}
	}

	var plots []*chart.Plot
	for i, run := range p.runs {
		plot := p.newTimePlot(run, "Calls that ended each second", chart.Linear(peak, 3, human.Short))
		plot.Bars(chart.Failed, failed[i])
		plot.Bars(chart.Good, succeeded[i])
		plots = append(plots, plot)
	}
	return plots
}

// sampledCalls gives each sampled call a row, with the earliest at the top, and each of its attempts a dot.
func (p plotter) sampledCalls() []*chart.Plot {
	var plots []*chart.Plot
	for _, run := range p.runs {
		calls := slices.Sorted(maps.Keys(run.Samples.Calls))
		var firstTries, retries []chart.Point
		for row, call := range calls {
			for attempt, ms := range slices.Sorted(slices.Values(run.Samples.Calls[call].SentMS)) {
				dot := chart.Point{X: ms / 1000, Y: float64(len(calls) - 1 - row)}
				if attempt == 0 {
					firstTries = append(firstTries, dot)
				} else {
					retries = append(retries, dot)
				}
			}
		}
		plot := p.newTimePlot(run, "When sampled calls made their attempts", chart.Axis{Min: -1, Max: float64(len(calls))})
		plot.Dots(chart.Retry, retries)
		plot.Dots(chart.First, firstTries)
		plots = append(plots, plot)
	}
	return plots
}
