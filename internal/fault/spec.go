// Package fault models a server that goes wrong. It is pure: a driver tells it
// what happened and when, and it says what to answer.
package fault

import (
	"fmt"
	"slices"
	"strings"

	"stampede/internal/spec"
)

// behavior is what one fault does to a request that it meets. Now or on a
// timer, it must hand the request to Model.pass, Model.answer or Model.discard.
type behavior interface {
	meet(m *Model, r *Request)
}

// Kind is one sort of fault.
type Kind struct {
	Example string
	Summary string
	// read takes the fault's keys, and returns a maker of fresh instances.
	read func(*spec.Spec) func() behavior
}

// Kinds lists every fault, in the order that users see them.
var Kinds = []Kind{
	{"status:code=500", "answers with that status; retry-after=2s adds the header", readStatus},
	{"delay:time=50ms", "answers late; sd= or p99= makes it a distribution", readDelay},
	{"limit:rate=100", "429 above the rate; also burst=, window=1s, concurrent=20", readLimit},
	{"capacity:workers=50,service=50ms,queue=50", "503 when the queue is full; also abandoned=drop", readCapacity},
	{"stall", "serves nothing, then lets all that it held proceed", readStall},
	{"reset", "resets the connection", readReset},
	{"hang", "never answers", readHang},
	{"truncate", "cuts the answer short", readTruncate},
	{"drip:gap=200ms,bytes=1", "sends the body a little at a time", readDrip},
	{"lose-reply", "does the work, then closes without answering", readLoseReply},
	{"stream:events=20,gap=50ms", "answers with server-sent events; end=error, break or silence", readStream},
	{"contention:leg=10ms,sd=2ms", "one row under optimistic locking: 409 on conflict", readContention},
}

// Names lists the words that faults start with, in the order of Kinds.
func Names() []string {
	names := make([]string, len(Kinds))
	for i, kind := range Kinds {
		names[i], _, _ = strings.Cut(kind.Example, ":")
	}
	return names
}

// Spec is a fault as the user described it. It has no state.
type Spec struct {
	Name string
	Window
	text string
	make func() behavior
}

// Shared reports whether what the fault does to one request depends on the
// others, so that one server must meet them all.
func (s Spec) Shared() bool {
	return slices.Contains([]string{"limit", "capacity", "contention"}, s.Name)
}

// Hints reports whether the fault can send Retry-After.
func (s Spec) Hints() bool { return s.Name == "limit" || strings.Contains(s.text, "retry-after=") }

// String returns the fault in a form that Parse reads.
func (s Spec) String() string { return s.text }

// Parse reads name:key=value,key=value.
func Parse(text string) (Spec, error) {
	s, err := spec.Parse(text)
	if err != nil {
		return Spec{}, err
	}
	names := Names()
	at := slices.Index(names, s.Name)
	if at < 0 {
		return Spec{}, spec.Unknown("fault", s.Name, names)
	}
	fault := Spec{Name: s.Name, make: Kinds[at].read(s), Window: readWindow(s)}
	fault.text = spec.Join(s.Name, s.Given())
	return fault, s.Err()
}

// ParseAll reads several faults. An error starts with the one that is wrong.
func ParseAll(texts []string) ([]Spec, error) {
	faults := make([]Spec, len(texts))
	for i, text := range texts {
		var err error
		if faults[i], err = Parse(text); err != nil {
			return nil, fmt.Errorf("%s: %w", text, err)
		}
	}
	return faults, nil
}

// stateless is the maker of a behavior that every instance can share.
func stateless(b behavior) func() behavior { return func() behavior { return b } }
