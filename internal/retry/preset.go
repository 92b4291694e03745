package retry

import (
	"cmp"
	"slices"

	"stampede/internal/backoff"
)

// Preset is all that stampede knows about a client library: what it does by
// default, and what its users can change.
type Preset struct {
	Name    string
	Library string // the library's name, and the version that the preset matches
	// Checked says that the conformance tests run the real library, to check both
	// the preset and the code that tune prints. Other presets follow its source or its documentation.
	Checked bool
	Notes   string // what may surprise the library's users
	// Capabilities are what tune may change. If they are zero, it changes only the number of retries and the timeout.
	Capabilities Capabilities
	// VariantOf names the main preset of the same library, if this is not it. That one holds the Capabilities.
	VariantOf string

	curve    backoff.Curve
	defaults Policy
	bodies   bodyHandling
}

// Capabilities say what a library lets its users set.
type Capabilities struct {
	// Language is that of the code that tune prints, from the file named after the
	// preset in internal/tune/library/code. It is empty if there is no such file.
	Language string

	// Strategies are the waits that the library can be given. Nil means only OwnFormula.
	Strategies []*Kind
	// Adjusts says which times in the library's own formula can be set.
	Adjusts      CurveTimes
	WholeSeconds bool // a fixed delay must be a whole number of seconds

	MaxRetries   int // zero if it takes any number
	NoRetryCount bool
	NoTimeout    bool
	HasDeadline  bool

	SetsTriggers bool // it can be told what to retry
	// NeedsStatuses says that its default statuses leave out common failures, or
	// include hopeless ones, so tune gives it a list even if the user gave none.
	NeedsStatuses       bool
	AlwaysRetriesErrors bool // it cannot be told to leave out timeouts and broken connections
	AddsRetryAfter      bool // the code adds Retry-After to the wait
	Writes              WriteControl
}

// OwnFormula stands, in place of a strategy, for the waits that a library computes itself.
var OwnFormula *Kind

// StatelessStrategies are those that tune can write as a function of the retry's number.
// A seed's search depends on their order.
var StatelessStrategies = []*Kind{Fixed, Exponential, Equal, Full, Jittered}

// CurveTimes picks some of the times in a library's formula.
type CurveTimes struct{ Base, Cap, Slack bool }

// WriteControl is how a library can be kept from retrying a request that is not idempotent.
type WriteControl uint8

// The kinds of control.
const (
	WritesUncontrolled WriteControl = iota // tune's code cannot change what it does with writes
	WritesByMethod                         // it retries the methods in a list, whatever the headers
	WritesByKey                            // it can retry only writes that have an idempotency key
	WritesByWrapper                        // it retries every write, unless code around it holds back those with no key
)

// Policy returns the library's defaults, changed as the options say.
func (preset *Preset) Policy(o Options) Policy {
	p := preset.defaults
	p.Name = preset.Name
	p.Preset = preset
	if o.Strategy == OwnFormula {
		p.useCurve(preset.curve, o)
	} else {
		t := timesOf(o)
		p.Strategy = o.Strategy.build(t)
		o = o.withTimes(t)
		if p.Hints.Mode == floorHint { // that mode is part of the formula that was replaced
			p.Hints.Mode = ExactHint
		}
	}
	p.applyRetryOptions(o)
	p.applyCommonOptions(o)
	o.Retries = &p.Retries
	p.text = o.policyText(preset.Name, append([]*key{strategyKey}, preset.keys(o)...))
	return p
}

// useCurve gives the policy a library's own formula, with any times that the options set.
func (p *Policy) useCurve(curve backoff.Curve, o Options) {
	curve.Base = valueOr(cmp.Or(o.Base, o.Delay), curve.Base)
	curve.Cap = valueOr(o.Cap, curve.Cap)
	curve.Slack = valueOr(o.Slack, curve.Slack)
	curve.Factor = cmp.Or(o.Factor, curve.Factor)
	p.Strategy = curve
	if p.baseAfter429 > 0 {
		curve.Base = p.baseAfter429
		p.strategyAfter429 = curve
	}
}

func (preset *Preset) keys(o Options) []*key {
	switch {
	case o.Strategy != OwnFormula:
		return o.Strategy.keys(o)
	case preset.curve.Quadratic:
		return slices.Concat(curveKeys, retryKeys, commonKeys)
	}
	return slices.Concat(curveKeys, []*key{factorKey}, retryKeys, commonKeys)
}

// ConnectionErrors returns the failures that the library retries by default, other than statuses and timeouts.
func (preset *Preset) ConnectionErrors() Triggers { return preset.defaults.On.connectionErrors() }

// TimeoutLimitsRetryAfter reports whether the library gives up on a Retry-After
// that is longer than its timeout, unless it is given a limit of its own for that.
func (preset *Preset) TimeoutLimitsRetryAfter() bool { return preset.defaults.Hints.maxIsTimeout }
