package fault

import (
	"time"

	"stampede/internal/spec"
)

// Drip sends the answer's head at once and its body a little at a time, which
// defeats a timeout that only watches for silence.
type Drip struct {
	Gap   time.Duration
	Bytes int
}

func readDrip(s *spec.Spec) func() behavior {
	return stateless(&Drip{
		Gap:   spec.Get(s, "gap", 200*time.Millisecond, spec.PositiveDuration),
		Bytes: spec.Get(s, "bytes", 1, spec.Int(1, 1<<30)),
	})
}

func (f *Drip) meet(m *Model, r *Request) {
	r.Answer.Delivery, r.Answer.Drip = Dripped, f
	m.pass(r)
}
