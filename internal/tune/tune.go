// Package tune searches, in virtual time, for the retry policy to ship and for
// the load above which a storm outlives its cause.
package tune

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"stampede/internal/faultserver/fault"
	"stampede/internal/human"
	"stampede/internal/result"
	"stampede/internal/scenario"
)

// Options is how to go about it.
type Options struct {
	Seeds   int
	Confirm bool    // with real HTTP
	Ceiling float64 // the most calls a second that a real target may get
	Step    func(string)
}

// Advice is what tune found. Its figures are simulated, but for Confirmation.
type Advice struct {
	// Policy is the one to ship, or nil if none meets the constraints.
	Policy  *string `json:"policy"`
	Keep    bool    `json:"keep"` // it is the current one
	Finding string  `json:"finding"`
	// SafeRate is the current policy's.
	SafeRate *float64 `json:"safe_rate"`

	Current *Trial `json:"current"`
	// Chosen is Policy's trial, or that of the policy that came closest.
	Chosen   *Trial    `json:"chosen"`
	Binding  []Binding `json:"binding"`
	Warnings []string  `json:"warnings"`

	Simulated   bool            `json:"simulated"`
	Seed        uint64          `json:"seed"`
	Seeds       int             `json:"seeds"`
	Scenario    result.Scenario `json:"scenario"`
	Assumptions []string        `json:"assumptions"`

	Confirmation *Confirmation `json:"confirmation"`
	Libraries    []Library     `json:"libraries"`
	Tried        []*Trial      `json:"tried"`
}

// NoAnswerError says that a real target gave nothing to build a model on.
type NoAnswerError struct{ error }

// afterFault is how long a load of no set length goes on once the faults are over.
const afterFault = 20 * time.Second

// Run tunes a scenario that was built for scenario.Tune.
func Run(ctx context.Context, s *scenario.Scenario, o Options) (*Advice, error) {
	advice := &Advice{Simulated: true, Seed: s.Seed, Seeds: o.Seeds, Assumptions: []string{}, Binding: []Binding{}, Libraries: []Library{}}
	search, err := newSearch(s, o.Seeds)
	if err != nil {
		return nil, err
	}
	if !s.Bundled {
		if s, advice.Assumptions, err = model(ctx, s, o); err != nil {
			return nil, err
		}
	}
	if last := lastChange(s); last > 0 && s.OpenEnded {
		s = s.Lasting(max(s.Load.Duration, last+afterFault))
	}
	if length, known := s.Load.Length(); known && s.Load.Timed() {
		if at := slices.IndexFunc(s.Faults, func(f fault.Spec) bool { return s.FaultZero()+f.At >= length }); at >= 0 {
			return nil, fmt.Errorf("the fault %s starts after the load has ended; lengthen --duration", s.Faults[at])
		}
	}
	s.AbortIf = nil // which is for the real target alone
	advice.Scenario = s.Describe()
	advice.Scenario.Fingerprints = s.Fingerprints()

	o.Step("searching policies in virtual time")
	if err := search.run(ctx, s); err != nil {
		return nil, err
	}
	advice.Current, advice.Chosen, advice.Tried = search.current, search.choice(), search.tried
	if advice.Chosen.Meets {
		advice.Policy, advice.Keep = &advice.Chosen.Policy, advice.Chosen == advice.Current
		advice.Libraries = libraries(advice.Chosen, search.hinted)
	} else {
		advice.Binding = search.binding(advice.Chosen)
	}

	o.Step("looking for the safe rate")
	findSafeRates(ctx, s, advice.Rivals(), o.Seeds)
	advice.SafeRate = advice.Current.Safe.Level
	if o.Confirm && ctx.Err() == nil {
		advice.Confirmation = confirm(ctx, s, advice.Rivals(), o)
	}
	advice.Finding, advice.Warnings = advice.finding(), advice.warnings(s)
	return advice, context.Cause(ctx)
}

// Rivals is the current policy, and the chosen one if that is another.
func (a *Advice) Rivals() []*Trial {
	if a.Chosen == a.Current {
		return []*Trial{a.Current}
	}
	return []*Trial{a.Current, a.Chosen}
}

// outageEnd is when every fault that ends has ended once, by the run's clock.
func outageEnd(s *scenario.Scenario) (end time.Duration, ends bool) {
	for _, f := range s.Faults {
		if f.For > 0 {
			end, ends = max(end, s.FaultZero()+f.At+f.For), true
		}
	}
	return end, ends
}

// lastChange is when every fault has begun, and ended once if it ends.
func lastChange(s *scenario.Scenario) (last time.Duration) {
	for _, f := range s.Faults {
		last = max(last, s.FaultZero()+f.At+f.For)
	}
	return last
}

var errTooLarge = errors.New("one simulated run of this load takes more than " + human.Count(maxAttempts) +
	" attempts, which is too many to search; shorten it, or scale the load and the capacity down together")
