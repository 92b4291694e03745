package analysis

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"stampede/internal/human"
	"stampede/internal/result"
	"stampede/internal/retry"
)

// InStep is the sync from which retries are said to come back together.
const InStep = 0.4

// Finding says in one sentence what the runs showed.
func Finding(runs []*result.Run) string {
	for _, run := range runs {
		if run.NoAnswer != "" {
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
	r := rankRuns(runs)
	if r.worst == nil {
		return tie(runs)
	}
	edge := ""
	if r.final != r.decisive {
		edge = map[criterion]string{
			byAttempts: ", with the fewest attempts", byLatency: ", with the shortest tail",
		}[r.final]
	}
	return fmt.Sprintf("%s did best%s: %s%s.", labels(r.best), edge, r.contrast(), r.reason())
}

func tie(runs []*result.Run) string {
	text := fmt.Sprintf("The policies tie: %s of calls succeeded at %s attempts a call, and no difference is both real and large enough to matter",
		span(runs, bySuccess, successText), span(runs, byAttempts, human.Number))
	if slices.ContainsFunc(runs, func(run *result.Run) bool {
		return strings.HasPrefix(run.Policy, "fixed:") && run.Attempts.Retries > 0 && run.Calls.Failed == 0 && value(run.Analysis.Sync) < InStep
	}) {
		text += ", so fixed delay is fine here"
	}
	return text + "."
}

func describe(run *result.Run) string {
	a := run.Analysis
	text := fmt.Sprintf("%s of %s succeeded", human.Or(a.Success, human.Percent), human.Plural(run.Counted(run.Calls).Scheduled, "call"))
	if run.Attempts.Retries > 0 {
		text += fmt.Sprintf(", at %s attempts a call", human.Or(a.Amplification, human.Number))
	}
	if p99 := run.LatencyMS[result.Call].P99; p99 != nil {
		text += ", with a p99 of " + human.MS(*p99)
	}
	if value(a.Sync) >= InStep {
		text += "; " + herdText(run, "retries")
	}
	if twice := writesTwice(run); twice > 0 {
		text += fmt.Sprintf("; the server did %s a second time", human.Plural(twice, "write"))
	}
	if a.Verdict != nil {
		text += "; the service " + VerdictText(a)
	}
	return text + "."
}

// VerdictText words a verdict, to follow "the service".
func VerdictText(a result.Analysis) string {
	watched := human.Or(a.WatchedMS, human.MS)
	switch *a.Verdict {
	case result.Recovered:
		if value(a.RecoveryMS) == 0 {
			return "recovered as soon as the fault ended"
		}
		return "recovered " + human.Or(a.RecoveryMS, human.MS) + " after the fault"
	case result.Draining:
		return "was still draining " + watched + " after the fault"
	case result.Metastable:
		return "stayed down for at least " + watched + " after the fault"
	case result.Overloaded:
		return "was overloaded before the fault began"
	default:
		return "showed no clear recovery or collapse in the " + watched + " after the fault"
	}
}

// contrast sets the winners' figure beside the loser's.
func (r ranking) contrast() string {
	loser, cost := r.worst.Label, r.decisive.cost(r.worst)
	switch r.decisive {
	case byDoubleWrites:
		return fmt.Sprintf("the server did %s writes twice, against %s for %s", span(r.best, byDoubleWrites, human.Short), human.Short(cost), loser)
	case byVerdict:
		return fmt.Sprintf("the service %s, while under %s it %s", VerdictText(r.best[0].Analysis), loser, VerdictText(r.worst.Analysis))
	case bySuccess:
		return fmt.Sprintf("%s of calls succeeded, against %s for %s", span(r.best, bySuccess, successText), successText(cost), loser)
	case byAttempts:
		return fmt.Sprintf("as many calls succeeded on %s attempts each, against %s for %s", span(r.best, byAttempts, human.Number), human.Number(cost), loser)
	default:
		return fmt.Sprintf("as many calls succeeded on as many attempts, with a p99 of %s against %s for %s", span(r.best, byLatency, human.MS), human.MS(cost), loser)
	}
}

// reason says why the loser lost, where its figures show that.
func (r ranking) reason() string {
	loser, winner := r.worst, r.best[0]
	mostly := func(fate retry.Fate) bool {
		return r.decisive == bySuccess && 2*gaveUp(loser, fate) > loser.Calls.Failed
	}
	switch {
	case r.decisive == byDoubleWrites:
		return ", which repeated writes that had already been done"
	case r.decisive == byVerdict && loser.Attempts.Retries > winner.Attempts.Retries:
		return fmt.Sprintf(", kept busy by %s", human.Plural(loser.Attempts.Retries, "retry"))
	case mostly(retry.PastDeadline):
		return ", whose calls reached the deadline with retries to spare"
	case mostly(retry.BudgetSpent):
		return ", whose retry budget ran out"
	case mostly(retry.BreakerOpen):
		return ", whose breaker stopped its retries"
	case r.decisive == bySuccess && loser.Attempts.Retries == 0:
		return ", which never retried"
	case mostly(retry.OutOfRetries) && failedDuringFaults(loser):
		return ", which used up its retries before the fault was over"
	case value(loser.Analysis.Sync) >= InStep && value(winner.Analysis.Sync) < value(loser.Analysis.Sync)-0.2:
		return ", " + herdText(loser, "whose retries") + " instead of spreading out"
	case mostly(retry.OutOfRetries):
		return ", which ran out of retries"
	case r.decisive == byAttempts && meanWait(loser) < meanWait(winner):
		return ", which came back sooner after each failure"
	case r.decisive == byLatency && loser.SleptMS > winner.SleptMS:
		return ", which slept longer"
	}
	return ""
}

func herdText(run *result.Run, subject string) string {
	return fmt.Sprintf("%s came back all at once (up to %s in 100 ms)", subject, human.Count(run.Analysis.PeakRetries))
}

func meanWait(run *result.Run) float64 { return run.SleptMS / float64(max(1, run.Attempts.Retries)) }

func failedDuringFaults(run *result.Run) bool {
	var during int64
	for _, window := range run.FaultWindows {
		during += run.Traffic.Sum(result.FromMS(window.FromMS), result.FromMS(window.ToMS)).Failed
	}
	return float64(during) >= 0.9*float64(run.Calls.Failed)
}

func successText(cost float64) string { return human.Percent(math.Round((1-cost)*1e12) / 1e12) }

// span writes one figure of several runs: "5", or "4 to 6".
func span(runs []*result.Run, c criterion, format func(float64) string) string {
	costs := make([]float64, len(runs))
	for i, run := range runs {
		costs[i] = c.cost(run)
	}
	low, high := format(slices.Min(costs)), format(slices.Max(costs))
	switch {
	case low == high:
		return low
	case c == bySuccess: // its cost is the share that failed
		return high + " to " + low
	}
	return low + " to " + high
}

func labels(runs []*result.Run) string {
	names := make([]string, len(runs))
	for i, run := range runs {
		names[i] = run.Label
	}
	return human.List(names)
}
