package gate

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/aclements/go-moremath/stats"

	"stampede/internal/hist"
	"stampede/internal/human"
	"stampede/internal/result"
)

// sample is a run, or some blocks of one.
type sample struct {
	latency interface {
		Count() int64
		Percentile(float64) time.Duration
	}
	calls, succeeded, firstTries, attempts int64
}

func sampleOf(run *result.Run) sample {
	return sample{run.Histograms[result.Call], run.Calls.Scheduled, run.Calls.Succeeded, run.Attempts.Total - run.Attempts.Retries, run.Attempts.Total}
}

// figure is one thing that a diff compares.
type figure struct {
	name       string
	percentile float64 // zero for a count
	of         func(sample) float64
	format     func(float64) string
	absolute   bool // its change is a fall in points, not a rise in ratio
}

func percentile(name string, p float64) figure {
	return figure{name: name, percentile: p, format: human.MS, of: func(s sample) float64 { return max(0.001, result.MS(s.latency.Percentile(p))) }}
}

var successFigure = figure{name: "success", format: human.Percent, absolute: true, of: func(s sample) float64 { return float64(s.succeeded) / float64(max(1, s.calls)) }}

var figures = []figure{
	percentile("p50", 50), percentile("p90", 90), percentile("p99", 99), percentile("p99.9", 99.9),
	successFigure,
	{name: "amplification", format: human.Times, of: func(s sample) float64 { return float64(max(1, s.attempts)) / float64(max(1, s.firstTries)) }},
}

// cost is on a scale where differences mean something, and more is worse.
func (f figure) cost(s sample) float64 {
	if f.absolute {
		return -f.of(s)
	}
	return math.Log(f.of(s))
}

// callsNeeded is how many calls put about ten beyond a percentile.
func (f figure) callsNeeded() int64 {
	if f.percentile == 0 {
		return 0
	}
	return int64(math.Round(10 / (1 - f.percentile/100)))
}

const (
	leastBlocks = 4
	mostBlocks  = 20
	resamples   = 200
)

// resampled returns runs made of run's own blocks of time, drawn at random, and
// how many blocks there were. Calls close in time are alike, so they must stay together.
func resampled(run *result.Run) (samples []sample, blocks int) {
	type block struct {
		hist.Traffic
		latency hist.Sparse
	}
	step := run.Intervals.Step
	width := step * ((time.Duration(len(run.Intervals.Cells)) + mostBlocks - 1) / mostBlocks)
	var all []block
	for at := time.Duration(0); at < run.Intervals.Span(); at += width {
		if b := (block{run.Traffic.Sum(at, at+width), run.Intervals.Sum(at, at+width)}); b.latency.Count() > 0 {
			all = append(all, b)
		}
	}
	if len(all) < leastBlocks {
		return nil, len(all)
	}
	random := rand.New(rand.NewPCG(1, 2)) // the same files always give the same answer
	for range resamples {
		var sum block
		for range all {
			b := all[random.IntN(len(all))]
			sum = block{sum.Plus(b.Traffic), sum.latency.Plus(b.latency)}
		}
		samples = append(samples, sample{sum.latency, sum.Succeeded + sum.Failed, sum.Succeeded, sum.FirstTries, sum.Attempts()})
	}
	return samples, len(all)
}

func (f figure) costs(samples []sample) []float64 {
	costs := make([]float64, len(samples))
	for i, s := range samples {
		costs[i] = f.cost(s)
	}
	return costs
}

// typical is the figure's median over several runs.
func (f figure) typical(samples []sample) float64 {
	values := make([]float64, len(samples))
	for i, s := range samples {
		values[i] = f.of(s)
	}
	return stats.Sample{Xs: values}.Quantile(0.5)
}
