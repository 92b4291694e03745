package scenario

import (
	"net/http"
	"time"

	"stampede/internal/fault"
	"stampede/internal/request"
	"stampede/internal/request/template"
	"stampede/internal/retry"
	"stampede/internal/schedule"
	"stampede/internal/spec"
	"stampede/internal/transport"
)

// Each method here returns a changed copy, for tune.

// Lasting makes the load go on for d. A ramp is cut short, never drawn out.
func (s Scenario) Lasting(d time.Duration) *Scenario {
	if s.Load.Duration = d; s.Load.Steady() && !s.Load.Closed() {
		return s.AtLevel(s.Load.PeakRate())
	}
	if len(s.Load.Stages) == 1 && s.Load.Stages[0].From == s.Load.Stages[0].To {
		s.Load.Stages = []schedule.Stage{{From: s.Load.PeakRate(), To: s.Load.PeakRate(), Length: d}}
	}
	return &s
}

// AtLevel makes the load a steady rate, or a closed loop of so many clients.
func (s Scenario) AtLevel(level float64) *Scenario {
	if !s.Load.Closed() {
		s.Load.Stages = []schedule.Stage{{From: level, To: level, Length: s.Load.Duration}}
		return &s
	}
	if s.Load.Loops = int(level); !s.OwnClients || s.Clients > s.Load.Loops {
		s.Clients = s.Load.Loops
	}
	return &s
}

// InHerds makes the load a herd of so many calls, again and again, from the same clients.
func (s Scenario) InHerds(calls int, every time.Duration) *Scenario {
	s.Load.Stages, s.Load.Poisson = nil, false
	s.Load.Herd, s.Load.HerdEvery = calls, every
	s.Load.HerdSpread = UsualSpread(s.Load)
	return &s
}

// Probing is a real run of first tries at an even rate, with no faults.
func (s Scenario) Probing(rate float64, d time.Duration) *Scenario {
	none, _ := retry.ParsePolicy("none")
	s.Load, s.InFlight = schedule.Load{Stages: []schedule.Stage{{From: rate, To: rate, Length: d}}, Duration: d}, 0
	s.Policies, s.Faults, s.Thresholds, s.RoundTrip = []retry.Policy{none}, nil, nil, 0
	return &s
}

// OnBundled is a simulated scenario as a real run against the bundled server.
func (s Scenario) OnBundled() (*Scenario, error) {
	if s.RoundTrip > LoopbackRoundTrip {
		network, _ := fault.Parse("delay:time=" + spec.FormatDuration(s.RoundTrip-LoopbackRoundTrip))
		s.Faults = append([]fault.Spec{network}, s.Faults...)
	}
	s.RoundTrip, s.Load.HerdSpread = 0, 0
	if s.Bundled {
		return &s, nil
	}
	// All that the bundled server can tell of a request is whether it is a bare write.
	writes, method := s.Requests.Count(func(r *request.Request) bool { return !r.Idempotent() && !r.Keyed() })
	if 2*writes <= s.Requests.Len() {
		method = http.MethodGet
	}
	var err error
	s.Requests, err = request.Compile([]request.Request{{Method: method, URL: BundledURL}}, "", "", new(template.Compiler))
	s.Bundled, s.Transport = true, transport.Options{}
	return &s, err
}
