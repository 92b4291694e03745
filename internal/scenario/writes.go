package scenario

import (
	"fmt"

	"stampede/internal/request"
	"stampede/internal/retry"
	"stampede/internal/spec"
)

// AddsKey returns a function that reports whether stampede adds an idempotency key to a request under policy.
func (s *Scenario) AddsKey(policy retry.Policy) func(*request.Request) bool {
	return func(r *request.Request) bool {
		if s.IdempotencyKey || policy.Keys == retry.KeyAll {
			return true
		}
		return policy.Keys == retry.KeyWrites && !r.Idempotent() && !r.Keyed()
	}
}

// isBareWrite reports whether r is not idempotent and is sent with no idempotency key, so a retry could do its work twice.
func (s *Scenario) isBareWrite(policy retry.Policy, r *request.Request) bool {
	return !r.Idempotent() && !r.Keyed() && !s.AddsKey(policy)(r)
}

// HoldsBack returns a function that reports whether policy refuses to retry a request once it has had a response.
func (s *Scenario) HoldsBack(policy retry.Policy) func(*request.Request) bool {
	return func(r *request.Request) bool {
		switch {
		case r.Idempotent() || policy.Repeats.All:
			return false
		case policy.Repeats.Keyed:
			return s.isBareWrite(policy, r)
		}
		return true
	}
}

// RepeatsBareWrites reports whether policy can retry a write that has no idempotency key and may already have been done.
func (s *Scenario) RepeatsBareWrites(policy retry.Policy) bool {
	bare, _ := s.Requests.Count(func(r *request.Request) bool { return s.isBareWrite(policy, r) })
	repeatsAfterSome := !policy.Repeats.After.IsEmpty()
	return bare > 0 && policy.Retries > 0 && (policy.Repeats.All || repeatsAfterSome)
}

// CheckCanRetry refuses a policy that would lose a comparison only because it never gets to retry.
func (s *Scenario) CheckCanRetry(policy retry.Policy) error {
	if policy.Retries == 0 {
		return nil
	}
	rules := s.Rules(policy)
	held, method := s.Requests.Count(s.HoldsBack(policy))
	holdsAll := held == s.Requests.Len()
	switch {
	case holdsAll && !policy.Repeats.Keyed:
		return fmt.Errorf("%s could never retry this %s, since its library does not; add unsafe=true to the policy",
			policy.Name, method)
	case holdsAll:
		return fmt.Errorf("%s could never retry this %s, which has no idempotency key; "+
			"add --idempotency-key, or add unsafe=true to the policy", policy.Name, method)
	case rules.WaitsPastDeadline():
		return fmt.Errorf("%s could never retry: its first wait ends past the deadline of %s; "+
			"shorten the wait or raise --deadline",
			policy, spec.FormatDuration(rules.Deadline))
	}
	return nil
}
