// Package retry decides how long an attempt may take, whether and when to try
// again, and why to give up. It is pure: the time is an argument, and random
// draws come from the seed.
package retry

import (
	"cmp"
	"math"
	"net/http"
	"time"

	"stampede/internal/backoff"
	"stampede/internal/outcome"
	"stampede/internal/spec"
)

// Unlimited is the Retries of a policy that never runs out of them.
const Unlimited = math.MaxInt

// noLimit stands for a timeout or a ceiling that a library does not have.
const noLimit = spec.MaxDuration

// Policy is a strategy, plus when to retry and when to give up. Make one with
// ParsePolicy, Kind.Policy or Preset.Policy.
type Policy struct {
	Name     string
	Label    string  // what reports call it, if the user gave a label
	Preset   *Preset // nil for a plain strategy
	Strategy backoff.Strategy
	Retries  int
	On       Triggers
	Hints    Hints
	Repeats  Repeats
	Keys     Keys
	Budget   *Budget
	Breaker  *Breaker
	Timeout  time.Duration // of one attempt; zero for none
	Deadline time.Duration // of one call; zero for none

	// These are from the policy's keys, and take precedence over the run's.
	ownTimeout, ownDeadline time.Duration

	// Only presets set these.
	timeoutSpansCall     bool             // the timeout limits all the attempts together
	maxElapsed           time.Duration    // no retry starts later than this into a call
	maxConcurrentRetries int              // of one client, counting those that are still waiting
	baseAfter429         time.Duration    // replaces the base of the wait after a 429
	strategyAfter429     backoff.Strategy // the preset's curve, with baseAfter429
	shouldRetryHeader    string           // a response header that says "true" or "false" to a retry

	text string
}

// Repeats says when a policy retries a request whose method is not idempotent.
type Repeats struct {
	All    bool     // always
	Keyed  bool     // if it has an idempotency key
	Unsent bool     // if it was never sent
	After  Triggers // after any of these outcomes
}

// safeRepeats retries a write only if that cannot make the server do it twice.
var safeRepeats = Repeats{Keyed: true, Unsent: true}

func (r *Repeats) allow(a *Attempt) bool {
	switch {
	case a.Idempotent, r.All:
		return true
	case r.Keyed && a.Keyed, r.Unsent && a.Unsent:
		return true
	}
	return r.After.Has(a.Outcome)
}

// Keys says which calls get an idempotency key.
type Keys uint8

// The calls that can get a key: none, those that are not idempotent, or all.
const (
	KeyNone Keys = iota
	KeyWrites
	KeyAll
)

// applyRetryOptions applies the options that say when to retry, and when to give up.
func (p *Policy) applyRetryOptions(o Options) {
	p.Retries = valueOr(o.Retries, p.Retries)
	if o.On != nil {
		p.On = *o.On
		if p.On.Has(outcome.Timeout) {
			p.timeoutSpansCall = false // or no time would be left to retry in
		}
	}
	if o.RetryAfter != "" {
		if !p.Hints.ReadsRetryAfter(http.StatusServiceUnavailable) {
			p.Hints = Hints{Max: DefaultMaxHint}
		}
		p.Hints.Mode = o.RetryAfter
		p.Hints.pausesBackoff = false
	}
	p.Hints.Max = valueOr(o.MaxRetryAfter, p.Hints.Max)
	if o.Unsafe != nil {
		p.Repeats = safeRepeats
		p.Repeats.All = *o.Unsafe
	}
	p.Budget = newBudget(o, p.Budget)
	p.Breaker = newBreaker(o)
}

// applyCommonOptions applies the options that every policy takes, even one that never retries.
func (p *Policy) applyCommonOptions(o Options) {
	if o.IdempotencyKey != nil {
		p.Keys = KeyNone
		if *o.IdempotencyKey {
			p.Keys = KeyAll
		}
	}
	p.ownTimeout = o.Timeout
	p.ownDeadline = o.Deadline
	p.Label = o.Label
}

// String returns the policy in the form that ParsePolicy reads. It includes a
// strategy's times and the number of retries even where they are the defaults.
func (p Policy) String() string { return p.text }

// OwnTriggers returns what the policy retries, or nil if that is the default of its strategy or preset.
func (p Policy) OwnTriggers() *Triggers {
	standard := defaultTriggers
	if p.Preset != nil {
		standard = p.Preset.defaults.On
	}
	// A list that is written differently counts as the user's own, even if it holds the same outcomes.
	if p.On.text == standard.text {
		return nil
	}
	return &p.On
}

// OwnTimeout returns the timeout in the policy's keys, or else the run's. It is zero if the user gave neither.
func (p Policy) OwnTimeout(ofRun time.Duration) time.Duration { return cmp.Or(p.ownTimeout, ofRun) }

// CallDeadline returns the deadline in the policy's keys, or else the run's, or else the preset's.
func (p Policy) CallDeadline(ofRun time.Duration) time.Duration {
	return cmp.Or(p.ownDeadline, ofRun, p.Deadline)
}

// SharesState reports whether calls affect each other through their Client.
// If they do not, Decide ignores its client and is safe for concurrent use.
func (p *Policy) SharesState() bool {
	return p.Budget != nil || p.Breaker != nil || p.maxConcurrentRetries > 0
}

// LongestWait returns the longest that one call can sleep in total, not
// counting Retry-After. It returns false if there is no limit.
func (p Policy) LongestWait() (time.Duration, bool) {
	if p.Retries == Unlimited {
		return p.maxElapsed, p.maxElapsed > 0
	}
	var total time.Duration
	for _, wait := range backoff.Bounds(cmp.Or(p.strategyAfter429, p.Strategy), p.Retries) {
		total += wait.Max
		if total < 0 { // it overflowed
			return 0, false
		}
	}
	return total, true
}
