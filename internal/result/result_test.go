package result

import (
	"encoding/json"
	"testing"
	"time"

	"stampede/internal/hist"
	"stampede/internal/testkit"
)

// oneCall is a whole result, in which one call succeeded in a millisecond.
func oneCall() *File {
	latency := func() *hist.Latency {
		l := new(hist.Latency)
		l.Record(time.Millisecond)
		return l
	}
	calls := Calls{Scheduled: 1, Succeeded: 1}
	cell := hist.Traffic{FirstTries: 1, Succeeded: 1}
	run := &Run{
		Policy:      "none",
		Calls:       calls,
		Attempts:    Attempts{Total: 1},
		Requests:    []*Request{{Name: "a", Calls: calls, Attempts: Attempts{Total: 1}, Histogram: latency()}},
		SecondsStep: 1,
		Seconds:     []hist.Traffic{cell},
		Traffic:     hist.NewSeries[hist.Traffic](FinestStep, MaxTraffic),
		RetryBins:   new(hist.Bins),
		Histograms:  map[Measure]*hist.Latency{Call: latency(), Attempt: latency()},
		Intervals:   hist.NewSeries[hist.Sparse](time.Second, MaxIntervals),
	}
	*run.Traffic.At(0) = cell
	run.addEmptyHistograms()
	return &File{Format: Format, Scenario: Scenario{Fingerprints: NewFingerprints()}, Runs: []*Run{run}}
}

// reread saves a value as JSON, and parses that as a result.
func reread(t *testing.T, value any) (*File, error) {
	t.Helper()
	data, err := json.Marshal(value)
	testkit.NoError(t, err)
	return Parse(data)
}

type object = map[string]any

// asObjects returns a file and its first run as plain JSON objects.
func asObjects(t *testing.T, f *File) (file, run object) {
	t.Helper()
	data, err := json.Marshal(f)
	testkit.NoError(t, err)
	testkit.NoError(t, json.Unmarshal(data, &file))
	return file, file["runs"].([]any)[0].(object)
}

func TestFieldsCanBeAddedWithoutANewFormat(t *testing.T) {
	file, run := asObjects(t, oneCall())
	second := run["seconds"].([]any)[0].(object)
	for _, place := range []object{file, file["scenario"].(object), run, second} {
		place["from_the_future"] = []object{{"name": "a", "to_ms": nil}}
	}
	read, err := reread(t, file)
	testkit.NoError(t, err)
	testkit.Equal(t, "p50", *read.Runs[0].LatencyMS[Call].P50, 1.0)

	file["requires"] = []string{"from_the_future"}
	_, err = reread(t, file)
	testkit.ErrorContains(t, err, "it uses from_the_future", "use a newer stampede")
}

func TestADamagedFileIsRefused(t *testing.T) {
	for want, damage := range map[string]func(*Run){
		"lacks its series":         func(run *Run) { run.Traffic = nil },
		"lacks its requests":       func(run *Run) { run.Requests = nil },
		"counts do not add up":     func(run *Run) { run.Seconds[0].Failed++ },
		"times are out of range":   func(run *Run) { run.LoadMS = -1 },
		"samples are out of range": func(run *Run) { run.Samples.Thinned = 200 },
		"verdict is not one":       func(run *Run) { run.Analysis.Verdict = new(Verdict("fine")) },
		"without no_answer_reason": func(run *Run) { run.NoAnswer = "it was silent" },
		"without shortfall_reason": func(run *Run) { run.Shortfall = "it ran late" },
	} {
		file := oneCall()
		damage(file.Runs[0])
		_, err := reread(t, file)
		testkit.ErrorContains(t, err, "damaged", want)
	}
}

func TestOnlyADrainedRunIsPartialWithoutBeingCutShort(t *testing.T) {
	calls := Calls{Scheduled: 10, Succeeded: 8, Cancelled: 2}
	for reason, counted := range map[StopReason]int64{StopDrained: 10, StopMaxAttempts: 8, "from-the-future": 8, "": 8} {
		run := Run{Partial: true, StopReason: reason}
		testkit.Equal(t, "calls that count after "+string(reason), run.Counted(calls).Scheduled, counted)
	}
}

func TestAReasonWithNoSentenceIsStillAFlaw(t *testing.T) {
	run := Run{NoAnswerReason: "from-the-future"}
	testkit.Equal(t, "flaw", run.Flaw(), "from-the-future")
	testkit.Equal(t, "ends the test", run.EndsTheTest(), true)
}

func TestJoinSpans(t *testing.T) {
	spans := []Span{{0, 10}, {2, 5}, {12, 20}, {23, 30}}
	testkit.Equal(t, "joined", JoinSpans(spans, 2), []Span{{0, 20}, {23, 30}})
}
