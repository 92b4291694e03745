package fault

import (
	"math"
	"net/http"
	"time"

	"stampede/internal/spec"
)

var contentionKind = Kind{
	Name:           "contention",
	Example:        "contention:leg=10ms,sd=2ms",
	Summary:        "responds 409 when updates to one row overlap, as optimistic locking does",
	read:           readContention,
	needsOneServer: true,
}

// contention is one row under optimistic locking. A request stands for a read and
// then a write, which is four trips over the network, or legs. The version is read
// after the first and checked after the third, and the response arrives after the fourth.
type contention struct {
	leg, sd time.Duration
	version int64
}

func readContention(s *spec.Spec) newBehavior {
	leg := spec.Get(s, "leg", 10*time.Millisecond, spec.Duration)
	sd := spec.Get(s, "sd", leg/5, spec.Duration)
	return func() behavior { return &contention{leg: leg, sd: sd} }
}

func (f *contention) handle(m *Model, r *Request) {
	var legs [4]time.Duration
	for i := range legs {
		legs[i] = time.Duration(math.Abs(float64(f.leg) + float64(f.sd)*m.current.random.NormFloat64()))
	}
	m.after(legs[0], r, func(m *Model, r *Request) {
		versionRead := f.version
		m.after(legs[1]+legs[2], r, func(m *Model, r *Request) {
			if f.version != versionRead {
				m.after(legs[3], r, func(m *Model, r *Request) { m.respond(r, http.StatusConflict) })
				return
			}
			f.version++
			m.after(legs[3], r, (*Model).pass)
		})
	})
}
