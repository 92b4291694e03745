package simulate

import (
	"net/http"
	"time"

	"stampede/internal/faultserver/fault"
	"stampede/internal/outcome"
	"stampede/internal/spec"
)

// deliver works out what a client makes of the server's answer, and when.
func (s *Simulation) deliver(f *flight) {
	f.turn++
	answer, heard, expiry := &f.Answer, s.now+s.RoundTrip, f.expiry
	var sending, untilBody time.Duration
	if f.outcome = http.StatusOK; answer.Status != 0 {
		f.outcome = outcome.Outcome(answer.Status)
	}
	switch {
	case answer.Stream != nil && answer.Status == 0 && heard <= expiry:
		expiry, untilBody = s.Rules.StreamExpiry(&f.call.Call, f.began), answer.Stream.Gap
		f.outcome, sending = s.stream(f, expiry-heard)
	case answer.Delivery == fault.Dripped:
		untilBody = answer.Drip.Gap
		sending = answer.Drip.Gap * time.Duration((len(answer.Body())+answer.Drip.Bytes-1)/answer.Drip.Bytes)
	}
	switch answer.Delivery {
	case fault.Reset:
		f.outcome = outcome.Reset
	case fault.Lost:
		f.outcome = outcome.Closed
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
	if heard+sending > expiry {
		f.outcome = outcome.Timeout
	}
	s.landings.Push(max(s.now, min(heard+sending, expiry)), f)
}

// stream returns how an event stream ends, and how long after its head. It
// records the gaps between the events that come within the time left.
func (s *Simulation) stream(f *flight, left time.Duration) (outcome.Outcome, time.Duration) {
	stream, silence := f.Answer.Stream, s.Rules.Timeout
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
