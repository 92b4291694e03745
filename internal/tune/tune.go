// Package tune searches, in virtual time, for the retry policy to ship and for
// the load above which a storm outlives its cause.
package tune

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"stampede/internal/fault"
	"stampede/internal/human"
	"stampede/internal/result"
	"stampede/internal/scenario"
	"stampede/internal/tune/library"
)

// Options is how to go about it.
type Options struct {
	Library *library.Library // whose settings to search
	Seeds   int
	Confirm bool    // with real HTTP
	Ceiling float64 // the most calls a second that a real target may get
	Step    func(string)
}

// Decision is what the advice comes to.
type Decision string

// Only the first two say to run a policy in production.
const (
	Ship        Decision = "ship"        // it met the constraints, in simulation and over real HTTP
	Keep        Decision = "keep"        // the current policy meets them, and is as good as any
	Unconfirmed Decision = "unconfirmed" // it met them in simulation, and no real run was asked for
	Disputed    Decision = "disputed"    // real HTTP did not bear the simulation out
	NoRecovery  Decision = "no-recovery" // it met them, but the service was not seen to recover at this load
	Unmet       Decision = "unmet"       // no policy met them
)

// Advice is what tune found. Its figures are simulated, but for Confirmation.
type Advice struct {
	Decision Decision `json:"decision"`
	// Policy is the best that meets the constraints, or nil if none does.
	Policy  *string `json:"policy"`
	Keep    bool    `json:"keep"` // it is the current one
	Finding string  `json:"finding"`
	// SafeRate is the current policy's.
	SafeRate *float64 `json:"safe_rate"`

	// Library is the one whose settings were searched, or nil.
	Library *string `json:"library"`
	// Version says which release of it is modelled.
	Version string `json:"library_version,omitempty"`
	// Settings give it Policy. They are nil if it is one that the user gave.
	Settings *Settings `json:"settings"`
	// Libraries can be given Policy's waits and limits. It is nil if there is a Library, or no retry to set.
	Libraries []string `json:"libraries"`

	Current *Trial `json:"current"`
	// Chosen is Policy's trial, or that of the policy that came closest.
	Chosen *Trial `json:"chosen"`
	// Second is a policy beyond the library, if one is clearly better.
	Second   *Trial    `json:"second_choice"`
	Changes  []Change  `json:"changes"`
	Binding  []Binding `json:"binding"`
	Warnings []string  `json:"warnings"`

	Simulated   bool            `json:"simulated"`
	Seed        uint64          `json:"seed"`
	Seeds       int             `json:"seeds"`
	Scenario    result.Scenario `json:"scenario"`
	Assumptions []string        `json:"assumptions"`
	Cases       []Case          `json:"cases"`

	Confirmation *Confirmation `json:"confirmation"`
	Finalists    []*Trial      `json:"finalists"`
	Tried        []*Trial      `json:"tried"`

	healthy  time.Duration // how long an attempt takes when all is well
	recovers bool          // the service does, under Chosen
}

// Settings are a policy as a library's code.
type Settings struct {
	Language string `json:"language"`
	Code     string `json:"code"`
	// Run says that code of this form is tested in the real library.
	Run bool `json:"tested"`
	// LeftToCaller is what the figures assume of the user's own code.
	LeftToCaller []string `json:"left_to_caller"`
}

// NoAnswerError says that a real target gave nothing to build a model on.
type NoAnswerError struct{ error }

// afterFault is how long a load of no set length goes on once the faults are over.
const afterFault = 20 * time.Second

// Run tunes a scenario that was built for config.Tune.
func Run(ctx context.Context, s *scenario.Scenario, o Options) (*Advice, error) {
	advice := &Advice{
		Simulated: true, Seed: s.Seed, Seeds: o.Seeds,
		Assumptions: []string{}, Binding: []Binding{},
	}
	err := checkCanRetry(s, o.Library)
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
	if err := advice.choose(ctx, s, o); err != nil {
		return nil, err
	}
	advice.describeChoice(o.Library)

	o.Step("looking for the safe rate")
	findSafeRates(ctx, s, advice.Rivals(), o.Seeds)
	advice.SafeRate = advice.Current.Safe.Level
	if o.Confirm && ctx.Err() == nil {
		advice.Confirmation = confirm(ctx, s, advice.Rivals(), o, runReally)
	}
	advice.conclude(s)
	return advice, context.Cause(ctx)
}

// describeChoice says what was chosen, as a policy and as a library's settings.
func (a *Advice) describeChoice(l *library.Library) {
	if l != library.None {
		a.Library, a.Version = &l.Name, a.Chosen.policy.Preset.Library
	}
	if !a.Chosen.Meets {
		return
	}
	a.Policy, a.Keep = &a.Chosen.Policy, a.Chosen == a.Current
	switch config := a.Chosen.config; {
	case l == library.None && a.Chosen.policy.Preset == nil:
		a.Libraries = library.ThatWaitLike(a.Chosen.policy)
	case l != library.None && config.Library != nil: // and not a policy that the user gave
		a.Settings = &Settings{Language: l.Language, Code: config.Code(), Run: l.Run, LeftToCaller: config.LeftToCaller()}
	}
}

func (a *Advice) conclude(s *scenario.Scenario) {
	switch {
	case !a.Chosen.Meets:
		a.Decision = Unmet
	case !a.recovers:
		a.Decision = NoRecovery
	case a.Confirmation != nil && !a.Confirmation.Agrees:
		a.Decision = Disputed
	case a.Keep:
		a.Decision = Keep
	case a.Confirmation == nil:
		a.Decision = Unconfirmed
	default:
		a.Decision = Ship
	}
	a.Changes = changes(a.Current, a.Chosen)
	a.Finding, a.Warnings = strings.Join(a.Sentences(), " "), a.warnings(s)
}

// Rivals is the current policy, and the chosen one if that is another.
func (a *Advice) Rivals() []*Trial {
	if a.Chosen == a.Current {
		return []*Trial{a.Current}
	}
	return []*Trial{a.Current, a.Chosen}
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
