package fault

import "stampede/internal/spec"

// loseReply lets the work be done, then closes without answering. The client
// cannot tell that from a request that never arrived.
type loseReply struct{}

func readLoseReply(*spec.Spec) func() behavior { return stateless(loseReply{}) }

func (loseReply) meet(m *Model, r *Request) {
	r.Answer.Delivery = Lost
	m.pass(r)
}
