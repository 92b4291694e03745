package report

import (
	"testing"
	"time"

	"stampede/internal/result"
	"stampede/internal/testkit"
)

func TestAWarningIsGivenOnceAndNamesItsRuns(t *testing.T) {
	file := fileOf(sampleRun("a"), sampleRun("b"), sampleRun("c"))
	file.Runs[0].Warnings = []string{"All.", "Some."}
	file.Runs[1].Warnings = []string{"All."}
	file.Runs[2].Warnings = []string{"Some.", "All."}
	file.Skipped = []string{"d", "e"}
	testkit.Equal(t, "warnings", warnings(file),
		[]string{"All.", "a and c: Some.", "The comparison ended before d and e could run."})
}

func TestWarningsSayOnceWhyARunIsPartial(t *testing.T) {
	const partial = "These figures are partial: why."
	warningsAfter := func(reason result.StopReason, shards *result.Shards) []string {
		file := fileOf(stop(sampleRun("full"), reason, "why"))
		file.Shards = shards
		return warnings(file)
	}
	testkit.Equal(t, "interrupted", warningsAfter(result.StopInterrupted, nil), []string{partial})
	testkit.Equal(t, "when the finding says why", warningsAfter(result.StopNoAnswer, nil), nil)
	testkit.Equal(t, "a shard short", warningsAfter(result.StopShardsIncomplete, mergedShards(0, 1)), []string{partial})
	testkit.Equal(t, "capped and a shard short", warningsAfter(result.StopMaxAttempts, mergedShards(0, 1)),
		[]string{partial, "These figures are also partial because " + mergedShards(0, 1).Gap() + "."})

	run := stop(sampleRun("full"), result.StopAbortIf, "why")
	run.Partial = false
	run.Aborted = true
	testkit.Equal(t, "aborted at its end", warnings(fileOf(run)), []string{"The run failed as it ended: why."})
}

func TestTheScenarioLineSaysWhichShardsAreThere(t *testing.T) {
	run := sampleRun("full")
	run.ShardStarts = []time.Time{started.Add(3 * time.Millisecond), started}
	timed := mergedShards(0, 1)
	timed.Parts[0] = result.Part{Index: 0, ClockOffsetMS: new(-1.0), ClockErrorMS: new(2.0)}
	timed.Parts[1] = result.Part{Index: 1, ClockOffsetMS: new(4.0), ClockErrorMS: new(1.0)}
	const two = "2 of 3 shards, started within 3.00ms of each other"

	for want, shards := range map[string]*result.Shards{
		"only shard 2 of 3": {Count: 3, Parts: []result.Part{{Index: 2}}},
		"1 of 3 shards":     mergedShards(1),
		two:                 mergedShards(0, 1),
		two + "; their clock offsets differ by up to 5.00ms, measured to ±2.00ms": timed,
	} {
		file := fileOf(run)
		file.Shards = shards
		testkit.Equal(t, "line", scenarioLine(file), "GET http://api.test/; 10 calls a second for 2s; seed 7; "+want)
	}
}

func TestTheServersCountsAreShownIfAboveZero(t *testing.T) {
	testkit.Equal(t, "few", serverCounts(&result.ServerAccount{Arrivals: 1}), "1 request arrived")
	all := &result.ServerAccount{
		Arrivals: 9, PeakQueue: 8, WorkAbandoned: 7, EarlyRetries: 6,
		Writes: 5, WritesTwice: 4, WritesReplayed: 3, WritesUnknown: 2,
	}
	testkit.Contains(t, serverCounts(all), "9 requests arrived", "at most 8 queued", "7 served after", "6 retries came sooner",
		"5 writes performed, 4 of them for a second time", "3 duplicate writes prevented", "2 forwarded writes")
}

func TestManyRetriesAreCountedTogether(t *testing.T) {
	testkit.Equal(t, "text", retriesPerCall([]int64{0: 1, 7: 2, 8: 3, 20: 4}),
		"0 retries (1 call), 7 retries (2 calls), 8 or more retries (7 calls)")
}

func TestAPolicyThatNeverRetriesDoesNotGiveUp(t *testing.T) {
	run := sampleRun("none")
	run.PolicyTraits.NoRetries = true
	checkLacks(t, render(t, Terminal, fileOf(run)), "gave up")
}

func TestExtraColumnsAppearOnlyWhenTheySaySomething(t *testing.T) {
	runs := []*result.Run{emptyRun("a"), emptyRun("b")}
	testkit.Equal(t, "at first", comparisonTable(runs, extraColumns(runs)), nil)

	runs[0].Server = &result.ServerAccount{Writes: 5, EarlyRetries: 2}
	runs[0].Analysis = result.Analysis{Verdict: new(result.Recovered), RecoveryMS: new(400.0)}
	runs[1].Analysis = result.Analysis{Verdict: new(result.Metastable), WatchedMS: new(9000.0), Goodput: new(1.5)}
	runs[1].Calls.Scheduled = 3
	testkit.Equal(t, "table", comparisonTable(runs, extraColumns(runs)), Table{
		{"policy", "verdict", "recovery", "written twice", "too early", "calls", "goodput"},
		{"a", "recovered", "400ms", "0", "2", "0", "-"},
		{"b", "metastable", ">9.00s", "-", "-", "3", "1.50"},
	})
}

func TestEveryMeasureHasAName(t *testing.T) {
	for _, measure := range result.Measures {
		if measureNames[measure] == "" {
			t.Errorf("measureNames lacks %s", measure)
		}
	}
}

func TestNoSuccessSaysWhatCameBack(t *testing.T) {
	run := emptyRun("full")
	run.Attempts = result.Attempts{
		Total:        1005,
		Outcomes:     map[string]int64{"timeout": 2, "500": 1001, "200": 2},
		FailedChecks: map[string]int64{"body~ok": 2},
	}
	testkit.Contains(t, NoSuccess(run, "full"),
		"no call succeeded under full (500 ×1,001, 200 ×2, timeout ×2; failed checks: body~ok ×2)", "--check status=CODE")
}

func TestALongNameKeepsItsStartAndItsEnd(t *testing.T) {
	testkit.Equal(t, "cut", shortName("GET /api/v1/café/orders", 15), "GET /…fé/orders")
	testkit.Equal(t, "whole", shortName("GET /café", 9), "GET /café")
}
