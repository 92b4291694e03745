package fault

import (
	"time"

	"stampede/internal/spec"
)

var dripKind = Kind{
	Name:    "drip",
	Example: "drip:gap=200ms,bytes=1",
	Summary: "sends the body a little at a time",
	read:    readDrip,
}

// Drip sends a response's headers at once and its body a little at a time, which
// defeats a timeout that only watches for silence.
type Drip struct {
	Gap   time.Duration
	Bytes int
}

func readDrip(s *spec.Spec) newBehavior {
	return stateless(&Drip{
		Gap:   spec.Get(s, "gap", 200*time.Millisecond, spec.PositiveDuration),
		Bytes: spec.Get(s, "bytes", 1, spec.Int(1, 1<<30)),
	})
}

func (f *Drip) handle(m *Model, r *Request) {
	r.Response.Delivery = Dripped
	r.Response.Drip = f
	m.pass(r)
}
