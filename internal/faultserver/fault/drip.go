package fault

import (
	"time"

	"stampede/internal/spec"
)

// drip sends the answer's head at once and its body a little at a time, which
// defeats a timeout that only watches for silence.
type drip struct {
	gap   time.Duration
	bytes int
}

func readDrip(s *spec.Spec) func() behavior {
	return stateless(drip{
		gap:   spec.Get(s, "gap", 200*time.Millisecond, spec.PositiveDuration),
		bytes: spec.Get(s, "bytes", 1, spec.Int(1, 1<<30)),
	})
}

func (f drip) meet(m *Model, r *Request) {
	r.Answer.Delivery, r.Answer.DripGap, r.Answer.DripBytes = Dripped, f.gap, f.bytes
	m.pass(r)
}
