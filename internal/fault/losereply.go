package fault

import "stampede/internal/spec"

var loseReplyKind = Kind{
	Name:    "lose-reply",
	Example: "lose-reply",
	Summary: "does the work, then closes without responding",
	read:    readLoseReply,
}

// loseReply lets the work be done, then closes the connection without responding.
// The client cannot tell that from a request that never arrived.
type loseReply struct{}

func readLoseReply(*spec.Spec) newBehavior { return stateless(loseReply{}) }

func (loseReply) handle(m *Model, r *Request) {
	r.Response.Delivery = Lost
	m.pass(r)
}
