package fault

import "stampede/internal/spec"

var hangKind = Kind{
	Name:    "hang",
	Example: "hang",
	Summary: "never responds",
	read:    readHang,
}

// hang keeps a request until its client gives up, even after the fault ends.
type hang struct{}

func readHang(*spec.Spec) newBehavior { return stateless(hang{}) }

func (hang) handle(m *Model, r *Request) {
	if r.left {
		m.discard(r)
		return
	}
	r.onLeave = func() { m.discard(r) }
}
