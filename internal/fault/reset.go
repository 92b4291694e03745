package fault

import (
	"net/http"

	"stampede/internal/spec"
)

var resetKind = Kind{
	Name:    "reset",
	Example: "reset",
	Summary: "resets the connection",
	read:    readReset,
}

// reset breaks the connection before any work is done, as a crashed process does.
type reset struct{}

func readReset(*spec.Spec) newBehavior { return stateless(reset{}) }

func (reset) handle(m *Model, r *Request) {
	r.Response.Delivery = Reset
	// The status is never sent. It only has to differ from zero, which means "served".
	m.respond(r, http.StatusServiceUnavailable)
}
