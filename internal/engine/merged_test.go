package engine

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"stampede/internal/record"
	"stampede/internal/result"
	"stampede/internal/retry"
	"stampede/internal/testkit"
)

// recorded is one shard of the same made-up calls. The early ones are all shard
// 0's, and the late ones not, so that the shards' series have different steps.
func recorded(t *testing.T, index, count int) *result.File {
	t.Helper()
	recorder, random := record.NewRecorder([]string{"a", "b"}, nil), rand.New(rand.NewPCG(1, 1))
	var calls int64
	for call := range int64(6000) {
		due := time.Duration(call) * 200 * time.Millisecond
		first := record.Event{Call: call, Attempt: 1, Outcome: 503, Request: uint16(call % 2), CallDue: due, Due: due, Began: due, Sent: due}
		first.Done, first.Wait = due+time.Duration(random.Int64N(1e6))*time.Microsecond, time.Second
		again := first
		again.Attempt, again.Outcome, again.Fate, again.Wait = 2, 200, retry.Succeeded, 0
		again.Due, again.Began, again.Sent, again.Done = first.Done+time.Second, first.Done+time.Second, first.Done+time.Second, first.Done+2*time.Second
		if owner := 1 + int(call)%max(1, count-1); count == 1 || call < 100 && index == 0 || call >= 100 && index == owner {
			recorder.Record([]record.Event{first, again})
			calls++
		}
	}
	file := &result.File{Format: result.Format, Runs: []*result.Run{recorder.Run(calls)}, Shards: &result.Shards{Count: count, Parts: []result.Part{{Index: index}}}}
	file.Scenario.Thresholds = []string{"success>=100%"}
	return reread(t, file)
}

func text(t *testing.T, value any) string {
	t.Helper()
	var out bytes.Buffer
	testkit.NoError(t, result.WriteJSON(&out, value))
	return out.String()
}

func reread(t *testing.T, file *result.File) *result.File {
	t.Helper()
	file, err := result.Parse([]byte(text(t, file)))
	testkit.NoError(t, err)
	return file
}

func merged(t *testing.T, files ...*result.File) *result.File {
	t.Helper()
	var m result.Merger
	for _, file := range files {
		testkit.NoError(t, m.Add(file))
	}
	file, err := Conclude(&m)
	testkit.NoError(t, err)
	return reread(t, file)
}

func TestMergedShardsEqualOneRecordingInEveryField(t *testing.T) {
	want := text(t, merged(t, recorded(t, 0, 1)).Runs)
	partial := merged(t, recorded(t, 2, 4), recorded(t, 0, 4))
	run := partial.Runs[0]
	testkit.Equal(t, "with two missing", []any{run.Partial, run.Stopped, run.Thresholds[0].Standing}, []any{true, "shards 1 and 3 of 4 are missing", result.Unknown})

	for name, file := range map[string]*result.File{
		"at once":      merged(t, recorded(t, 0, 4), recorded(t, 3, 4), recorded(t, 1, 4), recorded(t, 2, 4)),
		"in two steps": merged(t, recorded(t, 1, 4), partial, recorded(t, 3, 4)),
	} {
		got := strings.Split(text(t, file.Runs), "\n")
		for i, line := range strings.Split(want, "\n") {
			if got[i] != line {
				t.Fatalf("%s, line %d:\n got %.200s\nwant %.200s", name, i, got[i], line)
			}
		}
	}
}

func TestMergingInStagesKeepsAShardsOwnTrouble(t *testing.T) {
	troubled := recorded(t, 0, 2)
	run := troubled.Runs[0]
	run.Partial, run.Stopped, run.Shortfall = true, result.Drained, "it ran late"
	run = merged(t, merged(t, troubled), merged(t, recorded(t, 1, 2))).Runs[0]
	testkit.Equal(t, "trouble", []any{run.Partial, run.Stopped, run.Shortfall}, []any{true, result.Drained, "in shard 0, it ran late"})
}
