package analysis

import (
	"strings"
	"testing"

	"stampede/internal/record"
	"stampede/internal/result"
	"stampede/internal/retry"
	"stampede/internal/testkit"
)

// figures makes a run of 1,000 calls, with no traits of a policy.
func figures(label string, success, amplification float64, changes ...func(*result.Run)) *result.Run {
	run := record.NewRecorder(nil, nil).Run(1000)
	run.Label = label
	run.Calls.Succeeded = int64(1000 * success)
	run.Calls.Failed = 1000 - run.Calls.Succeeded
	run.Attempts.Retries = int64(1000 * (amplification - 1))
	run.Analysis = result.Analysis{Success: &success, Amplification: &amplification}
	for _, change := range changes {
		change(run)
	}
	return run
}

func withSync(sync float64) func(*result.Run) {
	return func(run *result.Run) { run.Analysis.Sync = &sync }
}

func withP99(ms float64) func(*result.Run) {
	return func(run *result.Run) { run.LatencyMS[result.Call] = result.Percentiles{P99: &ms} }
}

func withVerdict(verdict result.Verdict) func(*result.Run) {
	return func(run *result.Run) { run.Analysis.Verdict = &verdict }
}

func fixedDelay(run *result.Run) { run.PolicyTraits.FixedDelay = true }

func unlimited(run *result.Run) { run.PolicyTraits.UnlimitedRetries = true }

func outOfBudget(run *result.Run) {
	run.Calls.GaveUp = map[string]int64{"budget-spent": run.Calls.Failed}
}

func TestComparisons(t *testing.T) {
	lagged := func(run *result.Run) { run.ShortfallReason = result.ShortfallLag }
	wroteTwice := func(run *result.Run) { run.Server = &result.ServerAccount{Writes: 1007, WritesTwice: 7} }
	for _, c := range []struct {
		runs []*result.Run
		want string
	}{{
		[]*result.Run{figures("a", 0.3, 5, withSync(0.9)), figures("b", 1, 4)},
		"b did best: 100% of calls succeeded, against 30.0% for a. Under a, retries came back in step (sync 0.90).",
	}, {
		[]*result.Run{figures("a", 1, 5, withSync(0.5)), figures("b", 0.3, 4, outOfBudget)},
		"a did best: 100% of calls succeeded, against 30.0% for b. Under a, retries came back partly in step (sync 0.50). " +
			"Under b, most failed calls found the retry budget spent. " +
			"But b, where most calls failed, did better than a on attempts a call (4.00 against 5.00).",
	}, {
		[]*result.Run{figures("a", 1, 3), figures("b", 1, 2), figures("c", 1, 2.02)},
		"b and c did best: a call took 2.00 to 2.02 attempts on average, against 3.00 for a. Success was the same, at 100%.",
	}, {
		[]*result.Run{figures("a", 0.91, 3), figures("b", 0.9, 2)},
		"b did best: a call took 2.00 attempts on average, against 3.00 for a. Success was 90.0%, against 91.0%.",
	}, {
		[]*result.Run{figures("a", 0.5, 3), figures("b", 1, 4), figures("c", 1, 3)},
		"c did best: 100% of calls succeeded, against 50.0% for a. c also beat b on attempts a call (3.00 against 4.00).",
	}, {
		[]*result.Run{figures("openai", 0.466, 2.13), figures("none", 0.429, 1)},
		"There is no clear winner: 42.9% to 46.6% of calls succeeded, at 1.00 to 2.13 attempts a call. " +
			`openai did better than "none" on success (46.6% against 42.9%, which could be chance). ` +
			`"none" did better than openai on attempts a call (1.00 against 2.13).`,
	}, {
		[]*result.Run{figures("none", 0.985, 1), figures("full", 1, 1.02)},
		`full did best: 100% of calls succeeded, against 98.5% for "none". Under "none", no call was retried.`,
	}, {
		[]*result.Run{figures("tenacity", 1, 3, unlimited, withP99(900)), figures("got", 0.6, 3, withP99(500))},
		"tenacity came out ahead: 100% of calls succeeded, against 60.0% for got. Under tenacity, attempts have no limit. " +
			"But got did better than tenacity on p99 (500ms against 900ms).",
	}, {
		[]*result.Run{figures("fixed", 1, 2, fixedDelay), figures("full", 1, 2)},
		"The policies tie: 100% of calls succeeded, at 2.00 attempts a call. Fixed delay is fine here.",
	}, {
		[]*result.Run{figures("fixed", 1, 2, fixedDelay, withSync(0.9)), figures("full", 1, 2)},
		"There is no clear winner: 100% of calls succeeded, at 2.00 attempts a call. " +
			"Under fixed, retries came back in step (sync 0.90).",
	}, {
		[]*result.Run{figures("fixed", 1, 2, fixedDelay, lagged), figures("full", 1, 2)},
		"The policies tie: 100% of calls succeeded, at 2.00 attempts a call. " +
			"Under fixed, stampede itself did not deliver the load as asked.",
	}, {
		[]*result.Run{figures("a", 0, 1), figures("b", 0, 6, wroteTwice)},
		"No call succeeded under any policy. Under b, the server repeated 7 of the writes.",
	}} {
		testkit.Equal(t, "finding", Finding(c.runs), c.want)
	}
}

func TestARunWithoutAVerdictDoesNotWinOnIt(t *testing.T) {
	stuck := figures("b", 0.9, 2, withVerdict(result.Metastable))
	for _, unjudged := range []*result.Run{figures("a", 0.3, 2), figures("a", 0.3, 2, withVerdict(result.Inconclusive))} {
		testkit.Contains(t, Finding([]*result.Run{unjudged, stuck}), "b did best")
	}
}

func TestOneRunSaysWhatItsFiguresLeaveOut(t *testing.T) {
	run := figures("none", 0.9, 1, withP99(5))
	run.Calls.Failed, run.Calls.Dropped, run.Calls.Cancelled = 50, 30, 20
	testkit.Equal(t, "finding", Finding([]*result.Run{run}),
		"90.0% of 1,000 calls succeeded, with a p99 of 5.00ms (failures included). "+
			"stampede dropped 30 calls, which the latency leaves out. "+
			"stampede cancelled 20 calls, which the latency leaves out.")
}

func TestAKeyIsAdvisedOnlyWhereItWouldHelp(t *testing.T) {
	for _, helps := range []bool{true, false} {
		run := figures("a", 0.5, 1)
		run.PolicyTraits.SkipsKeyedWrites = !helps
		run.Calls.GaveUp = map[string]int64{"unsafe-write": 500}
		testkit.Equal(t, "advises a key", strings.Contains(warnings(run)[0], "Add --idempotency-key"), helps)
	}
}

func TestCallsCancelledByAPauseAreNotPutDownToTheEnd(t *testing.T) {
	run := figures("none", 0.9, 1)
	run.PausedMS, run.Calls.Cancelled = 3000, 100
	testkit.Contains(t, warnings(run)[0], "stampede cancelled 100 calls")
}

func TestEveryWayOfGivingUpHasWords(t *testing.T) {
	for fate := range retry.FateCount {
		if fate.Failed() && fateTexts[fate] == "" {
			t.Errorf("%s has none", fate)
		}
	}
}
