package analysis

import (
	"fmt"

	"stampede/internal/human"
	"stampede/internal/result"
)

// describe words a run that has no other to be compared with.
func describe(run *result.Run) string {
	calls := run.Counted(run.Calls)
	text := fmt.Sprintf("%s of %s succeeded", bySuccess.text(run), human.Plural(calls.Scheduled, "call"))
	if hasRetried(run) {
		text += ", at " + byAmplification.text(run) + " attempts a call"
	}
	if byP99.of(run) != nil {
		text += ", with a p99 of " + byP99.text(run)
		if calls.Failed > 0 {
			text += " (failures included)"
		}
	}
	var s human.Lines
	s.Add(run.StoppedEarly(), "The run stopped early")
	s.Add(true, "%s", text)
	s.Add(calls.Dropped > 0, "stampede dropped %s, which the latency leaves out", human.Plural(calls.Dropped, "call"))
	s.Add(calls.Cancelled > 0, "stampede cancelled %s, which the latency leaves out", human.Plural(calls.Cancelled, "call"))
	leftOut := run.Calls.Scheduled - calls.Scheduled
	s.Add(leftOut > 0, "That leaves out %s cancelled by the stop", human.Plural(leftOut, "call"))
	s.Add(isInStep(run), "Retries %s", inStepText([]*result.Run{run}))
	s.Add(writesTwice(run) > 0, "The server repeated %s", human.Plural(writesTwice(run), "write"))
	if run.Analysis.Verdict != nil {
		s.Add(true, "The service %s", VerdictText(run.Analysis))
	}
	s.Add(fellShort(run), "stampede itself did not deliver the load as asked")
	s.Add(lacksShards(run), lacksShardsText)
	return paragraph(s)
}

const lacksShardsText = "Not every shard's figures are here in full, so this is only part of the load"

func lacksShards(run *result.Run) bool {
	return run.ShortfallReason == result.ShortfallShardsIncomplete
}

// fellShort reports whether stampede itself is why the load was not the one asked for.
func fellShort(run *result.Run) bool { return run.HasShortfall() && !lacksShards(run) }

// VerdictText words a verdict, to follow "the service".
func VerdictText(a result.Analysis) string {
	watched := human.Or(a.WatchedMS, human.MS)
	switch *a.Verdict {
	case result.Recovered:
		if value(a.RecoveryMS) == 0 {
			return "was healthy once the fault had ended"
		}
		return "recovered " + human.Or(a.RecoveryMS, human.MS) + " after the fault"
	case result.Draining:
		return "had not yet recovered " + watched + " after the fault"
	case result.Metastable:
		return "collapsed, and did not recover for at least " + watched + " after the fault"
	case result.Overloaded:
		return "was unhealthy before the fault began"
	default:
		return "could not be judged in the " + watched + " after the fault"
	}
}
