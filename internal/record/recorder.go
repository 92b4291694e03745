// Package record turns the events of a run into its result, and into the log of attempts.
package record

import (
	"math"
	"slices"
	"sync"
	"time"

	"stampede/internal/hist"
	"stampede/internal/outcome"
	"stampede/internal/result"
	"stampede/internal/retry"
)

// Recorder turns events into a Run. It is safe for concurrent use; giving it
// events in batches keeps its lock out of the way.
type Recorder struct {
	mu    sync.Mutex
	log   *RunLog
	names []string

	counts []counts // one for each name
	slept  float64  // nanoseconds, of which there can be more than an int64 holds
	last   time.Duration
	// The first attempt to begin: when it was due, and when it began.
	firstDue, firstBegan time.Duration

	attempt, firstByte, eventGap hist.Latency
	connect, handshake           hist.Latency
	slotWait, lag                hist.Latency

	seconds, traffic *hist.Series[hist.Traffic]
	intervals        *hist.Intervals
	retryBins        hist.Bins
	samples          result.Samples
	recent           *ring
}

// NewRecorder returns an empty recorder for requests with the given names. It
// also writes each attempt to log, if that is not nil.
func NewRecorder(names []string, log *RunLog) *Recorder {
	r := &Recorder{
		log:        log,
		names:      names,
		firstBegan: math.MaxInt64,
		counts:     make([]counts, max(1, len(names))),
		seconds:    hist.NewSeries[hist.Traffic](time.Second, result.MaxSeconds),
		traffic:    hist.NewSeries[hist.Traffic](result.FinestStep, result.MaxTraffic),
		intervals:  hist.NewIntervals(time.Second/4, result.MaxIntervals),
	}
	for i := range r.counts {
		r.counts[i].attempts = newAttempts()
	}
	return r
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
		if r.recent != nil {
			r.recent.add(e)
		}
	}
	if r.log != nil {
		r.log.write(events, r.names)
	}
}

// RecordGaps takes in times between the events of a stream.
func (r *Recorder) RecordGaps(gaps []time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, gap := range gaps {
		r.eventGap.Record(gap)
	}
}

// RecordEvenGaps is RecordGaps for so many of one length.
func (r *Recorder) RecordEvenGaps(gap time.Duration, n int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.eventGap.RecordMany(gap, n)
}

func (r *Recorder) recordAttempt(e *Event) {
	r.counts[e.Request].addAttempt(e)
	r.samples.Add(e.Call, e.Attempt, e.Sent, e.Fate == retry.Succeeded)
	if e.Began < r.firstBegan {
		r.firstDue, r.firstBegan = e.Due, e.Began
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
	c := &r.counts[e.Request]
	c.fates[e.Fate]++
	c.byRetries[min(max(0, e.Attempt-1), result.MaxRetriesApart)]++
	latency := e.Done - e.CallDue
	switch {
	case e.Fate == retry.Succeeded:
		c.succeeded.Record(latency)
		r.seconds.At(e.Done).Succeeded++
		r.traffic.At(e.Done).Succeeded++
	case e.Fate.Failed():
		c.failed.Record(latency)
		r.seconds.At(e.Done).Failed++
		r.traffic.At(e.Done).Failed++
	default:
		return // a dropped or cancelled call has no latency
	}
	r.intervals.Record(e.Done, latency)
}

func (r *Recorder) totals() (result.Calls, result.Attempts) {
	calls, attempts := newCalls(), newAttempts()
	for i := range r.counts {
		r.counts[i].addTo(&calls, &attempts)
	}
	return calls, attempts
}

// FirstLag is how late the first attempt began. It is false if there has been none.
func (r *Recorder) FirstLag() (time.Duration, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.firstBegan - r.firstDue, r.attempt.Count() > 0
}

// Run returns the figures, once the last event is in. The count of scheduled
// calls comes from the scheduler, so that a lost event would show.
func (r *Recorder) Run(scheduled int64) *result.Run {
	r.mu.Lock()
	defer r.mu.Unlock()
	run := &result.Run{
		DurationMS:   result.MS(r.last),
		SleptMS:      r.slept / float64(time.Millisecond),
		SecondsStep:  int(r.seconds.Step / time.Second),
		Seconds:      append([]hist.Traffic{}, r.seconds.Cells...),
		Traffic:      r.traffic,
		RetryBins:    &r.retryBins,
		Intervals:    r.intervals.Series(),
		Samples:      r.samples,
		Requests:     []*result.Request{},
		FaultWindows: []result.Span{},
		Warnings:     []string{},
	}
	run.Calls, run.Attempts = r.totals()
	run.Calls.Scheduled = scheduled
	var succeeded, failed []*hist.Latency
	for i := range r.counts {
		succeeded = append(succeeded, &r.counts[i].succeeded)
		failed = append(failed, &r.counts[i].failed)
	}
	for i, name := range r.names {
		request := &result.Request{
			Name:      name,
			Calls:     newCalls(),
			Attempts:  newAttempts(),
			Histogram: hist.Merged(succeeded[i], failed[i]),
		}
		r.counts[i].addTo(&request.Calls, &request.Attempts)
		run.Requests = append(run.Requests, request)
	}
	run.Histograms = map[result.Measure]*hist.Latency{
		result.Call:          hist.Merged(slices.Concat(succeeded, failed)...),
		result.CallSucceeded: hist.Merged(succeeded...),
		result.Attempt:       &r.attempt,
		result.FirstByte:     &r.firstByte,
		result.EventGap:      &r.eventGap,
		result.Connect:       &r.connect,
		result.Handshake:     &r.handshake,
		result.SlotWait:      &r.slotWait,
		result.Lag:           &r.lag,
	}
	run.Summarize()
	return run
}

// Progress reports on the events so far. Its latency covers the last few
// intervals, which is cheap enough to do under the lock.
func (r *Recorder) Progress() result.Progress {
	r.mu.Lock()
	defer r.mu.Unlock()
	intervals := r.intervals.Series()
	lately := max(2*time.Second, intervals.Step)
	p := result.Progress{Traffic: r.traffic.Clone(), Latency: intervals.Sum(r.last-lately, r.last+1)}
	p.Calls, p.Attempts = r.totals()
	return p
}
