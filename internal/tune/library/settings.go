package library

import (
	"cmp"
	"slices"
	"time"

	"stampede/internal/outcome"
	"stampede/internal/retry"
)

// Settings are what a search chooses.
type Settings struct {
	Strategy         *retry.Kind // or retry.OwnFormula
	Base, Cap, Slack time.Duration
	Retries          int
	Timeout          time.Duration // zero for the library's own

	// Only None takes these.
	Budget float64 // the retries that one success earns; zero for no budget
	Hint   retry.HintMode
}

// Habits are what the user's client does today, and a search leaves alone.
type Habits struct {
	On       *retry.Triggers // nil if the user gave no list of what to retry
	Deadline time.Duration
	AddsKey  bool // the policy itself sends idempotency keys

	WriteMethods      []string // the methods of the requests that are not idempotent
	KeyedWrites       bool     // some of those have an idempotency key
	BareWrites        bool     // some of those have none
	RepeatsBareWrites bool     // the client retries a write that has none
}

// Config is a library that has been given settings.
type Config struct {
	Library *Library
	Policy  retry.Policy // what the library does with those settings

	settings Settings
	habits   Habits
}

// Configure gives the library the nearest settings to s that it can take.
// Settings that make it behave the same give the same policy, with the same text.
func (l *Library) Configure(s Settings, h Habits) Config {
	c := Config{Library: l, settings: l.nearest(s), habits: h}
	switch {
	case l != None:
		c.Policy = l.Preset.Policy(c.options())
	case c.settings.Retries > 0:
		c.Policy = c.settings.Strategy.Policy(c.options())
	default:
		c.Policy = retry.None.Policy(c.options())
	}
	return c
}

func (l *Library) nearest(s Settings) Settings {
	s.Retries = min(s.Retries, cmp.Or(l.MaxRetries, retry.Unlimited))
	if l.NoRetryCount {
		s.Retries = retry.Unlimited
	}
	if l != None && s.Timeout > 0 { // most libraries take whole milliseconds
		s.Timeout = max(time.Millisecond, s.Timeout.Round(time.Millisecond))
	}
	if l.WholeSeconds {
		s.Base = max(time.Second, s.Base.Round(time.Second))
	}
	s.Cap = max(s.Base, s.Cap)
	s.Slack = min(s.Slack, s.Cap) // the cap applies after the slack is added
	switch {
	case s.Strategy == retry.Decorrelated:
		s.Cap = max(s.Cap, 3*s.Base) // a lower cap would take away its jitter
	case s.Strategy != retry.OwnFormula && s.endsWithinCap():
		s.Cap = s.Base << (s.Retries - 1) // the delay before the last retry
	}
	if s.Strategy == retry.Exponential && s.Cap == s.Base {
		s.Strategy = retry.Fixed
	}
	return s
}

// endsWithinCap reports whether a delay that doubles is still within the cap at the last retry.
func (s Settings) endsWithinCap() bool { return s.Retries > 0 && s.Base <= s.Cap>>(s.Retries-1) }

// options returns the keys of the policy that the settings amount to.
func (c Config) options() retry.Options {
	l, s := c.Library, c.settings
	o := retry.Options{Retries: &s.Retries, Timeout: s.Timeout, Deadline: c.habits.Deadline}
	if c.habits.AddsKey {
		o.IdempotencyKey = new(true)
	}
	if s.Retries == 0 {
		return o
	}

	c.setWaits(&o)
	o.On = c.triggers()
	o.RetryAfter = s.Hint
	if l.AddsRetryAfter {
		o.RetryAfter = retry.AddHint
	}
	if l != None && l.Preset.TimeoutLimitsRetryAfter() {
		o.MaxRetryAfter = new(retry.DefaultMaxHint)
	}
	if s.Budget > 0 {
		o.Budget = &s.Budget
	}
	switch {
	case c.repeatsAllWrites():
		o.Unsafe = new(true)
	case c.guardsWrites():
		o.Unsafe = new(false)
	}
	return o
}

func (c Config) setWaits(o *retry.Options) {
	s, adjusts := c.settings, c.Library.Adjusts
	if s.Strategy != retry.OwnFormula {
		// A strategy ignores the times that it does not take.
		o.Strategy = s.Strategy
		o.Delay = &s.Base
		o.Base = &s.Base
		o.Cap = &s.Cap
		return
	}
	if adjusts.Base {
		o.Base = &s.Base
	}
	if adjusts.Cap {
		o.Cap = &s.Cap
	}
	if adjusts.Slack {
		o.Slack = &s.Slack
	}
}

// guardsWrites reports whether the code must look for an idempotency key, because the library itself would not.
func (c Config) guardsWrites() bool {
	switch c.Library.Writes {
	case retry.WritesByKey:
		hasWrites := len(c.habits.WriteMethods) > 0
		return c.Library != None && hasWrites && !c.repeatsAllWrites()
	case retry.WritesByWrapper:
		return c.settings.Retries > 0 && !c.habits.RepeatsBareWrites
	default:
		return false
	}
}

// repeatsAllWrites reports whether the library must be told to retry writes without looking for a key.
func (c Config) repeatsAllWrites() bool {
	h := c.habits
	alreadyDoes := h.BareWrites && h.RepeatsBareWrites
	allHaveKeys := h.KeyedWrites && !h.BareWrites
	switch c.Library.Writes {
	case retry.WritesByMethod:
		return alreadyDoes || allHaveKeys
	case retry.WritesByKey:
		return alreadyDoes
	default:
		return false
	}
}

// transientStatuses replace the default statuses of a library that NeedsStatuses.
var transientStatuses = retry.On(408, 429).Plus(retry.OnStatusClass(5))

// triggers returns what to retry: the user's list, as nearly as the library can take it.
// It returns nil if the library keeps its default list.
func (c Config) triggers() *retry.Triggers {
	l, wanted := c.Library, c.habits.On
	switch {
	case l == None:
		return wanted
	case !l.SetsTriggers, wanted == nil && !l.NeedsStatuses:
		return nil
	case wanted == nil:
		return new(transientStatuses.Plus(retry.On(outcome.Timeout), l.Preset.ConnectionErrors()))
	}
	on := statusesIn(wanted).triggers()
	if l.AlwaysRetriesErrors || wanted.Has(outcome.Timeout) {
		on = on.Plus(retry.On(outcome.Timeout))
	}
	broken := []outcome.Outcome{outcome.Refused, outcome.Reset, outcome.Closed}
	if l.AlwaysRetriesErrors || slices.ContainsFunc(broken, wanted.Has) {
		on = on.Plus(l.Preset.ConnectionErrors())
	}
	if on.IsEmpty() {
		return nil
	}
	return &on
}
