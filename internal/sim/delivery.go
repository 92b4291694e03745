package sim

import (
	"cmp"
	"net/http"
	"time"

	"stampede/internal/fault"
	"stampede/internal/outcome"
	"stampede/internal/retry"
	"stampede/internal/spec"
)

// deliver works out what a client makes of the server's answer, and when.
func (s *Simulation) deliver(f *flight) {
	f.turn++
	answer, heard, expiry := &f.Answer, s.now+s.RoundTrip, f.expiry
	status := outcome.Outcome(cmp.Or(answer.Status, http.StatusOK))
	streams := answer.Stream != nil && answer.Status == 0
	var sending, untilBody time.Duration
	f.outcome = status
	switch {
	case streams && heard <= expiry:
		var silence time.Duration
		silence, expiry = s.Rules.BodyLimits(&f.call.Call, f.began, true)
		untilBody = answer.Stream.Gap
		f.outcome, sending = s.stream(f, silence, expiry-heard)
	case answer.Delivery == fault.Dripped:
		untilBody = answer.Drip.Gap
		sending = answer.Drip.Gap * time.Duration((len(answer.Body())+answer.Drip.Bytes-1)/answer.Drip.Bytes)
		if heard <= expiry {
			expiry, f.discarded = s.dripExpiry(f, heard)
		}
	}
	headed := heard <= f.expiry
	switch answer.Delivery {
	case fault.Reset:
		f.outcome, headed = outcome.Reset, false
	case fault.Lost:
		f.outcome, headed = outcome.Closed, false
	case fault.Truncated:
		f.outcome, sending = outcome.Truncated, untilBody
	case fault.Whole, fault.Dripped:
		if heard+untilBody <= expiry {
			f.firstByte = heard + untilBody - f.began
		}
	}
	if f.finished = sending == 0; f.finished {
		s.model.Finish(s.serverNow(), &f.Request, f.outcome)
	}
	late := heard+sending > expiry
	f.discarded = f.discarded && late
	if late && !f.discarded {
		f.outcome = outcome.Timeout
	}
	if headed && !f.outcome.IsStatus() {
		f.partial = retry.Partial{Status: status, Stream: streams}
	}
	s.landings.Push(max(s.now, min(heard+sending, expiry)), f)
}

// dripExpiry is when a client stops reading a body that drips, and whether that is because it does not want it.
func (s *Simulation) dripExpiry(f *flight, heard time.Duration) (expiry time.Duration, unwanted bool) {
	if s.Rules.DiscardsBodies(&f.call.Call) && s.Rules.On.Has(f.outcome) {
		return min(heard+retry.DiscardWait, f.expiry), true
	}
	silence, final := s.Rules.BodyLimits(&f.call.Call, f.began, false)
	if f.Answer.Drip.Gap > silence {
		return min(heard+silence, final), false
	}
	return final, false
}

// stream returns how an event stream ends, and how long after its head. It
// records the gaps between the events that come within the time left.
func (s *Simulation) stream(f *flight, silence, left time.Duration) (outcome.Outcome, time.Duration) {
	stream := f.Answer.Stream
	if stream.Events > 0 && stream.Gap > silence {
		return outcome.Timeout, silence
	}
	length := time.Duration(min(float64(stream.Gap)*float64(stream.Events), 2*float64(spec.MaxDuration)))
	if gaps := min(stream.Events, int(left/max(1, stream.Gap))) - 1; gaps > 0 && f.call.Number >= 0 {
		s.Recorder.RecordEvenGaps(stream.Gap, int64(gaps))
	}
	switch stream.End {
	case fault.ErrorEvent:
		return outcome.StreamError, length
	case fault.Break:
		return outcome.Truncated, length
	case fault.Silence:
		return outcome.Timeout, length + silence
	default:
		return http.StatusOK, length
	}
}
