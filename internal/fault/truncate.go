package fault

import "stampede/internal/spec"

// truncate lets the work be done, then closes the connection partway through the answer.
type truncate struct{}

func readTruncate(*spec.Spec) func() behavior { return stateless(truncate{}) }

func (truncate) meet(m *Model, r *Request) {
	r.Answer.Delivery = Truncated
	m.pass(r)
}
