package fault

import (
	"math"
	"time"

	"stampede/internal/spec"
)

var delayKind = Kind{
	Name:    "delay",
	Example: "delay:time=50ms",
	Summary: "responds late; sd= or p99= makes the delay vary",
	read:    readDelay,
}

// delay holds each request for a while. The delay is fixed, or normally
// distributed with sd, or log-normal with time as its median and a given p99.
type delay struct {
	time, sd time.Duration
	sigma    float64 // of the log-normal distribution
}

// z99 is the 99th percentile of the standard normal distribution.
const z99 = 2.3263478740408408

func readDelay(s *spec.Spec) newBehavior {
	f := delay{
		time: spec.Get(s, "time", 50*time.Millisecond, spec.Duration),
		sd:   spec.Get(s, "sd", 0, spec.Duration),
	}
	p99 := spec.Get(s, "p99", f.time, spec.Duration)
	switch {
	case !s.Has("p99"):
	case s.Has("sd"):
		s.Refuse("give sd or p99, not both")
	case f.time == 0 || p99 < f.time:
		s.Refuse("with p99, time is the median delay; make time more than zero, and p99 at least as long")
	default:
		f.sigma = math.Log(float64(p99)/float64(f.time)) / z99
	}
	return stateless(f)
}

// NewDelay returns a fault that holds each request for the same time.
func NewDelay(d time.Duration, w Window) Spec {
	return delayKind.newSpec(stateless(delay{time: d}), w, w.appendKeys("time="+spec.FormatDuration(d)))
}

func (f delay) handle(m *Model, r *Request) {
	z := m.current.random.NormFloat64()
	wait := float64(f.time)*math.Exp(f.sigma*z) + float64(f.sd)*z
	wait = min(max(0, wait), float64(spec.MaxDuration))
	m.after(time.Duration(wait), r, (*Model).pass)
}
