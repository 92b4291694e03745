package sim

import (
	"hash/maphash"
	"time"

	"stampede/internal/draw"
	"stampede/internal/fault"
	"stampede/internal/message"
)

// server is a fault model, and its clock.
//
// That clock runs half a round trip behind the clients'. A request then arrives,
// and a client is seen to leave, the moment that it happens, and only responses
// take time: a whole round trip.
type server struct {
	*fault.Model
	zero time.Duration // the clients' clock at its first request; zero until then
}

func newServer(seed uint64, faults []fault.Spec) server {
	model := fault.NewModel(seed, faults)
	// A real run starts anywhere in a quota's window.
	model.Epoch = Epoch.Add(time.Duration(draw.Uniform(seed, draw.Phase, 0, 0) * float64(24*time.Hour)))
	return server{Model: model}
}

// clock converts a reading of the clients' clock to the server's.
func (s *server) clock(now time.Duration) time.Duration { return now - s.zero }

func (s *server) wallTime(now time.Duration) time.Time { return s.Epoch.Add(s.clock(now)) }

// arrive hands an attempt to the server.
func (s *Simulation) arrive(f *flight) {
	if s.server.zero == 0 {
		s.server.zero = s.now
	}
	s.identify(f)
	s.server.Arrive(s.server.clock(s.now), &f.Request)
}

// identify tells the server which call an attempt belongs to, as a real server would work that out.
func (s *Simulation) identify(f *flight) {
	draft := &s.draft
	s.Source.Pick(f.call.Number, draft)
	f.SetMethod(draft.Method)
	if !draft.OwnIdentity {
		// stampede's headers are unique to the call, so its number can stand for them, and nothing need be rendered.
		f.Call = uint64(f.call.Number)<<1 | 1
		f.Named = true
		f.Keyed = draft.Keyed
		f.Recall = &f.call.Scratch
		return
	}
	s.Source.Render(f.call.Number, Epoch.Add(f.call.Due), draft)
	named := f.IdentifyByHeader(func(name string) string {
		value, _ := message.HeaderValue(draft.Header, name)
		return string(value)
	})
	if !named {
		f.IdentifyByContent("", draft.Method, string(draft.Target), maphash.Bytes(fault.HashSeed, draft.Body))
	}
}

// retryAfterHeader is the latest Retry-After as a header line. Most repeat the
// one before, and writing a date costs as much as the rest of an attempt.
type retryAfterHeader struct {
	line []byte
	wait time.Duration
	date *time.Time
}

// of returns the header line of a response that has a Retry-After.
func (h *retryAfterHeader) of(response *fault.Response) []byte {
	same := h.line != nil && h.date == response.RetryAt && (h.date != nil || h.wait == response.RetryAfter)
	if !same {
		h.line = response.AppendRetryAfter(append(h.line[:0], "Retry-After: "...))
		h.wait = response.RetryAfter
		h.date = response.RetryAt
	}
	return h.line
}
