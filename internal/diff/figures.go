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
	percentile float64 // zero for a count
	of         func(sample) float64
	format     func(float64) string
	absolute   bool // its change is a fall in points, not a rise in ratio
}

func percentile(name string, p float64) figure {
	return figure{name: name, percentile: p, format: human.MS, of: func(s sample) float64 { return positiveMS(s.latency.Percentile(p)) }}
}

var (
	percentiles   = []figure{percentile("p50", 50), percentile("p90", 90), percentile("p99", 99), percentile("p99.9", 99.9)}
	success       = figure{name: "success", format: precisePercent, absolute: true, of: func(s sample) float64 { return 1 - s.failure() }}
	amplification = figure{name: "amplification", format: preciseTimes, of: func(s sample) float64 { return max(1, s.attempts) / max(1, s.firstTries) }}
)

// precisePercent and preciseTimes have as many decimals as the change that is shown beside them.
func precisePercent(share float64) string {
	if share < 0.001 || share > 0.9999 {
		return human.Percent(share)
	}
	return fmt.Sprintf("%.2f%%", 100*share)
}

func preciseTimes(ratio float64) string { return fmt.Sprintf("%.3f×", ratio) }

// cost is on a scale where differences mean something, and more is worse.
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

// callsFor is how many calls put so many beyond a percentile.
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
