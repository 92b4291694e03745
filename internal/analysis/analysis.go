// Package analysis derives the figures that say what a run means. It is pure.
package analysis

import (
	"time"

	"stampede/internal/hist"
	"stampede/internal/result"
	"stampede/internal/retry"
)

// Context is what analysis needs to know beyond a run's own figures.
type Context struct {
	Steady bool     // the load did not change while it lasted
	Price  *float64 // of one attempt
}

// Analyze fills in run.Analysis, and adds the warnings that its figures call for.
func Analyze(run *result.Run, context Context) {
	a := result.Analysis{
		Success:       ratio(float64(run.Calls.Succeeded), float64(run.Calls.Scheduled)),
		Amplification: ratio(float64(run.Attempts.Total), float64(run.Attempts.Total-run.Attempts.Retries)),
		Goodput:       ratio(float64(run.Calls.Succeeded), max(run.DurationMS, run.LoadMS)/1000),
		Wasted:        run.Attempts.Total - run.Calls.Succeeded,
		Sync:          Sync(run.RetryBins.All()),
		PeakRetries:   Peak(run.RetryBins.All(), int(100*time.Millisecond/hist.BinWidth)),
		PeakAttempts:  peakAttempts(run),
	}
	if price := context.Price; price != nil {
		a.Spend, a.WastedSpend = new(*price*float64(run.Attempts.Total)), new(*price*float64(a.Wasted))
	}
	if context.Steady {
		judgeRecovery(run, &a)
	}
	run.Analysis = a
	run.Warnings = append(run.Warnings, warnings(run)...)
}

func ratio(part, whole float64) *float64 {
	if whole == 0 {
		return nil
	}
	return new(part / whole)
}

// peakAttempts slides a second over the finest series that fits it.
func peakAttempts(run *result.Run) int64 {
	cells, width, seconds := run.Seconds, 1, int64(run.SecondsStep)
	if step := run.Traffic.Step; time.Second%step == 0 {
		cells, width, seconds = run.Traffic.Cells, int(time.Second/step), 1
	}
	return Peak(func(yield func(int, int64) bool) {
		for i, cell := range cells {
			if !yield(i, cell.Attempts()) {
				return
			}
		}
	}, width) / seconds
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
