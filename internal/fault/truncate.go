package fault

import "stampede/internal/spec"

var truncateKind = Kind{
	Name:    "truncate",
	Example: "truncate",
	Summary: "cuts the response short",
	read:    readTruncate,
}

// truncate lets the work be done, then closes the connection partway through the response.
type truncate struct{}

func readTruncate(*spec.Spec) newBehavior { return stateless(truncate{}) }

func (truncate) handle(m *Model, r *Request) {
	r.Response.Delivery = Truncated
	m.pass(r)
}
