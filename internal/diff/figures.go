package diff

import (
	"fmt"
	"math"

	"github.com/aclements/go-moremath/stats"

	"stampede/internal/human"
)

// figure is one thing that a diff compares.
type figure struct {
	name       string
	percentile float64 // zero unless it is a latency
	of         func(sample) float64
	format     func(float64) string
	absolute   bool // it gets worse by falling, and its change is in points, not a ratio
}

func percentile(name string, p float64) figure {
	of := func(s sample) float64 { return positiveMS(s.latency.Percentile(p)) }
	return figure{name: name, percentile: p, of: of, format: human.MS}
}

var (
	percentiles   = []figure{percentile("p50", 50), percentile("p90", 90), percentile("p99", 99), percentile("p99.9", 99.9)}
	success       = figure{name: "success", of: sample.success, format: precisePercent, absolute: true}
	amplification = figure{name: "amplification", of: sample.amplification, format: preciseTimes}
)

// precisePercent and preciseTimes have as many decimals as the change that is shown beside them.
func precisePercent(share float64) string {
	if share < 0.001 || share > 0.9999 {
		return human.Percent(share)
	}
	return fmt.Sprintf("%.2f%%", 100*share)
}

func preciseTimes(ratio float64) string { return fmt.Sprintf("%.3f×", ratio) }

// cost puts a figure on a scale where more is worse, and where a change is found by subtracting.
func (f figure) cost(s sample) float64 { return f.costOf(f.of(s)) }

func (f figure) costOf(value float64) float64 {
	if f.absolute {
		return -value
	}
	return math.Log(value)
}

func (f figure) costs(samples []sample) []float64 {
	costs := make([]float64, len(samples))
	for i, s := range samples {
		costs[i] = f.cost(s)
	}
	return costs
}

// callsFor is how many calls a sample needs in order to have this many above the percentile.
func (f figure) callsFor(beyond float64) int64 {
	return int64(math.Round(beyond / (1 - f.percentile/100)))
}

// typical is the figure's median over several runs.
func (f figure) typical(samples []sample) float64 {
	values := make([]float64, len(samples))
	for i, s := range samples {
		values[i] = f.of(s)
	}
	return stats.Sample{Xs: values}.Quantile(0.5)
}
