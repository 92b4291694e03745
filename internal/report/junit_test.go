package report

import (
	"encoding/xml"
	"testing"

	"stampede/internal/result"
	"stampede/internal/testkit"
)

func junitSuites(t *testing.T, file *result.File) []junitSuite {
	t.Helper()
	var report junitReport
	testkit.NoError(t, xml.Unmarshal([]byte(render(t, writeJUnit, file)), &report))
	return report.Suites
}

// describeCase returns the element that a CI system would find in a case, and its message.
func describeCase(c junitCase) string {
	switch {
	case c.Failure != nil:
		return "failure: " + c.Failure.Message
	case c.Error != nil:
		return "error: " + c.Error.Message
	case c.Skipped != nil:
		return "skipped: " + c.Skipped.Message
	}
	return "passed"
}

// Most of these runs have the same sentence, so only the typed reason can tell them apart.
func TestJUnitJudgesHowTheLoadEnded(t *testing.T) {
	stopped := func(reason result.StopReason) *result.Run { return stop(sampleRun("full"), reason, "why") }
	aborted := stopped(result.StopAbortIf)
	aborted.Aborted = true
	silent := stopped(result.StopMaxAttempts)
	silent.NoAnswerReason = result.TargetSilent
	silent.NoAnswer = "no response"
	drained := stop(sampleRun("full"), result.StopDrained, "calls were still under way when --drain ran out")

	for name, c := range map[string]struct {
		run    *result.Run
		shards *result.Shards
		want   string
	}{
		"whole":                   {run: sampleRun("full"), want: "passed"},
		"drained":                 {run: drained, want: "passed"},
		"interrupted":             {run: stopped(result.StopInterrupted), want: "error: why"},
		"for an unknown reason":   {run: stopped("from-a-later-version"), want: "error: why"},
		"aborted":                 {run: aborted, want: "failure: why"},
		"capped":                  {run: stopped(result.StopMaxAttempts), want: "skipped: why"},
		"capped, with all shards": {run: stopped(result.StopMaxAttempts), shards: mergedShards(0, 1, 2), want: "skipped: why"},
		"capped, and a shard out": {run: stopped(result.StopMaxAttempts), shards: mergedShards(0, 1), want: "error: why"},
		"capped, and no response": {run: silent, want: "error: no response"},
	} {
		file := fileOf(c.run)
		file.Shards = c.shards
		testkit.Equal(t, name, describeCase(junitSuites(t, file)[0].Cases[0]), c.want)
	}
}

func TestJUnitHasACaseForEachThreshold(t *testing.T) {
	run := sampleRun("full")
	run.Thresholds = []result.Judgement{
		{Threshold: "p50<1s", Figure: "20ms", Standing: result.Passed},
		{Threshold: "p50<1s", Figure: "2s", Standing: result.Failed},
		{Threshold: "sync<0.5", Figure: "-", Standing: result.Unknown, Reason: "too few retries"},
	}
	file := fileOf(run)
	file.Scenario.Name = "orders"
	file.Skipped = []string{"fixed"}
	suites := junitSuites(t, file)

	cases := map[string]string{}
	for _, suite := range suites {
		for _, c := range suite.Cases {
			cases[c.Class+"/"+c.Name] = describeCase(c)
		}
	}
	testkit.Equal(t, "cases", cases, map[string]string{
		"stampede.orders.full/the load ran to its end":  "passed",
		"stampede.orders.full/p50<1s":                   "passed",
		"stampede.orders.full/p50<1s #2":                "failure: p50<1s: measured 2s",
		"stampede.orders.full/sync<0.5":                 "error: sync<0.5: measured - (too few retries)",
		"stampede.orders.fixed/the load ran to its end": "skipped: the comparison ended before this policy could run",
	})
	full := suites[0]
	counts := []int{full.Tests, full.Failures, full.Errors, full.Skipped}
	testkit.Equal(t, "tests, failures, errors, skipped", counts, []int{4, 1, 1, 0})
	testkit.Equal(t, "skipped", suites[1].Skipped, 1)
	testkit.Equal(t, "seconds", []string{full.Seconds, full.Cases[0].Seconds}, []string{"2.400", "2.400"})
	testkit.Contains(t, full.Cases[2].Failure.Text, "measured 2s", "calls: 20 in 2.40s")
}

func TestJUnitFailsARunInWhichNoCallSucceeded(t *testing.T) {
	c := junitSuites(t, fileOf(emptyRun("full")))[0].Cases[1]
	testkit.Equal(t, "name", c.Name, "a call succeeded")
	testkit.Equal(t, "case", describeCase(c), "failure: no call succeeded, since none was sent")
}
