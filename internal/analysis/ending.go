package analysis

import (
	"stampede/internal/result"
	"stampede/internal/retry"
)

// ending is the way in which most of a run's unsuccessful calls ended.
type ending struct {
	kind endingKind
	fate retry.Fate // if kind is byFate
}

type endingKind int

const (
	mixed endingKind = iota
	byFate
	noRetries
	outlastedByFault // out of retries, while a fault was acting
)

func commonEnding(run *result.Run) ending {
	calls := run.Calls
	isMost := func(count int64) bool { return 2*count > calls.Scheduled-calls.Succeeded }
	var duringFaults int64
	for _, window := range run.FaultWindows {
		lastWholeCell := result.FromMS(window.ToMS).Truncate(run.Traffic.Step)
		duringFaults += run.Traffic.Sum(result.FromMS(window.FromMS), lastWholeCell).Failed
	}
	// This is a lower bound: it allows for every failure outside the faults having run out of retries too.
	ranOutDuringFaults := gaveUp(run, retry.OutOfRetries) - (calls.Failed - duringFaults)
	switch {
	case isMost(calls.Dropped):
		return ending{byFate, retry.Dropped}
	case !hasRetried(run):
		return ending{kind: noRetries}
	case isMost(ranOutDuringFaults):
		return ending{kind: outlastedByFault}
	}
	for fate := range retry.FateCount {
		if isMost(gaveUp(run, fate)) {
			return ending{byFate, fate}
		}
	}
	return ending{kind: mixed}
}
