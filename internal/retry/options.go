package retry

import (
	"slices"
	"time"

	"stampede/internal/spec"
)

// Options are the keys of a policy, as typed values. A field that is nil or
// zero is a key that was not given. A policy ignores the keys that its
// strategy does not take.
type Options struct {
	Strategy                *Kind // replaces a preset's own waits
	Delay, Base, Cap, Slack *time.Duration
	Factor                  float64

	Retries       *int // or Unlimited
	On            *Triggers
	RetryAfter    HintMode
	MaxRetryAfter *time.Duration
	Unsafe        *bool
	Budget        *float64 // the retries that one success earns, or NoBudget
	Tokens        int
	Breaker       float64 // the share of first tries that must fail for it to open
	Window        time.Duration

	IdempotencyKey    *bool
	Timeout, Deadline time.Duration
	Label             string

	// spelling holds each value as the user typed it, by key. A policy's text keeps that spelling.
	spelling map[string]string
}

// Text returns what a user would type to give these options to the named
// strategy or preset. Unlike Policy.String, it adds no defaults.
func (o Options) Text(name string) string {
	var pairs []string
	for _, k := range everyKey {
		if value, given := k.format(&o); given {
			pairs = append(pairs, k.name+"="+value)
		}
	}
	return spec.Join(name, pairs)
}

// policyText returns the text of a policy that takes these keys. Saved results
// hold this text, so neither its order nor its spelling may change.
func (o Options) policyText(name string, keys []*key) string {
	var leading, others []string
	for _, k := range keys {
		value, given := k.format(&o)
		switch {
		case !given, k == labelKey: // a label does not change what a policy does
		case slices.Contains(leadingKeys, k):
			leading = append(leading, k.name+"="+value)
		case o.spelling[k.name] != "":
			others = append(others, k.name+"="+o.spelling[k.name])
		default:
			others = append(others, k.name+"="+value)
		}
	}
	return spec.Join(name, append(leading, others...))
}

// valueOr returns an option's value, or fallback if it was not given.
func valueOr[T any](option *T, fallback T) T {
	if option == nil {
		return fallback
	}
	return *option
}
