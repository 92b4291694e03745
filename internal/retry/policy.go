// Package retry decides a call's life: how long an attempt may take, whether
// to try again and when, and why to give up. It is pure: time is an argument
// and draws come from the seed.
package retry

import (
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"time"

	"stampede/internal/backoff"
	"stampede/internal/spec"
)

// Unlimited is the Retries of a policy that never runs out of them.
const Unlimited = math.MaxInt

const maxRetries = 1_000_000

// HintMode is what a policy does with Retry-After.
type HintMode string

// The values of the retry-after key.
const (
	AddHint    HintMode = "add"
	ExactHint  HintMode = "exact"
	IgnoreHint HintMode = "ignore"
)

// DefaultMaxHint is the longest Retry-After that a call waits for, unless its
// policy says otherwise. A longer one ends the call.
const DefaultMaxHint = time.Minute

// Policy is a strategy, plus when to retry and when to give up.
type Policy struct {
	Name           string
	Label          string // what reports call it, if the user said
	Strategy       backoff.Strategy
	Retries        int
	On             Triggers
	Hint           HintMode
	MaxHint        time.Duration
	Unsafe         bool // retry writes that carry no idempotency key
	IdempotencyKey bool // send a key with every call
	Budget         *Budget
	Breaker        *Breaker
	text           string
}

// String returns the policy in a form that ParsePolicy reads, with its times
// and retries spelled out.
func (p Policy) String() string { return p.text }

// ParsePolicy reads name:key=value,key=value.
func ParsePolicy(text string) (Policy, error) {
	s, err := spec.Parse(text)
	if err != nil {
		return Policy{}, err
	}
	at := slices.IndexFunc(Strategies, func(k Kind) bool { return k.Name == s.Name })
	if at < 0 {
		return Policy{}, spec.Unknown("strategy", s.Name, Names())
	}
	p := Policy{Name: s.Name, Strategy: backoff.Fixed{}, On: defaultTriggers}
	keys := timeKeys{spec: s}
	if read := Strategies[at].read; read != nil {
		p.Strategy = read(&keys)
		p.readRetryKeys(s)
		keys.pairs = append(keys.pairs, "retries="+formatRetries(p.Retries))
	}
	p.IdempotencyKey = spec.Get(s, "idempotency-key", false, spec.Bool)
	p.Label = spec.Get(s, "label", "", parseLabel)
	p.text = spec.Join(p.Name, append(keys.pairs, s.Given(append(keys.names, "retries", "label")...)...))
	return p, s.Err()
}

func (p *Policy) readRetryKeys(s *spec.Spec) {
	p.Retries = spec.Get(s, "retries", 5, spec.IntOrUnlimited(0, maxRetries))
	p.On = spec.Get(s, "on", defaultTriggers, parseTriggers)
	p.Hint = spec.Get(s, "retry-after", AddHint, spec.OneOf(AddHint, ExactHint, IgnoreHint))
	p.MaxHint = spec.Get(s, "max-retry-after", DefaultMaxHint, spec.Duration)
	p.Unsafe = spec.Get(s, "unsafe", false, spec.Bool)
	p.Budget = readBudget(s)
	p.Breaker = readBreaker(s)
}

// Names lists every name that a policy can start with.
func Names() []string {
	names := make([]string, len(Strategies))
	for i, kind := range Strategies {
		names[i] = kind.Name
	}
	return names
}

func formatRetries(n int) string {
	if n == Unlimited {
		return "unlimited"
	}
	return strconv.Itoa(n)
}

var labelPattern = regexp.MustCompile(`^[\pL\pN][\pL\pN ._+%-]{0,15}$`)

func parseLabel(text string) (string, error) {
	if !labelPattern.MatchString(text) {
		return "", errors.New("use 1 to 16 letters, digits, spaces or ._+%-")
	}
	return text, nil
}

// LongestWait is the most that one call can sleep in all, Retry-After aside.
// It is false when there is no bound.
func (p Policy) LongestWait() (time.Duration, bool) {
	if p.Retries == Unlimited {
		return 0, false
	}
	var total time.Duration
	for _, wait := range backoff.Bounds(p.Strategy, p.Retries) {
		if total += wait.Max; total < 0 {
			return 0, false
		}
	}
	return total, true
}
