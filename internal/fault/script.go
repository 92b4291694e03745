package fault

import (
	"net/http"
	"strconv"
	"time"

	"stampede/internal/outcome"
	"stampede/internal/spec"
)

// Script is what happens on the wire when a response is delivered. The fault
// server acts it out and the simulator times it, so the two cannot differ on
// how faults combine with each other, or with a response that has no body.
type Script struct {
	Status outcome.Outcome
	// SendsHead is false if nothing at all reaches the client.
	SendsHead bool
	HasBody   bool    // of at least one byte
	Stream    *Stream // if set, the body is these events
	Drip      *Drip   // if set, each part of the body is sent in pieces
	Cut       bool    // the connection is closed halfway through the body's first part
	// Outcome is what a client sees if it waits for all of it. Timeout means that it never ends.
	Outcome outcome.Outcome
}

// Set makes s the script of the response to a decided request. served is the status that the
// service gives if no fault has set one. Returning a Script instead would slow a simulation measurably.
func (s *Script) Set(r *Request, served int) {
	status := outcome.Outcome(served)
	if r.Response.Status != 0 {
		status = outcome.Outcome(r.Response.Status)
	}
	*s = Script{Status: status, Outcome: status, SendsHead: true, HasBody: !r.IsHead && status.AllowsBody()}
	if r.Response.Stream != nil && r.Response.Status == 0 && s.HasBody {
		s.Stream = r.Response.Stream
		s.Outcome = s.Stream.outcome()
	}
	endless := s.Outcome == outcome.Timeout

	switch delivery := r.Response.Delivery; {
	case delivery == Reset:
		s.SendsHead = false
		s.Outcome = outcome.Reset
	case delivery == Lost, delivery == Truncated && !s.HasBody: // with no body, there is only the head to cut
		s.SendsHead = false
		if !endless {
			s.Outcome = outcome.Closed
		}
	case delivery == Truncated:
		s.Cut = true
		if nothingToCut := endless && s.Stream.Events == 0; !nothingToCut {
			s.Outcome = outcome.Truncated
		}
	case delivery == Dripped && s.HasBody:
		s.Drip = r.Response.Drip
	}
	if s.Stream != nil && s.Stream.Events == 0 && s.Stream.Last() == nil {
		s.HasBody = false
	}
}

// Timing is how long a response of the bundled server takes, counted from its head.
type Timing struct {
	// FirstByte is the wait for the body's first byte. No later gap in the body is longer.
	FirstByte time.Duration
	// Length is the time until the server has sent all that it ever will.
	Length time.Duration
}

// TakesTime reports whether the body is sent over time. If not, its Timing is zero.
func (s *Script) TakesTime() bool { return s.Stream != nil || s.Drip != nil }

// Timing returns that of the script, for the bundled server's body.
func (s *Script) Timing(response *Response) Timing {
	var firstByte time.Duration
	var length float64 // of nanoseconds, which may be more than a Duration holds
	switch stream := s.Stream; {
	case stream != nil:
		if stream.Events > 0 {
			firstByte = stream.Gap
		}
		length = float64(stream.Gap) * float64(stream.Events)
		if s.Drip != nil {
			length += s.Drip.timeOfStream(stream)
		}
	case s.Drip != nil:
		length = s.Drip.timeOf(response.Body())
	}
	if s.Drip != nil && length > 0 {
		firstByte += s.Drip.Gap
	}
	if s.Cut {
		return Timing{FirstByte: firstByte, Length: firstByte}
	}
	return Timing{FirstByte: firstByte, Length: time.Duration(min(length, 2*float64(spec.MaxDuration)))}
}

func (d *Drip) timeOf(part []byte) float64 {
	pieces := (len(part) + d.Bytes - 1) / d.Bytes
	return float64(pieces) * float64(d.Gap)
}

func (d *Drip) timeOfStream(s *Stream) float64 {
	total := d.timeOf(s.Last())
	// Events whose numbers have as many digits are equally long.
	for from, to := 0, 10; from < s.Events; from, to = to, 10*to {
		total += float64(min(to, s.Events)-from) * d.timeOf(s.Event(from))
	}
	return total
}

// Event is the text of the nth event, from zero.
func (*Stream) Event(n int) []byte { return []byte(`data: {"index":` + strconv.Itoa(n) + "}\n\n") }

// Last is the text that follows the events, or nil if the stream breaks or falls silent instead.
func (f *Stream) Last() []byte {
	switch f.End {
	case Done:
		return []byte("data: [DONE]\n\n")
	case ErrorEvent:
		return []byte("event: error\ndata: {\"error\":{\"type\":\"overloaded\"}}\n\n")
	default:
		return nil
	}
}

func (f *Stream) outcome() outcome.Outcome {
	switch f.End {
	case ErrorEvent:
		return outcome.StreamError
	case Break:
		return outcome.Truncated
	case Silence:
		return outcome.Timeout
	default:
		return http.StatusOK
	}
}
