// Package analysis derives the figures that say what a run means. It is pure.
package analysis

import (
	"iter"
	"time"

	"stampede/internal/hist"
	"stampede/internal/result"
	"stampede/internal/retry"
)

// Analyze fills in a run's Analysis, its shortfall and its Warnings.
// price is that of one attempt, if there is one.
func Analyze(run *result.Run, price *float64) {
	firstTries := run.Traffic.Sum(0, result.FromMS(run.LoadMS)).FirstTries
	a := result.Analysis{
		Success:       run.Counted(run.Calls).Success(),
		Amplification: run.Attempts.Amplification(),
		Rate:          result.Ratio(float64(firstTries), run.LoadMS/1000),
		Goodput:       result.Ratio(float64(run.Calls.Succeeded), run.TookMS()/1000),
		Wasted:        run.Attempts.Total - run.Calls.Succeeded,
		Sync:          Sync(run.RetryBins.All()),
		PeakRetries:   Peak(run.RetryBins.All(), int(100*time.Millisecond/hist.BinWidth)),
		PeakAttempts:  peakAttempts(run),
	}
	if price != nil {
		a.Spend = new(*price * float64(run.Attempts.Total))
		a.WastedSpend = new(*price * float64(a.Wasted))
	}
	if run.Basis.Steady {
		judgeRecovery(run, &a)
	}
	run.Analysis = a
	// A merged run keeps the shortfall of one shard, which may be too small a part of the whole to show here.
	if reason := shortfallOf(run); reason != "" {
		run.ShortfallReason = reason
		run.Shortfall = describeShortfall(run, reason)
	}
	run.Warnings = warnings(run)
}

// peakAttempts is the most attempts in one second. It slides that second over Traffic, while its steps divide one.
func peakAttempts(run *result.Run) int64 {
	if step := run.Traffic.Step; time.Second%step == 0 {
		return Peak(attemptsIn(run.Traffic.Cells), int(time.Second/step))
	}
	return Peak(attemptsIn(run.Seconds), 1) / int64(run.SecondsStep)
}

func attemptsIn(cells []hist.Traffic) iter.Seq2[int, int64] {
	return func(yield func(int, int64) bool) {
		for i, cell := range cells {
			if !yield(i, cell.Attempts()) {
				return
			}
		}
	}
}

// gaveUp is how many calls ended with the given fate.
func gaveUp(run *result.Run, fate retry.Fate) int64 { return run.Calls.GaveUp[fate.String()] }

// value is a figure, or zero if it has no data.
func value(x *float64) float64 {
	if x == nil {
		return 0
	}
	return *x
}
