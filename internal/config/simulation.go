package config

import (
	"time"

	"stampede/internal/human"
	"stampede/internal/request"
	"stampede/internal/scenario"
	"stampede/internal/spec"
)

// maxSimulatedCalls takes about an hour to simulate.
const maxSimulatedCalls = 1e10

func (c *Config) readSimulation(r *reader, mode Mode) {
	if !get(r, "simulate", false, spec.Bool) && mode != Tune {
		r.refuseIfGiven("rtt", "this applies only with --simulate; to slow a real run down, add --fault delay:time=20ms")
		r.refuseIfGiven("spread", "this applies only with --simulate")
		return
	}
	c.RoundTrip = max(time.Microsecond, get(r, "rtt", scenario.LoopbackRoundTrip, spec.PositiveDuration))
	c.Load.HerdSpread = get(r, "spread", scenario.UsualSpread(c.Load), spec.Duration)
	c.checkSimulation(r, mode)

	if !c.Bundled && mode != Tune {
		c.note("nothing is sent to the URL; the faults alone decide how the simulated server responds")
	}
	checksContent := func(req *request.Request) bool { return req.Checks.NeedsHeaderOrBody() }
	if n, _ := c.Requests.Count(checksContent); n > 0 {
		c.note("a simulated response has no real headers or body, so checks of those are assumed to pass")
	}
}

// checkSimulation refuses settings that make no sense in virtual time.
func (c *Config) checkSimulation(r *reader, mode Mode) {
	const advice = "; leave out this or --simulate"
	for _, name := range []string{"shard", "kubernetes", "start-at"} {
		r.refuseIfGiven(name, "a simulation runs in one process and starts at once"+advice)
	}
	r.refuseIfGiven("metrics", "a dashboard would show the simulated figures as if they were real"+advice)

	load := c.Load
	calls, _ := load.Expected()
	switch {
	case c.Once:
		r.refuse("once", "a simulation has no real response to show"+advice)
	case len(c.Faults) == 0 && mode != Tune:
		r.refuse("simulate", "a simulation sends nothing to the URL, so it needs faults that say how the server behaves; "+
			"add one, such as --fault capacity:workers=50,service=50ms")
	case r.has("spread") && load.Herd == 0:
		r.refuse("spread", "there is no herd to spread; add --herd 1000")
	case load.HerdEvery > 0 && load.HerdSpread > load.HerdEvery:
		r.refuse("spread", "this is longer than --herd-every, so the herds would overlap; use a shorter time")
	case calls > maxSimulatedCalls:
		r.refuse("simulate", "the load has more than the %s calls that can be simulated; lower the rate or the duration",
			human.Count(int64(maxSimulatedCalls)))
	}
}
