package fault

import (
	"time"

	"stampede/internal/spec"
)

// Stream is an answer of server-sent events, as an LLM gateway sends.
type Stream struct {
	Events int
	Gap    time.Duration
	End    StreamEnd
}

// StreamEnd is what follows a stream's events.
type StreamEnd string

// The ends.
const (
	Done       StreamEnd = "done"
	ErrorEvent StreamEnd = "error"
	Break      StreamEnd = "break"
	Silence    StreamEnd = "silence"
)

func readStream(s *spec.Spec) func() behavior {
	return stateless(&Stream{
		Events: spec.Get(s, "events", 20, spec.Int(0, 10_000_000)),
		Gap:    spec.Get(s, "gap", 50*time.Millisecond, spec.Duration),
		End:    spec.Get(s, "end", Done, spec.OneOf(Done, ErrorEvent, Break, Silence)),
	})
}

// The first stream that a request meets is the one that it gets.
func (f *Stream) meet(m *Model, r *Request) {
	if r.Answer.Stream == nil {
		r.Answer.Stream = f
	}
	m.pass(r)
}
