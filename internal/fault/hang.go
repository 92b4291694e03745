package fault

import "stampede/internal/spec"

// hang keeps a request until its client gives up, even after the fault ends.
type hang struct{}

func readHang(*spec.Spec) func() behavior { return stateless(hang{}) }

func (hang) meet(m *Model, r *Request) {
	if r.left {
		m.discard(r)
		return
	}
	r.onLeave = func() { m.discard(r) }
}
