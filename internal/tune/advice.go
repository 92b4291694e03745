package tune

import (
	"strings"
	"time"

	"stampede/internal/result"
	"stampede/internal/scenario"
	"stampede/internal/tune/library"
)

// Decision is the conclusion of the advice.
type Decision string

// Only the first two say to run a policy in production.
const (
	Ship        Decision = "ship"        // it met the constraints, in simulation and over real HTTP
	Keep        Decision = "keep"        // the current policy meets them, and is as good as any
	Unconfirmed Decision = "unconfirmed" // it met them in simulation, and no real run was asked for
	Disputed    Decision = "disputed"    // real HTTP did not agree with the simulation
	NoRecovery  Decision = "no-recovery" // it met them, but the service was not seen to recover at this load
	Unmet       Decision = "unmet"       // no policy met them
)

// Advice is what tune found. Its figures are simulated, except for those in Confirmation.
type Advice struct {
	Decision Decision `json:"decision"`
	// Policy is the best that meets the constraints, or nil if none does.
	Policy  *string `json:"policy"`
	Keep    bool    `json:"keep"` // Policy is the current one
	Finding string  `json:"finding"`
	// SafeRate is the current policy's safe load.
	SafeRate *float64 `json:"safe_rate"`

	// Library is the one whose settings were searched, or nil.
	Library *string `json:"library"`
	// Version says which release of it is modelled.
	Version string `json:"library_version,omitempty"`
	// Settings are the code that gives the library Policy. They are nil if Policy is one that the user gave.
	Settings *Settings `json:"settings"`
	// Libraries can be given Policy's waits and limits. It is nil if there is a Library, or Policy never retries.
	Libraries []string `json:"libraries"`

	Current *Trial `json:"current"`
	// Chosen is Policy's trial, or that of the policy that came closest.
	Chosen *Trial `json:"chosen"`
	// Second is a policy that the library cannot be given, if one is clearly better.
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

	healthyTime time.Duration // how long an attempt takes when all is well
	recovers    bool          // the service recovers under Chosen
}

// Settings are a policy as a library's code.
type Settings struct {
	Language string `json:"language"`
	Code     string `json:"code"`
	// Tested says that code of this form is tested in the real library.
	Tested bool `json:"tested"`
	// LeftToCaller is what the figures assume that the user's own code does.
	LeftToCaller []string `json:"left_to_caller"`
}

// describeChoice says what was chosen, as a policy and as a library's settings.
func (a *Advice) describeChoice(l *library.Library) {
	if l != library.None {
		a.Library = &l.Name
		a.Version = a.Chosen.policy.Preset.Library
	}
	if !a.Chosen.Meets {
		return
	}
	a.Policy = &a.Chosen.Policy
	a.Keep = a.Chosen == a.Current
	config := a.Chosen.config
	switch {
	case l == library.None && a.Chosen.policy.Preset == nil:
		a.Libraries = library.ThatWaitLike(a.Chosen.policy)
	case l.HasCode() && config != nil:
		a.Settings = &Settings{
			Language:     l.Language,
			Code:         config.Code(),
			Tested:       l.CodeIsTested(),
			LeftToCaller: config.LeftToCaller(),
		}
	}
}

// conclude reaches the decision, and words it.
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
	a.Finding = strings.Join(a.sentences(), " ")
	a.Warnings = a.warnings(s)
}

// currentAndChosen returns one trial if they are the same.
func (a *Advice) currentAndChosen() []*Trial {
	if a.Chosen == a.Current {
		return []*Trial{a.Current}
	}
	return []*Trial{a.Current, a.Chosen}
}
