package analysis

import (
	"cmp"
	"math"
	"slices"

	"stampede/internal/result"
)

// figure is a column of the table in which one policy can do better than another.
type figure int

const (
	byDoubleWrites figure = iota
	byVerdict
	bySuccess
	byAmplification
	byP99
	byP50
	byPeak
	byRecovery
	byGoodput
	bySpend
	byTimeTaken
	figureCount
)

// of returns a run's figure, or nil if it has none to compare.
func (f figure) of(run *result.Run) *float64 {
	a := run.Analysis
	switch f {
	case byDoubleWrites:
		if run.Server != nil && run.Server.Writes > 0 {
			return new(float64(run.Server.WritesTwice))
		}
	case byVerdict:
		if a.Verdict != nil && *a.Verdict != result.Inconclusive {
			return new(float64(a.Verdict.Rank()))
		}
	case bySuccess:
		return a.Success
	case byAmplification:
		return a.Amplification
	case byP99:
		return run.LatencyMS[result.Call].P99
	case byP50:
		return run.LatencyMS[result.Call].P50
	case byPeak:
		if hasRetried(run) {
			return new(float64(a.PeakRetries))
		}
	case byRecovery:
		return a.RecoveryMS
	case byGoodput:
		return a.Goodput
	case bySpend:
		return a.Spend
	case byTimeTaken:
		return new(run.TookMS())
	}
	return nil
}

// gain is how much better a did than b. It is zero unless both have the figure.
func (f figure) gain(a, b *result.Run) float64 {
	x, y := f.of(a), f.of(b)
	switch {
	case x == nil || y == nil:
		return 0
	case f == bySuccess || f == byGoodput:
		return *x - *y
	}
	return *y - *x
}

// margin is the least gain that matters. A gain must be larger than both the share and the amount.
type margin struct {
	share  float64 // of the better figure
	amount float64
}

var margins = [figureCount]margin{
	byDoubleWrites:  {share: 0.05},
	bySuccess:       {amount: 0.02},
	byAmplification: {share: 0.05},
	byP99:           {share: 0.2, amount: 50},
	byP50:           {share: 0.2, amount: 50},
	byPeak:          {share: 1, amount: 20},
	byRecovery:      {share: 0.5, amount: 1000},
	byGoodput:       {share: 0.1},
	bySpend:         {share: 0.05},
	byTimeTaken:     {share: 0.2, amount: 1000},
}

// favours reports whether a did better than b by enough to matter.
func (f figure) favours(a, b *result.Run) bool {
	sameCalls := a.Calls.Scheduled == b.Calls.Scheduled
	switch {
	case f == byGoodput && sameCalls: // it would only repeat success and the time taken
		return false
	case f == byTimeTaken && !sameCalls: // they had different amounts to finish
		return false
	case f == bySuccess && halvesFailures(a, b): // 99% and 99.99% are under a point apart, but differ greatly to users
		return true
	}
	return f.gain(a, b) > max(margins[f].share*value(f.of(a)), margins[f].amount)
}

// TimesDiffer reports whether one run finished the same calls much sooner than another.
func TimesDiffer(runs []*result.Run) bool {
	return slices.ContainsFunc(runs, func(a *result.Run) bool {
		return slices.ContainsFunc(runs, func(b *result.Run) bool { return byTimeTaken.favours(a, b) })
	})
}

func halvesFailures(a, b *result.Run) bool {
	return 2*(1-value(a.Analysis.Success)) < 1-value(b.Analysis.Success) && bySuccess.isSure(a, b)
}

// isSure reports whether a's gain over b is more than chance would give.
func (f figure) isSure(a, b *result.Run) bool {
	x, y := value(f.of(a)), value(f.of(b))
	gain := f.gain(a, b)
	calls := float64(max(1, min(a.Calls.Scheduled, b.Calls.Scheduled)))
	switch f {
	case byDoubleWrites:
		return x == 0 || gain > 3*math.Sqrt(x+y)
	case byVerdict:
		return bySuccess.gain(a, b) > 0
	case bySuccess:
		return gain > 2.5*math.Sqrt((x*(1-x)+y*(1-y))/calls)
	case byAmplification:
		return gain > 2.5*math.Sqrt((retriesVariance(a)+retriesVariance(b))/calls)
	case byP99:
		return calls >= 500 && gain > x/2 // with fewer calls, p99 is a handful of samples
	}
	return false
}

func retriesVariance(run *result.Run) float64 {
	var calls, sum, squares float64
	for retries, count := range run.Calls.ByRetries {
		n, r := float64(count), float64(retries)
		calls += n
		sum += n * r
		squares += n * r * r
	}
	calls = max(1, calls)
	return max(0, squares/calls-sum*sum/(calls*calls))
}

// worst returns the run that did worst. At least one must have the figure.
func (f figure) worst(runs []*result.Run) *result.Run {
	known := where(runs, func(run *result.Run) bool { return f.of(run) != nil })
	return slices.MaxFunc(known, f.compare)
}

// compare orders runs from better to worse.
func (f figure) compare(a, b *result.Run) int { return cmp.Compare(0, f.gain(a, b)) }

// where returns the runs that pass a test.
func where(runs []*result.Run, passes func(*result.Run) bool) []*result.Run {
	return slices.DeleteFunc(slices.Clone(runs), func(run *result.Run) bool { return !passes(run) })
}
