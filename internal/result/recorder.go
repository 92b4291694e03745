package result

import (
	"sync"
	"time"

	"stampede/internal/hist"
	"stampede/internal/outcome"
	"stampede/internal/retry"
)

// Recorder turns events into a Run. It is safe for concurrent use; giving it
// events in batches keeps its lock out of the way.
type Recorder struct {
	mu  sync.Mutex
	log *RunLog

	fates     [retry.FateCount]int64
	outcomes  [outcome.Count]int64
	examples  map[string]string
	byRetries []int64
	attempts  int64
	retries   int64
	bodyBytes int64
	slept     float64 // nanoseconds, of which there can be more than an int64 holds
	last      time.Duration

	callSucceeded, callFailed, attempt, firstByte, connect, handshake, slotWait, lag hist.Latency

	seconds, traffic *hist.Series[hist.Traffic]
	intervals        *hist.Series[hist.Sparse]
	retryBins        hist.Bins
}

// NewRecorder returns an empty recorder. It also writes each attempt to log,
// if that is not nil.
func NewRecorder(log *RunLog) *Recorder {
	return &Recorder{
		log:       log,
		examples:  map[string]string{},
		byRetries: []int64{},
		seconds:   hist.NewSeries[hist.Traffic](time.Second, 16384),
		traffic:   hist.NewSeries[hist.Traffic](100*time.Millisecond, 4096),
		intervals: hist.NewSeries[hist.Sparse](time.Second, 128),
	}
}

// Record takes in events, in any order. Those of the warm-up are left out.
func (r *Recorder) Record(events []Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i := range events {
		e := &events[i]
		if e.Call < 0 {
			continue
		}
		r.last = max(r.last, e.Done)
		r.slept += float64(e.Wait)
		if e.Outcome != outcome.None {
			r.recordAttempt(e)
		}
		if e.Fate != retry.Retrying {
			r.recordEnd(e)
		}
	}
	if r.log != nil {
		r.log.write(events)
	}
}

func (r *Recorder) recordAttempt(e *Event) {
	r.attempts++
	r.bodyBytes += e.BodyBytes
	if r.outcomes[e.Outcome]++; r.outcomes[e.Outcome] == 1 && e.Err != nil {
		r.examples[e.Outcome.String()] = e.Err.Error()
	}
	r.attempt.Record(e.Done - e.Began)
	r.lag.Record(e.Began - e.Due - e.SlotWait)
	recordIfAny(&r.firstByte, e.FirstByte)
	recordIfAny(&r.connect, e.Connect)
	recordIfAny(&r.handshake, e.Handshake)
	recordIfAny(&r.slotWait, e.SlotWait)
	if e.Attempt == 1 {
		r.seconds.At(e.Sent).FirstTries++
		r.traffic.At(e.Sent).FirstTries++
		return
	}
	r.retries++
	r.seconds.At(e.Sent).Retries++
	r.traffic.At(e.Sent).Retries++
	r.retryBins.Add(e.Sent)
}

func recordIfAny(l *hist.Latency, d time.Duration) {
	if d > 0 {
		l.Record(d)
	}
}

func (r *Recorder) recordEnd(e *Event) {
	r.fates[e.Fate]++
	retries := min(max(0, int(e.Attempt)-1), MaxRetriesApart)
	for len(r.byRetries) <= retries {
		r.byRetries = append(r.byRetries, 0)
	}
	r.byRetries[retries]++

	latency := e.Done - e.CallDue
	switch {
	case e.Fate == retry.Succeeded:
		r.callSucceeded.Record(latency)
		r.seconds.At(e.Done).Succeeded++
		r.traffic.At(e.Done).Succeeded++
	case e.Fate.Failed():
		r.callFailed.Record(latency)
		r.seconds.At(e.Done).Failed++
		r.traffic.At(e.Done).Failed++
	default:
		return // a dropped or cancelled call has no latency
	}
	r.intervals.At(e.Done).Record(latency)
}

func (r *Recorder) calls() Calls {
	calls := Calls{Succeeded: r.fates[retry.Succeeded], Dropped: r.fates[retry.Dropped], Cancelled: r.fates[retry.Cancelled], GaveUp: map[string]int64{}}
	for fate, count := range r.fates {
		if fate := retry.Fate(fate); fate.Failed() && count > 0 {
			calls.Failed += count
			calls.GaveUp[fate.String()] = count
		}
	}
	return calls
}

func (r *Recorder) outcomeCounts() map[string]int64 {
	counts := map[string]int64{}
	for o, count := range r.outcomes {
		if count > 0 {
			counts[outcome.Outcome(o).String()] = count
		}
	}
	return counts
}

// Progress is a glance at a run that is under way.
type Progress struct {
	Label    string
	Elapsed  time.Duration // negative in the warm-up
	Done     bool
	Calls    Calls
	Attempts int64
	Retries  int64
}

// Progress reports on the events so far.
func (r *Recorder) Progress() Progress {
	r.mu.Lock()
	defer r.mu.Unlock()
	return Progress{Calls: r.calls(), Attempts: r.attempts, Retries: r.retries}
}

// Run returns the figures, once the last event is in. The count of scheduled
// calls comes from the scheduler, so that a lost event would show.
func (r *Recorder) Run(scheduled int64) *Run {
	r.mu.Lock()
	defer r.mu.Unlock()
	run := &Run{
		DurationMS: MS(r.last),
		Calls:      r.calls(),
		Attempts:   Attempts{Total: r.attempts, Retries: r.retries, Outcomes: r.outcomeCounts(), Examples: r.examples, BodyBytes: r.bodyBytes},
		SleptMS:    r.slept / float64(time.Millisecond),
		Histograms: map[Measure]*hist.Latency{
			Call: hist.Merged(&r.callSucceeded, &r.callFailed), CallSucceeded: &r.callSucceeded, Attempt: &r.attempt, FirstByte: &r.firstByte,
			Connect: &r.connect, Handshake: &r.handshake, SlotWait: &r.slotWait, Lag: &r.lag,
		},
		SecondsStep:  int(r.seconds.Step / time.Second),
		Seconds:      append([]hist.Traffic{}, r.seconds.Cells...),
		Traffic:      r.traffic,
		RetryBins:    &r.retryBins,
		Intervals:    r.intervals,
		FaultWindows: []Span{},
		Warnings:     []string{},
	}
	run.Calls.Scheduled, run.Calls.ByRetries = scheduled, r.byRetries
	run.summarize()
	return run
}

func (r *Run) summarize() {
	r.LatencyMS = map[Measure]Percentiles{}
	for measure, latency := range r.Histograms {
		r.LatencyMS[measure] = percentilesOf(latency)
	}
}
