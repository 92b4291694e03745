package result

import (
	"testing"

	"stampede/internal/testkit"
)

// shard is one of two, each of which made one call.
func shard(index int) *File {
	file := oneCall()
	file.Shards = &Shards{Count: 2, Origins: []string{"http://a"}, Parts: []Part{{Index: index}}}
	file.Scenario.Fingerprints.Add(PartLoad, 1)
	return file
}

func sumOf(t *testing.T, files ...*File) *File {
	t.Helper()
	var merger Merger
	for _, file := range files {
		testkit.NoError(t, merger.Add(file))
	}
	merger.Sum().Shards.Merged = true
	return merger.Sum()
}

func TestShardsOfDifferentRunsAreRefused(t *testing.T) {
	for want, change := range map[string]func(*File){
		"without --shard":     func(f *File) { f.Shards = nil },
		"given twice":         func(f *File) { f.Shards.Parts[0].Index = 0 },
		"number of shards":    func(f *File) { f.Shards.Count = 3 },
		"its seed is 5":       func(f *File) { f.Seed = 5 },
		"its target":          func(f *File) { f.Shards.Origins = []string{"http://b"} },
		"its load":            func(f *File) { f.Scenario.Fingerprints.Add(PartLoad, 2) },
		"its protocol":        func(f *File) { f.Scenario.Fingerprints.Add(PartProtocol, 2) },
		"different version":   func(f *File) { f.Scenario.Fingerprints.Targets = "abc" },
		"its policy is fixed": func(f *File) { f.Runs[0].Policy = "fixed" },
		"number of policies":  func(f *File) { f.Skipped = []string{"full"} },
	} {
		var merger Merger
		testkit.NoError(t, merger.Add(shard(0)))
		other := shard(1)
		change(other)
		testkit.ErrorContains(t, merger.Add(other), want)
	}
}

func TestTheWorstStopIsKeptInEitherOrder(t *testing.T) {
	stopped := func(index int, reason StopReason) *File {
		file := shard(index)
		run := file.Runs[0]
		run.Partial = reason != ""
		run.Aborted = reason == StopAbortIf
		run.StopReason = reason
		run.Stopped = string(reason)
		return file
	}
	mildestFirst := []StopReason{"", StopDrained, StopMaxAttempts, "from-the-future", StopAbortIf}
	for i, worse := range mildestFirst[1:] {
		milder := mildestFirst[i]
		for _, files := range [][]*File{{stopped(0, milder), stopped(1, worse)}, {stopped(0, worse), stopped(1, milder)}} {
			run := sumOf(t, files...).Runs[0]
			testkit.Equal(t, "reason", run.StopReason, worse)
			testkit.Equal(t, "sentence", run.Stopped, string(worse))
		}
	}
}

func TestAShardsTroubleIsKeptAndNamesTheShard(t *testing.T) {
	silent := shard(1)
	silent.Runs[0].NoAnswerReason = TargetSilent
	silent.Runs[0].NoAnswer = "it was silent"
	run := sumOf(t, shard(0), silent).Runs[0]
	testkit.Equal(t, "reason", run.NoAnswerReason, TargetSilent)
	testkit.Equal(t, "sentence", run.NoAnswer, "in shard 1, it was silent")
}

func TestAPolicyThatOneShardSkippedIsCutShort(t *testing.T) {
	both, onlyFirst := shard(0), shard(1)
	both.Runs = append(both.Runs, oneCall().Runs[0])
	onlyFirst.Skipped = []string{"none"}
	file := sumOf(t, onlyFirst, both)
	testkit.Equal(t, "the first is cut short", file.Runs[0].CutShort(), false)
	testkit.Equal(t, "the second is cut short", file.Runs[1].CutShort(), true)
	testkit.Equal(t, "why", file.Runs[1].StopReason, StopComparisonEnded)
}

func TestFillingAGapKeepsAnAbortAtTheEnd(t *testing.T) {
	aborted := shard(0)
	run := aborted.Runs[0]
	run.Aborted = true
	run.StopReason = StopAbortIf
	run.Stopped = "success was low"

	partial := sumOf(t, aborted)
	testkit.Equal(t, "gap", partial.Shards.Gap(), "shard 1 of 2 is missing")
	run.MarkGap(partial.Shards)
	testkit.Equal(t, "flawed, with the gap", run.Flawed(), true)

	run = sumOf(t, partial, shard(1)).Runs[0]
	testkit.Equal(t, "flawed or partial, once it is filled", run.Flawed() || run.Partial, false)
	testkit.Equal(t, "reason", run.StopReason, StopAbortIf)
	testkit.Equal(t, "sentence", run.Stopped, "success was low")
}
