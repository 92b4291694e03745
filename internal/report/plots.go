package report

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"time"

	"stampede/internal/human"
	"stampede/internal/report/chart"
	"stampede/internal/result"
	"stampede/internal/spec"
)

// pictures draws the plots of a set of runs. Each method returns one plot per
// run, all on the same scales.
type pictures struct {
	runs   []*result.Run
	time   chart.Axis
	span   time.Duration
	height int
}

func newPictures(runs []*result.Run, height, ticks int) pictures {
	span := time.Second / 2
	for _, run := range runs {
		span = max(span, run.Traffic.Span())
	}
	return pictures{runs, chart.Time(0, span, ticks), span, height}
}

// overTime returns a plot against time, with the faults shaded.
func (p pictures) overTime(run *result.Run, title string, y chart.Axis) *chart.Plot {
	plot := &chart.Plot{Title: human.Plain(title + ", " + run.Label), Height: p.height, X: p.time, Y: y}
	const finest = 1000 // more bursts than this across a plot could not be told apart
	for _, window := range result.JoinSpans(faultWindows(p.runs), result.MS(p.span)/finest) {
		plot.Shade(window.FromMS/1000, window.ToMS/1000)
	}
	return plot
}

// arrivals also says what one bar counts.
func (p pictures) arrivals() (plots []*chart.Plot, unit string) {
	a := newArrivals(p.runs, 600)
	unit = "Attempts per " + spec.FormatDuration(a.step)
	for i, run := range p.runs {
		plot := p.overTime(run, unit, chart.Linear(float64(max(4, a.peak)), 4, human.Short))
		var first, retries []chart.Bar
		for column, cell := range a.runs[i] {
			from := (time.Duration(column) * a.column).Seconds()
			chart.Stack(&first, &retries, from, from+a.column.Seconds(), float64(cell.FirstTries), float64(cell.Retries))
		}
		plot.Bars(chart.Retry, retries)
		plot.Bars(chart.First, first)
		plots = append(plots, plot)
	}
	return plots, unit
}

func (p pictures) goodput() (plots []*chart.Plot) {
	var step time.Duration
	for _, run := range p.runs {
		step = max(step, run.Traffic.Step)
	}
	step *= ceilDiv(ceilDiv(p.span, step), 90)
	good, failed := make([][]chart.Bar, len(p.runs)), make([][]chart.Bar, len(p.runs))
	var peak float64
	for i, run := range p.runs {
		for at := time.Duration(0); at < run.Traffic.Span(); at += step {
			cell := run.Traffic.Sum(at, at+step)
			chart.Stack(&good[i], &failed[i], at.Seconds(), (at + step).Seconds(), float64(cell.Succeeded)/step.Seconds(), float64(cell.Failed)/step.Seconds())
			peak = max(peak, float64(cell.Succeeded+cell.Failed)/step.Seconds())
		}
	}
	for i, run := range p.runs {
		plot := p.overTime(run, "Calls ended a second", chart.Linear(peak, 3, human.Short))
		plot.Bars(chart.Failed, failed[i])
		plot.Bars(chart.Good, good[i])
		plots = append(plots, plot)
	}
	return plots
}

// latencyAxis is logarithmic, since waits to retry are thousands of times an attempt's length.
func (p pictures) latencyAxis(quickest result.Measure) chart.Axis {
	low, high := math.Inf(1), 0.0
	for _, run := range p.runs {
		if l := run.LatencyMS; l[result.Call].Count > 0 {
			low, high = min(low, *l[result.Call].P50, *cmp.Or(l[quickest].Min, l[result.Call].Min)), max(high, *l[result.Call].Max)
		}
	}
	return chart.Log(max(0.001, min(low, high)), max(0.01, high), func(ms float64) string {
		return spec.FormatDuration(result.FromMS(ms))
	})
}

func logMS(d time.Duration) float64 { return math.Log10(max(0.001, result.MS(d))) }

func (p pictures) latency() (plots []*chart.Plot) {
	for _, run := range p.runs {
		plot := p.overTime(run, "Call latency over time", p.latencyAxis(result.Call))
		for _, line := range []struct {
			percentile float64
			class      string
		}{{99, chart.Retry}, {50, chart.First}} {
			points := make([]chart.Point, len(run.Intervals.Cells))
			for i, cell := range run.Intervals.Cells {
				if points[i] = (chart.Point{X: (float64(i) + 0.5) * run.Intervals.Step.Seconds(), Y: math.NaN()}); cell.Count() > 0 {
					points[i].Y = logMS(cell.Percentile(line.percentile))
				}
			}
			plot.Line(line.class, points)
			plot.Dots(line.class+" large", slices.DeleteFunc(points, func(p chart.Point) bool { return math.IsNaN(p.Y) }))
		}
		plots = append(plots, plot)
	}
	return plots
}

// percentiles puts each further nine the same distance along.
func (p pictures) percentiles() (plots []*chart.Plot) {
	most := int64(10)
	for _, run := range p.runs {
		most = max(most, run.Histograms[result.Call].Count())
	}
	x := chart.Axis{Max: min(5, math.Log10(float64(most))), Ticks: []chart.Tick{{At: math.Log10(2), Label: "p50"}}}
	for nines := 1.0; nines <= x.Max; nines++ {
		x.Ticks = append(x.Ticks, chart.Tick{At: nines, Label: "p" + strconv.FormatFloat(100-100/math.Pow(10, nines), 'f', max(0, int(nines)-2), 64)})
	}
	for _, run := range p.runs {
		plot := &chart.Plot{Title: human.Plain("Latency by percentile, " + run.Label), Height: p.height, X: x, Y: p.latencyAxis(result.Attempt)}
		for _, line := range []struct {
			measure result.Measure
			class   string
		}{{result.Attempt, chart.Good}, {result.Call, chart.First}} {
			latency := run.Histograms[line.measure]
			var points []chart.Point
			for at := 0.02; at <= min(x.Max, math.Log10(float64(latency.Count()))); at += 0.02 {
				points = append(points, chart.Point{X: at, Y: logMS(latency.Percentile(100 - 100/math.Pow(10, at)))})
			}
			plot.Line(line.class, points)
		}
		plots = append(plots, plot)
	}
	return plots
}

// raster gives each sampled call a row, and each of its attempts a dot.
func (p pictures) raster() (plots []*chart.Plot) {
	for _, run := range p.runs {
		numbers := slices.Sorted(maps.Keys(run.Samples.Calls))
		plot := p.overTime(run, "When sampled calls made their attempts", chart.Axis{Min: -1, Max: float64(len(numbers))})
		dots := map[string][]chart.Point{}
		for row, number := range numbers {
			sample := run.Samples.Calls[number]
			for i, ms := range slices.Sorted(slices.Values(sample.SentMS)) {
				class := chart.Retry
				if i == 0 {
					class = chart.First
				}
				dots[class] = append(dots[class], chart.Point{X: ms / 1000, Y: float64(len(numbers) - 1 - row)})
			}
		}
		plot.Dots(chart.Retry, dots[chart.Retry])
		plot.Dots(chart.First, dots[chart.First])
		plots = append(plots, plot)
	}
	return plots
}
