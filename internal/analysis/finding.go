package analysis

import (
	"slices"

	"stampede/internal/result"
)

// InStep is the sync from which retries are said to come back together.
const InStep = 0.4

// Finding says in a few sentences what the runs showed.
func Finding(runs []*result.Run) string {
	for _, run := range runs {
		if run.HasNoAnswer() {
			return "There is no valid result: " + run.NoAnswer + "."
		}
	}
	switch {
	case len(runs) == 0 || runs[0].Calls.Scheduled == 0:
		return "No calls were made."
	case len(runs) == 1 && runs[0].Analysis.Success == nil:
		return "The run stopped before any call had ended."
	case len(runs) == 1:
		return describe(runs[0])
	case slices.ContainsFunc(runs, func(run *result.Run) bool { return run.Partial }):
		return "Not every policy ran to its end, so these figures name no winner."
	}
	return compare(runs).String()
}

func hasRetried(run *result.Run) bool { return run.Attempts.Retries > 0 }

func isInStep(run *result.Run) bool { return value(run.Analysis.Sync) >= InStep }

func isUnlimited(run *result.Run) bool { return run.PolicyTraits.UnlimitedRetries }

func isFixed(run *result.Run) bool { return run.PolicyTraits.FixedDelay }

func writesTwice(run *result.Run) int64 { return int64(value(byDoubleWrites.of(run))) }

func earlyRetries(run *result.Run) int64 {
	if run.Server == nil {
		return 0
	}
	return run.Server.EarlyRetries
}
