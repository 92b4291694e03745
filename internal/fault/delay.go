package fault

import (
	"math"
	"time"

	"stampede/internal/spec"
)

// delay holds each request for a time: fixed, normal around time with sd, or
// log-normal with time as its median and the given p99.
type delay struct {
	time, sd time.Duration
	sigma    float64
}

// z99 is the 99th percentile of the standard normal distribution.
const z99 = 2.3263478740408408

func readDelay(s *spec.Spec) func() behavior {
	f := delay{time: spec.Get(s, "time", 50*time.Millisecond, spec.Duration), sd: spec.Get(s, "sd", 0, spec.Duration)}
	p99 := spec.Get(s, "p99", f.time, spec.Duration)
	switch {
	case !s.Has("p99"):
	case s.Has("sd"):
		s.Refuse("give sd or p99, not both")
	case f.time == 0 || p99 < f.time:
		s.Refuse("p99 must be at least time, which is the median and must be more than zero")
	default:
		f.sigma = math.Log(float64(p99)/float64(f.time)) / z99
	}
	return stateless(f)
}

func (f delay) meet(m *Model, r *Request) {
	z := m.current.random.NormFloat64()
	wait := float64(f.time)*math.Exp(f.sigma*z) + float64(f.sd)*z
	m.after(time.Duration(min(max(0, wait), float64(spec.MaxDuration))), r, (*Model).pass)
}
