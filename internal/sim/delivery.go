package sim

import (
	"net/http"
	"time"

	"stampede/internal/call"
	"stampede/internal/fault"
	"stampede/internal/outcome"
)

// delivery is what comes of a flight's response.
type delivery struct {
	firstByte time.Duration // when the body began to arrive; zero if it did not
	outcome   outcome.Outcome
	// These say how far a response got that failed after its head.
	brokenStatus outcome.Outcome
	brokenStream bool

	clientLeft bool // before the response had ended
	serverDone bool // the model has been told how it ended
}

// deliver works out what a client makes of the response that the server has decided on, and when.
func (s *Simulation) deliver(f *flight) {
	f.generation++
	var script fault.Script
	script.Set(&f.Request, http.StatusOK)
	var timing fault.Timing
	if script.TakesTime() {
		timing = script.Timing(&f.Response)
	}
	headAt := s.now + s.RoundTrip
	endsAt := headAt + timing.Length
	if script.Outcome == outcome.Timeout {
		endsAt = call.Never
	}
	f.outcome = script.Outcome
	if endsAt == headAt {
		f.serverDone = true
		s.server.Finish(s.server.clock(s.now), &f.Request, f.outcome)
	}

	gotHead := script.SendsHead && headAt <= f.expiry
	expiry, discarded := f.expiry, false
	if gotHead && endsAt > headAt {
		expiry, discarded = s.bodyExpiry(f, &script, timing, headAt)
	}
	if gotHead && script.HasBody && headAt+timing.FirstByte <= expiry {
		f.firstByte = headAt + timing.FirstByte
	}
	f.clientLeft = endsAt > expiry
	if f.clientLeft && !discarded {
		f.outcome = outcome.Timeout
	}
	if gotHead && !f.outcome.IsStatus() {
		f.brokenStatus = script.Status
		f.brokenStream = script.Stream != nil
	}
	s.endings.Push(max(s.now, min(endsAt, expiry)), f)
}

// bodyExpiry is when a client stops waiting for a body that takes time, and whether that is because it does not want it.
func (s *Simulation) bodyExpiry(f *flight, script *fault.Script, timing fault.Timing, headAt time.Duration) (time.Duration, bool) {
	limits := s.machine.Limits(&f.call, f.began, f.expiry)
	body, discarded := limits.ForBody(script.Status, script.Stream != nil, func() time.Duration { return headAt })
	lastData := headAt + timing.Length
	if timing.FirstByte > body.Silence {
		lastData = headAt
	}
	return body.AfterHearing(lastData), discarded
}

// recordEventGaps records the gaps between those of a stream's events that have come by now.
func (s *Simulation) recordEventGaps(f *flight) {
	var script fault.Script
	script.Set(&f.Request, http.StatusOK)
	stream := script.Stream
	if stream == nil || stream.Events == 0 || script.Cut || f.call.IsWarmup() {
		return
	}
	timing := script.Timing(&f.Response)
	gap := stream.Gap
	if script.Drip != nil {
		gap = timing.Length / time.Duration(stream.Events)
	}
	gaps := stream.Events - 1
	if gap > 0 {
		gaps = min(gaps, int((s.now-f.firstByte)/gap))
	}
	if gaps > 0 {
		s.Recorder.RecordEvenGaps(gap, int64(gaps))
	}
}
