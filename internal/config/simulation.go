package config

import (
	"time"

	"stampede/internal/human"
	"stampede/internal/request"
	"stampede/internal/scenario"
	"stampede/internal/spec"
)

// maxSimulated is about an hour's work.
const maxSimulated = 1e10

func (s *Config) readSimulation(r *reader, mode Mode) {
	if !get(r, "simulate", false, spec.Bool) && mode != Tune {
		r.refuseIfGiven("rtt", "this is for --simulate; for a real run, add --fault delay:time=...")
		r.refuseIfGiven("spread", "this is for --simulate")
		return
	}
	load := &s.Load
	s.RoundTrip = max(time.Microsecond, get(r, "rtt", scenario.LoopbackRoundTrip, spec.PositiveDuration))
	load.HerdSpread = get(r, "spread", scenario.UsualSpread(*load), spec.Duration)
	for _, name := range []string{"shard", "kubernetes", "start-at"} {
		r.refuseIfGiven(name, "a simulation runs here, and at once; leave this or --simulate out")
	}
	r.refuseIfGiven("metrics", "these would pass for real; leave this or --simulate out")
	switch calls, _ := load.Expected(); {
	case s.Once:
		r.refuse("once", "a simulation has no real answer to show; leave this or --simulate out")
	case len(s.Faults) == 0 && mode != Tune:
		r.refuse("simulate", "nothing is sent to the URL, so say how the server behaves, as with --fault capacity:workers=50,service=50ms")
	case r.has("spread") && load.Herd == 0:
		r.refuse("spread", "there is no herd to spread; add --herd 1000")
	case load.HerdEvery > 0 && load.HerdSpread > load.HerdEvery:
		r.refuse("spread", "that is longer than --herd-every")
	case calls > maxSimulated:
		r.refuse("simulate", "that is more than the limit of %s calls", human.Count(int64(maxSimulated)))
	}
	if !s.Bundled && mode != Tune {
		s.Notes = append(s.Notes, "nothing is sent; the faults stand for the whole server")
	}
	if n, _ := s.Requests.Count(func(q *request.Request) bool { return q.Checks.NeedsAnswer() }); n > 0 {
		s.Notes = append(s.Notes, "checks of headers and bodies are taken to hold")
	}
}
