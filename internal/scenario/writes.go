package scenario

import (
	"fmt"

	"stampede/internal/request"
	"stampede/internal/retry"
	"stampede/internal/spec"
)

// AddsKey says which requests get an idempotency key under policy.
func (s *Scenario) AddsKey(policy retry.Policy) func(*request.Request) bool {
	return func(r *request.Request) bool {
		return s.IdempotencyKey || policy.Keys == retry.KeyAll || policy.Keys == retry.KeyWrites && !r.Idempotent() && !r.Keyed()
	}
}

// CheckCanRetry refuses a policy that would lose a comparison only because it
// never gets to retry.
func (s *Scenario) CheckCanRetry(policy retry.Policy) error {
	rules := s.Rules(policy)
	writes, method := s.Requests.Count(s.HoldsBack(policy))
	switch {
	case policy.Retries == 0:
	case writes == s.Requests.Len() && !policy.Repeats.Keyed:
		return fmt.Errorf("%s could never retry this %s, since its library does not; add unsafe=true to the policy", policy.Name, method)
	case writes == s.Requests.Len():
		return fmt.Errorf("%s could never retry this %s, which has no idempotency key; add --idempotency-key, or unsafe=true to the policy", policy.Name, method)
	case rules.WaitsPastDeadline():
		return fmt.Errorf("%s could never retry: its first wait ends past the deadline of %s; shorten the wait or raise --deadline", policy, spec.FormatDuration(rules.Deadline))
	}
	return nil
}

// HoldsBack picks the requests that policy may not retry once they have been answered.
func (s *Scenario) HoldsBack(policy retry.Policy) func(*request.Request) bool {
	return func(r *request.Request) bool {
		return !r.Idempotent() && !policy.Repeats.All && (!policy.Repeats.Keyed || !r.Keyed() && !s.AddsKey(policy)(r))
	}
}

// RepeatsBareWrites reports whether policy can send again a write that carries no idempotency key, and may have been done.
func (s *Scenario) RepeatsBareWrites(policy retry.Policy) bool {
	bare, _ := s.Requests.Count(func(r *request.Request) bool { return !r.Idempotent() && !r.Keyed() && !s.AddsKey(policy)(r) })
	return policy.Retries > 0 && bare > 0 && (policy.Repeats.All || policy.Repeats.After.Describe() != "")
}
