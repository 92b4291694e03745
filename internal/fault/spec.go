package fault

import (
	"fmt"
	"slices"

	"stampede/internal/spec"
)

// Spec describes a fault, and has no state. Make one with Parse, or with a function such as NewStatus.
type Spec struct {
	Name string
	Window

	newBehavior     newBehavior
	needsOneServer  bool
	sendsRetryAfter bool
	// text is saved in results and hashed in fingerprints, so its form must not change.
	text string
}

// newSpec takes all of the fault's keys as key=value pairs, for its text.
func (k Kind) newSpec(start newBehavior, w Window, pairs []string) Spec {
	return Spec{
		Name:            k.Name,
		Window:          w,
		newBehavior:     start,
		needsOneServer:  k.needsOneServer,
		sendsRetryAfter: k.sendsRetryAfter != nil && k.sendsRetryAfter(start()),
		text:            spec.Join(k.Name, pairs),
	}
}

// NeedsOneServer reports whether what the fault does to one request depends on other
// requests, so that one server must receive them all.
func (s Spec) NeedsOneServer() bool { return s.needsOneServer }

// SendsRetryAfter reports whether the fault can send that header.
func (s Spec) SendsRetryAfter() bool { return s.sendsRetryAfter }

// String returns the fault in the form that Parse reads.
func (s Spec) String() string { return s.text }

// Parse reads name:key=value,key=value.
func Parse(text string) (Spec, error) {
	s, err := spec.Parse(text)
	if err != nil {
		return Spec{}, err
	}
	at := slices.Index(Names(), s.Name)
	if at < 0 {
		return Spec{}, spec.Unknown("fault", s.Name, Names())
	}
	start := Kinds[at].read(s)
	window := readWindow(s)
	if err := s.Err(); err != nil {
		return Spec{}, err
	}
	return Kinds[at].newSpec(start, window, s.Given()), nil
}

// ParseAll reads several faults. An error starts with the one that is wrong.
func ParseAll(texts []string) ([]Spec, error) {
	faults := make([]Spec, len(texts))
	for i, text := range texts {
		fault, err := Parse(text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", text, err)
		}
		faults[i] = fault
	}
	return faults, nil
}
