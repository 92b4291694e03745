package analysis

import (
	"stampede/internal/human"
	"stampede/internal/outcome"
	"stampede/internal/result"
)

// shortfallOf returns how stampede itself failed to deliver the load, or no reason if it did deliver it.
func shortfallOf(run *result.Run) result.ShortfallReason {
	switch {
	case run.PausedMS > 0:
		return result.ShortfallPaused
	case attemptsWith(run, outcome.OutOfPorts) > 0:
		return result.ShortfallPorts
	case attemptsWith(run, outcome.OutOfDescriptors) > 0:
		return result.ShortfallDescriptors
	case wasHeldByOwnLimit(run):
		return result.ShortfallOwnLimit
	case ranLate(run):
		return result.ShortfallLag
	}
	return ""
}

// describeShortfall words a reason that shortfallOf gave.
func describeShortfall(run *result.Run, reason result.ShortfallReason) string {
	switch reason {
	case result.ShortfallPaused:
		return "stampede itself was paused for " + human.MS(run.PausedMS)
	case result.ShortfallPorts:
		return "this machine ran out of local ports"
	case result.ShortfallDescriptors:
		return "stampede ran out of file descriptors"
	case result.ShortfallOwnLimit:
		limit := human.Count(run.Basis.OwnLimit)
		return "stampede could not send the load within its own limit of " + limit + " attempts in flight"
	default:
		return "stampede itself ran late, with a lag of " + human.Or(run.LatencyMS[result.Lag].P99, human.MS) + " at p99"
	}
}

func wasHeldByOwnLimit(run *result.Run) bool {
	manyWaited := 100*waitedForOwnLimit(run) > run.Attempts.Total
	return run.Basis.OwnLimit > 0 && (run.Calls.Dropped > 0 || manyWaited)
}

// waitedForOwnLimit counts the attempts that waited for a limit on attempts in flight that the user did not choose.
func waitedForOwnLimit(run *result.Run) int64 {
	if run.Basis.OwnLimit == 0 {
		return 0
	}
	return run.LatencyMS[result.SlotWait].Count
}

func ranLate(run *result.Run) bool {
	// Sending a herd takes a while, however quick the machine.
	allowedMS := 100 + 0.05*float64(run.Basis.Herd)
	lag := run.LatencyMS[result.Lag]
	return value(lag.P90) > allowedMS || value(lag.P99) > 10*allowedMS
}

func attemptsWith(run *result.Run, o outcome.Outcome) int64 { return run.Attempts.Outcomes[o.String()] }
