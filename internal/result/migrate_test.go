package result

import (
	"testing"

	"stampede/internal/testkit"
)

// The commands are tested on real files of format 1, in cmd/stampede. These tests add sentences that are hard to provoke.

func migrated(t *testing.T, run func(*Run)) *Run {
	t.Helper()
	old := oneCall()
	old.Format = 1
	run(old.Runs[0])
	file, err := reread(t, old)
	testkit.NoError(t, err)
	testkit.Equal(t, "format", file.Format, Format)
	return file.Runs[0]
}

func TestOldStops(t *testing.T) {
	for sentence, want := range map[string]StopReason{
		"": "",
		"the stampede that started this shard has gone":     StopInterrupted,
		"not every shard got as far as this policy":         StopComparisonEnded,
		"shards 1, 2 and 4 of 5 were stopped early":         StopShardsIncomplete,
		"--abort-if p99>1s held, since 2 calls never ended": StopAbortIf,
		"in shard 12, the target never answered (timeout)":  StopNoAnswer,
	} {
		testkit.Equal(t, sentence, migrated(t, func(run *Run) { run.Stopped = sentence }).StopReason, want)
	}
}

func TestOldNoAnswers(t *testing.T) {
	for sentence, want := range map[string]NoAnswerReason{
		"this machine could not open a connection (out-of-ports: bind)":           CannotDial,
		"pod a lost its container proxy, so the failures may not be the target's": SidecarStopped,
		"something else": unrecognised,
	} {
		testkit.Equal(t, sentence, migrated(t, func(run *Run) { run.NoAnswer = sentence }).NoAnswerReason, want)
	}
}

func TestOldShortfalls(t *testing.T) {
	for sentence, want := range map[string]ShortfallReason{
		"this machine ran out of local ports":                                               ShortfallPorts,
		"stampede ran out of file descriptors":                                              ShortfallDescriptors,
		"stampede could not send the load within its own limit of 1,000 attempts in flight": ShortfallOwnLimit,
		"in shard 3, stampede itself ran late, with a lag of 2s at p99":                     ShortfallLag,
		"shards 0, 1, 2, 3, 4, 5, 6, 7 and 2 others of 11 are missing":                      ShortfallShardsIncomplete,
		"something else": unrecognised,
	} {
		testkit.Equal(t, sentence, migrated(t, func(run *Run) { run.Shortfall = sentence }).ShortfallReason, want)
	}
}

func TestOldPolicies(t *testing.T) {
	for policy, want := range map[string]PolicyTraits{
		"none:timeout=1s":                  {NoRetries: true},
		"fixed:delay=1s,retries=unlimited": {FixedDelay: true, UnlimitedRetries: true},
		"urllib3:retries=10":               {SkipsKeyedWrites: true},
		"got:retries=2,unsafe=false":       {},
	} {
		testkit.Equal(t, policy, migrated(t, func(run *Run) { run.Policy = policy }).PolicyTraits, want)
	}
}

func TestOldTargets(t *testing.T) {
	for target, want := range map[string][]string{
		"GET http://a:81/x?y=***":                            {"http://a:81"},
		"POST {{env.BASE}}/x over HTTP/2":                    {"{{env.BASE}}"},
		"1,200 requests to http://a and https://b":           {"http://a", "https://b"},
		"9 requests to a, b, c, d, e and 2 others":           {"a", "b", "c", "d", "e"},
		"2 requests to the bundled fault server over HTTP/2": nil,
	} {
		testkit.Equal(t, target, oldOrigins(target), want)
	}
}

func TestMigratingLeavesNoSentenceThatTheFiguresContradict(t *testing.T) {
	const counted = "The run ended with 77 calls under way. They count against success and have no call latency."
	interrupted := &Run{Partial: true, Stopped: "interrupted", Warnings: []string{counted, "Another."}}
	drained := &Run{Partial: true, Stopped: "calls were still under way when --drain ran out", Warnings: []string{counted}}
	aborted := &Run{Partial: true, Aborted: true, Stopped: "shard 1 of 2 is missing"}
	migrateFormat1(&File{Runs: []*Run{interrupted, drained, aborted}})
	testkit.Equal(t, "warnings", [][]string{interrupted.Warnings, drained.Warnings}, [][]string{{"Another."}, {counted}})
	testkit.Equal(t, "why it was aborted", aborted.Stopped, "an --abort-if condition was met")
}
