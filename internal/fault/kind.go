// Package fault models a server that goes wrong. It is pure: a driver tells it
// what happened and when, and it says how to respond.
package fault

import "stampede/internal/spec"

// Kinds lists every fault, in the order that users see them. Parsing, help and
// shell completion all follow this table. Each Kind is declared in a file of its own.
var Kinds = []Kind{
	statusKind,
	delayKind,
	limitKind,
	capacityKind,
	stallKind,
	resetKind,
	hangKind,
	truncateKind,
	dripKind,
	loseReplyKind,
	streamKind,
	contentionKind,
}

// Kind is one sort of fault.
type Kind struct {
	Name    string
	Example string // the name and its main keys, for help
	Summary string

	// read takes the fault's own keys from what the user typed. It need not read those of the Window.
	read func(*spec.Spec) newBehavior
	// needsOneServer says that what the fault does to one request depends on other requests,
	// so that it cannot be split over shards.
	needsOneServer bool
	// sendsRetryAfter reports whether a behavior of this kind can send that header. It is nil if none can.
	sendsRetryAfter func(behavior) bool
}

// behavior is what one fault does to each request that reaches it. Either at once or
// on a timer, it must hand the request to Model.pass, Model.respond or Model.discard.
type behavior interface {
	handle(m *Model, r *Request)
}

// newBehavior returns a behavior in its starting state. Every server that is given the fault calls it.
type newBehavior func() behavior

// stateless is the newBehavior of a behavior that servers can share, because it remembers nothing.
func stateless(b behavior) newBehavior { return func() behavior { return b } }

// Names lists the name of each of the Kinds.
func Names() []string {
	names := make([]string, len(Kinds))
	for i, kind := range Kinds {
		names[i] = kind.Name
	}
	return names
}
