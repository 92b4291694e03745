package tune

import (
	"net/http"
	"slices"
	"time"

	"stampede/internal/fault"
	"stampede/internal/request"
	"stampede/internal/request/template"
	"stampede/internal/retry"
	"stampede/internal/scenario"
	"stampede/internal/schedule"
	"stampede/internal/transport"
)

// Each function in this file returns a changed copy of a scenario.

// withDuration makes the load go on for d. A ramp can be cut short, but is never stretched.
func withDuration(s *scenario.Scenario, d time.Duration) *scenario.Scenario {
	variant := *s
	load := &variant.Load
	load.Duration = d
	steadyRate := load.Steady() && !load.Closed()
	oneFlatStage := len(load.Stages) == 1 && load.Stages[0].From == load.Stages[0].To
	if steadyRate || oneFlatStage {
		load.Stages = steadyStages(load.PeakRate(), d)
	}
	return &variant
}

// withLevel makes the load a steady rate, or if it is a closed loop, gives it so many clients.
func withLevel(s *scenario.Scenario, level float64) *scenario.Scenario {
	variant := *s
	if !s.Load.Closed() {
		variant.Load.Stages = steadyStages(level, s.Load.Duration)
		return &variant
	}
	variant.Load.Loops = int(level)
	if !s.ClientsGiven || s.Clients > variant.Load.Loops {
		variant.Clients = variant.Load.Loops
	}
	return &variant
}

func steadyStages(rate float64, length time.Duration) []schedule.Stage {
	return []schedule.Stage{{From: rate, To: rate, Length: length}}
}

// withHerds makes the load a repeating herd of so many calls, from the same clients.
func withHerds(s *scenario.Scenario, calls int, every time.Duration) *scenario.Scenario {
	variant := *s
	variant.Load.Stages = nil
	variant.Load.Poisson = false
	variant.Load.Herd = calls
	variant.Load.HerdEvery = every
	variant.Load.HerdSpread = scenario.UsualSpread(variant.Load)
	return &variant
}

// withWindows changes when each fault acts. It does not update the faults' text, so the result must not be shown to users.
func withWindows(s *scenario.Scenario, change func(*fault.Window)) *scenario.Scenario {
	variant := *s
	variant.Faults = slices.Clone(s.Faults)
	for i := range variant.Faults {
		change(&variant.Faults[i].Window)
	}
	return &variant
}

// asProbe makes a real run at an even rate, with no retries and no faults.
func asProbe(s *scenario.Scenario, rate float64, d time.Duration) *scenario.Scenario {
	variant := *s
	variant.Load = schedule.Load{Stages: steadyStages(rate, d), Duration: d}
	variant.MaxInFlight = 0
	variant.Policies = []retry.Policy{retry.None.Policy(retry.Options{})}
	variant.Faults = nil
	variant.Thresholds = nil
	variant.RoundTrip = 0
	return &variant
}

// onBundledServer turns a simulated scenario into a real run against the bundled server.
func onBundledServer(s *scenario.Scenario) (*scenario.Scenario, error) {
	variant := *s
	if s.RoundTrip > scenario.LoopbackRoundTrip {
		network := fault.NewDelay(s.RoundTrip-scenario.LoopbackRoundTrip, fault.Always)
		variant.Faults = append([]fault.Spec{network}, s.Faults...)
	}
	variant.RoundTrip = 0
	variant.Load.HerdSpread = 0
	if s.Bundled {
		return &variant, nil
	}

	// All that matters to the bundled server is whether a request is a write with no
	// idempotency key. One request stands for them all, and is such a write if most are.
	writes, method := s.Requests.Count(func(r *request.Request) bool { return !r.Idempotent() && !r.Keyed() })
	if 2*writes <= s.Requests.Len() {
		method = http.MethodGet
	}
	requests, err := request.Compile([]request.Request{{
		Method: method,
		URL:    scenario.BundledURL,
	}}, "", "", new(template.Compiler))
	if err != nil {
		return nil, err
	}
	variant.Requests = requests
	variant.Bundled = true
	variant.Transport = transport.Options{}
	return &variant, nil
}
