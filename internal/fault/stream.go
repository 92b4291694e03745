package fault

import (
	"time"

	"stampede/internal/spec"
)

var streamKind = Kind{
	Name:    "stream",
	Example: "stream:events=20,gap=50ms",
	Summary: "responds with server-sent events; end= can be error, break or silence",
	read:    readStream,
}

// Stream is a response of server-sent events, as an LLM gateway sends.
type Stream struct {
	Events int
	Gap    time.Duration
	End    StreamEnd
}

// StreamEnd is what follows a stream's events.
type StreamEnd string

// The ways in which a stream can end.
const (
	Done       StreamEnd = "done"
	ErrorEvent StreamEnd = "error"
	Break      StreamEnd = "break"
	Silence    StreamEnd = "silence"
)

func readStream(s *spec.Spec) newBehavior {
	return stateless(&Stream{
		Events: spec.Get(s, "events", 20, spec.Int(0, 10_000_000)),
		Gap:    spec.Get(s, "gap", 50*time.Millisecond, spec.Duration),
		End:    spec.Get(s, "end", Done, spec.OneOf(Done, ErrorEvent, Break, Silence)),
	})
}

func (f *Stream) handle(m *Model, r *Request) {
	if r.Response.Stream == nil { // with several stream faults, the first one applies
		r.Response.Stream = f
	}
	m.pass(r)
}
