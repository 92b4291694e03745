package report

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"time"

	"stampede/internal/hist"
	"stampede/internal/report/chart"
	"stampede/internal/result"
	"stampede/internal/spec"
)

// leastPlottedMS stands in for a time of zero, which has no logarithm.
const leastPlottedMS = 0.001

// latencyAxis runs from the least time of the given measure to the slowest call. It is
// logarithmic, since a wait before a retry can be thousands of times as long as an attempt.
func (p plotter) latencyAxis(fastest result.Measure) chart.Axis {
	low := math.Inf(1)
	high := 0.0
	for _, run := range p.runs {
		calls := run.LatencyMS[result.Call]
		if calls.Count == 0 {
			continue
		}
		low = min(low, *calls.P50, *cmp.Or(run.LatencyMS[fastest].Min, calls.Min))
		high = max(high, *calls.Max)
	}
	label := func(ms float64) string { return spec.FormatDuration(result.FromMS(ms)) }
	return chart.Log(max(leastPlottedMS, min(low, high)), max(10*leastPlottedMS, high), label)
}

// onLatencyAxis converts a time to its value on a latencyAxis.
func onLatencyAxis(d time.Duration) float64 { return math.Log10(max(leastPlottedMS, result.MS(d))) }

// latencyOverTime plots the p50 and the p99 of the calls that ended in each interval.
func (p plotter) latencyOverTime() []*chart.Plot {
	y := p.latencyAxis(result.Call)
	var plots []*chart.Plot
	for _, run := range p.runs {
		plot := p.newTimePlot(run, "Call latency over time", y)
		drawDottedLine(plot, chart.Retry, percentileOverTime(run.Intervals, 99))
		drawDottedLine(plot, chart.First, percentileOverTime(run.Intervals, 50))
		plots = append(plots, plot)
	}
	return plots
}

// percentileOverTime has a point in the middle of each interval. Its Y is NaN where no call ended.
func percentileOverTime(intervals *hist.Series[hist.Sparse], percentile float64) []chart.Point {
	points := make([]chart.Point, len(intervals.Cells))
	for i, cell := range intervals.Cells {
		points[i] = chart.Point{X: (float64(i) + 0.5) * intervals.Step.Seconds(), Y: math.NaN()}
		if cell.Count() > 0 {
			points[i].Y = onLatencyAxis(cell.Percentile(percentile))
		}
	}
	return points
}

func drawDottedLine(plot *chart.Plot, class string, points []chart.Point) {
	plot.Line(class, points)
	plot.Dots(class+" large", slices.DeleteFunc(points, func(point chart.Point) bool { return math.IsNaN(point.Y) }))
}

// latencyByPercentile plots calls and attempts against a count of nines: p90 is at 1, p99 at 2, and so on.
func (p plotter) latencyByPercentile() []*chart.Plot {
	x := p.ninesAxis()
	y := p.latencyAxis(result.Attempt)
	var plots []*chart.Plot
	for _, run := range p.runs {
		plot := p.newPlot(run, "Latency by percentile", x, y)
		plot.Line(chart.Good, percentileCurve(run.Histograms[result.Attempt], x.Max))
		plot.Line(chart.First, percentileCurve(run.Histograms[result.Call], x.Max))
		plots = append(plots, plot)
	}
	return plots
}

// ninesAxis goes only as far as there are calls to show: p99.9 needs a thousand.
func (p plotter) ninesAxis() chart.Axis {
	const mostNines = 5
	mostCalls := int64(10)
	for _, run := range p.runs {
		mostCalls = max(mostCalls, run.Histograms[result.Call].Count())
	}
	axis := chart.Axis{
		Max:   min(mostNines, math.Log10(float64(mostCalls))),
		Ticks: []chart.Tick{{At: math.Log10(2), Label: "p50"}},
	}
	for nines := 1.0; nines <= axis.Max; nines++ {
		decimals := max(0, int(nines)-2)
		label := "p" + strconv.FormatFloat(percentileAt(nines), 'f', decimals, 64)
		axis.Ticks = append(axis.Ticks, chart.Tick{At: nines, Label: label})
	}
	return axis
}

func percentileAt(nines float64) float64 { return 100 - 100/math.Pow(10, nines) }

func percentileCurve(latency *hist.Latency, mostNines float64) []chart.Point {
	const step = 0.02
	end := min(mostNines, math.Log10(float64(latency.Count())))
	var points []chart.Point
	for nines := step; nines <= end; nines += step {
		points = append(points, chart.Point{X: nines, Y: onLatencyAxis(latency.Percentile(percentileAt(nines)))})
	}
	return points
}
