// Package tune searches, in virtual time, for the retry policy to ship, and for
// the highest load from which the service recovers after an outage.
package tune

import (
	"context"
	"errors"
	"fmt"
	"time"

	"stampede/internal/engine"
	"stampede/internal/human"
	"stampede/internal/scenario"
	"stampede/internal/tune/library"
)

// Options control a run of tune.
type Options struct {
	Host    engine.Host
	Library *library.Library // whose settings to search
	Seeds   int              // a policy must meet the constraints on so many
	Confirm bool             // check the advice over real HTTP
	Ceiling float64          // the most calls a second to send to a real target
	Step    func(string)     // is told as each step of the work begins
}

// ProbeError says that a real target could not be measured, so there is nothing to simulate.
type ProbeError struct{ error }

var errTooLarge = errors.New("one simulated run of this load takes more than " + human.Count(maxAttempts) +
	" attempts, which is too many to search; shorten it, or scale the load and the capacity down together")

// Run tunes a scenario that was built for config.Tune.
func Run(ctx context.Context, s *scenario.Scenario, o Options) (*Advice, error) {
	return runWithin(ctx, s, o, fullEffort)
}

func runWithin(ctx context.Context, s *scenario.Scenario, o Options, limits efforts) (*Advice, error) {
	advice := &Advice{
		Simulated:   true,
		Seed:        s.Seed,
		Seeds:       o.Seeds,
		Assumptions: []string{},
		Binding:     []Binding{},
	}
	if err := checkCanRetry(s, o.Library); err != nil {
		return nil, err
	}
	if !s.Bundled {
		target, err := probe(ctx, s, o, o.runOverHTTP)
		if err != nil {
			return nil, ProbeError{err}
		}
		s, advice.Assumptions = target.model(s, o.Ceiling)
	}
	s, err := forSimulation(s)
	if err != nil {
		return nil, err
	}
	advice.Scenario = s.Describe()
	advice.Scenario.Fingerprints = s.Fingerprints()

	o.Step("searching policies in virtual time")
	if err := advice.choose(ctx, s, o, limits); err != nil {
		return nil, err
	}
	advice.describeChoice(o.Library)

	o.Step("looking for the safe load")
	inParallel(advice.currentAndChosen(), func(t *Trial) { t.Safe = findSafeLoad(ctx, s, t.policy, o.Seeds) })
	advice.SafeRate = advice.Current.Safe.Level
	if o.Confirm && ctx.Err() == nil {
		advice.Confirmation = confirm(ctx, s, advice.currentAndChosen(), o, o.runOnBundledServer)
	}
	advice.conclude(s)
	return advice, context.Cause(ctx)
}

// defaultLoadAfterFaults is how long the load goes on once the faults are over, if the user gave it no length.
const defaultLoadAfterFaults = 20 * time.Second

// forSimulation returns a copy of s whose load outlasts the start of every fault.
func forSimulation(s *scenario.Scenario) (*scenario.Scenario, error) {
	if last := lastFaultChange(s); last > 0 && s.DefaultLength {
		s = withDuration(s, max(s.Load.Duration, last+defaultLoadAfterFaults))
	}
	if length, known := s.Load.Length(); known && s.Load.Timed() {
		for _, f := range s.Faults {
			if s.FaultZero()+f.At >= length {
				return nil, fmt.Errorf("the fault %s starts after the load has ended; lengthen --duration", f)
			}
		}
	}
	variant := *s
	variant.AbortIf = nil // those conditions protect only the real target
	return &variant, nil
}

// lastFaultChange returns the time by which every fault has begun, and has ended once if it ends.
func lastFaultChange(s *scenario.Scenario) time.Duration {
	var last time.Duration
	for _, f := range s.Faults {
		last = max(last, s.FaultZero()+f.At+f.For)
	}
	return last
}
