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

// retriedCall is the two attempts of a call that failed once, after the given latency.
func retriedCall(call int64, latency time.Duration) []record.Event {
	due := time.Duration(call) * 200 * time.Millisecond
	first := record.Event{Call: call, Attempt: 1, Outcome: 503, Request: uint16(call % 2), Wait: time.Second}
	first.CallDue, first.Due, first.Began, first.Sent = due, due, due, due
	first.Done = due + latency

	again := first.Done + first.Wait
	second := record.Event{Call: call, Attempt: 2, Outcome: 200, Request: first.Request, Fate: retry.Succeeded, CallDue: due}
	second.Due, second.Began, second.Sent = again, again, again
	second.Done = again + time.Second
	return []record.Event{first, second}
}

// shardOf gives the early calls to shard 0 and the rest to the others, so that the shards' series have different steps.
func shardOf(call int64, count int) int {
	if count == 1 || call < 100 {
		return 0
	}
	return 1 + int(call)%(count-1)
}

// recorded is one shard of the same made-up calls.
func recorded(t *testing.T, index, count int) *result.File {
	t.Helper()
	recorder := record.NewRecorder([]string{"a", "b"}, nil)
	random := rand.New(rand.NewPCG(1, 1))
	var calls int64
	for call := range int64(6000) {
		latency := time.Duration(random.Int64N(1e6)) * time.Microsecond
		if shardOf(call, count) == index {
			recorder.Record(retriedCall(call, latency))
			calls++
		}
	}
	return reread(t, &result.File{
		Format:   result.Format,
		Scenario: result.Scenario{Thresholds: []string{"success>=100%"}},
		Shards:   &result.Shards{Count: count, Parts: []result.Part{{Index: index}}},
		Runs:     []*result.Run{recorder.Run(calls)},
	})
}

func asJSON(t *testing.T, value any) string {
	t.Helper()
	var out bytes.Buffer
	testkit.NoError(t, result.WriteJSON(&out, value))
	return out.String()
}

func reread(t *testing.T, file *result.File) *result.File {
	t.Helper()
	file, err := result.Parse([]byte(asJSON(t, file)))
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
	want := asJSON(t, merged(t, recorded(t, 0, 1)).Runs)
	partial := merged(t, recorded(t, 2, 4), recorded(t, 0, 4))
	run := partial.Runs[0]
	testkit.Equal(t, "partial", run.Partial, true)
	testkit.Equal(t, "why", run.Stopped, "shards 1 and 3 of 4 are missing")
	testkit.Equal(t, "standing", run.Thresholds[0].Standing, result.Unknown)

	for name, file := range map[string]*result.File{
		"at once":      merged(t, recorded(t, 0, 4), recorded(t, 3, 4), recorded(t, 1, 4), recorded(t, 2, 4)),
		"in two steps": merged(t, recorded(t, 1, 4), partial, recorded(t, 3, 4)),
	} {
		got := strings.Split(asJSON(t, file.Runs), "\n")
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
	run.Partial = true
	run.StopReason = result.StopDrained
	run.ShortfallReason = result.ShortfallLag
	run.Shortfall = "it ran late"

	run = merged(t, merged(t, recorded(t, 1, 2)), merged(t, troubled)).Runs[0]
	testkit.Equal(t, "partial", run.Partial, true)
	testkit.Equal(t, "stop", run.StopReason, result.StopDrained)
	testkit.Equal(t, "shortfall", run.ShortfallReason, result.ShortfallLag)
	testkit.Equal(t, "its sentence", run.Shortfall, "in shard 0, it ran late")
}
