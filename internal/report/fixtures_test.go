package report

import (
	"io"
	"strconv"
	"strings"
	"testing"
	"time"

	"stampede/internal/analysis"
	"stampede/internal/hist"
	"stampede/internal/result"
	"stampede/internal/testkit"
)

var started = time.Date(2026, time.March, 4, 15, 30, 0, 0, time.UTC)

// emptyRun is a run that sent nothing.
func emptyRun(label string) *result.Run {
	run := &result.Run{
		Policy:      label + ":retries=1",
		Label:       label,
		Started:     started,
		Requests:    []*result.Request{{Name: "GET /", Histogram: new(hist.Latency)}},
		SecondsStep: 1,
		Traffic:     hist.NewSeries[hist.Traffic](result.FinestStep, result.MaxTraffic),
		Intervals:   hist.NewSeries[hist.Sparse](time.Second, result.MaxIntervals),
		RetryBins:   new(hist.Bins),
		Histograms:  map[result.Measure]*hist.Latency{},
	}
	for _, measure := range result.Measures {
		run.Histograms[measure] = new(hist.Latency)
	}
	run.Summarize()
	return run
}

// sampleRun is 20 calls in two seconds. Every attempt takes 20ms. The last five calls get a 503
// and retry after 460ms, so that they take 500ms; three of them then succeed, and two get another 503.
func sampleRun(label string) *result.Run {
	const (
		attemptTime = 20 * time.Millisecond
		wait        = 460 * time.Millisecond
	)
	run := emptyRun(label)
	run.Attempts.Outcomes = map[string]int64{}
	addAttempt := func(call int64, attempt int32, sent time.Duration, status int) {
		run.Attempts.Total++
		run.Attempts.Outcomes[strconv.Itoa(status)]++
		run.Histograms[result.Attempt].Record(attemptTime)
		run.Samples.Add(call, attempt, sent, status == 200)
	}
	for call := range int64(20) {
		due := time.Duration(call) * 100 * time.Millisecond
		run.Traffic.At(due).FirstTries++
		sent := due
		attempt := int32(1)
		if call >= 15 {
			addAttempt(call, attempt, sent, 503)
			attempt++
			sent += attemptTime + wait
			run.Traffic.At(sent).Retries++
			run.RetryBins.Add(sent)
		}
		ended := sent + attemptTime
		if call < 18 {
			addAttempt(call, attempt, sent, 200)
			run.Traffic.At(ended).Succeeded++
		} else {
			addAttempt(call, attempt, sent, 503)
			run.Traffic.At(ended).Failed++
		}
		run.Histograms[result.Call].Record(ended - due)
		run.Intervals.At(ended).Record(ended - due)
	}
	run.Calls = result.Calls{
		Scheduled: 20,
		Succeeded: 18,
		Failed:    2,
		GaveUp:    map[string]int64{"out-of-retries": 2},
		ByRetries: []int64{15, 5},
	}
	run.Attempts.Retries = 5
	run.LoadMS = 2000
	run.DurationMS = 2400
	run.SleptMS = 5 * result.MS(wait)
	run.Summarize()
	analysis.Analyze(run, new(0.01))
	run.Warnings = nil
	return run
}

// addRequests divides a sampleRun between two requests: the first has the 15 quick calls, and the second the other 5.
func addRequests(run *result.Run, first, second string) {
	run.Requests = []*result.Request{
		{
			Name:      first,
			Calls:     result.Calls{Scheduled: 15, Succeeded: 15},
			Attempts:  result.Attempts{Total: 15},
			Histogram: new(hist.Latency),
		},
		{
			Name:      second,
			Calls:     result.Calls{Scheduled: 5, Succeeded: 3, Failed: 2},
			Attempts:  result.Attempts{Total: 10, Retries: 5},
			Histogram: new(hist.Latency),
		},
	}
	run.Requests[0].Histogram.RecordMany(20*time.Millisecond, 15)
	run.Requests[1].Histogram.RecordMany(500*time.Millisecond, 5)
	run.Summarize()
}

func stop(run *result.Run, reason result.StopReason, sentence string) *result.Run {
	run.Partial = true
	run.StopReason = reason
	run.Stopped = sentence
	return run
}

func fileOf(runs ...*result.Run) *result.File {
	return &result.File{
		Format:  result.Format,
		Seed:    7,
		Started: started,
		Finding: "This is the finding.",
		Scenario: result.Scenario{
			Target:  "GET http://api.test/",
			Load:    "10 calls a second for 2s",
			Command: []string{"stampede", "run", "http://api.test/"},
		},
		Runs: runs,
	}
}

// mergedShards says that a file holds the given shards, out of three.
func mergedShards(indexes ...int) *result.Shards {
	shards := &result.Shards{Count: 3, Merged: true}
	for _, index := range indexes {
		shards.Parts = append(shards.Parts, result.Part{Index: index})
	}
	return shards
}

func render[T any](t *testing.T, write func(io.Writer, T) error, value T) string {
	t.Helper()
	var out strings.Builder
	testkit.NoError(t, write(&out, value))
	return out.String()
}

func checkLacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("found %q in:\n%s", part, text)
		}
	}
}
