package scenario

import (
	"cmp"
	"fmt"

	"stampede/internal/retry"
	"stampede/internal/spec"
)

const maxPolicies = 32

var defaultPolicies = map[Mode][]string{
	Run:     {"none"},
	Compare: {"fixed", "exponential", "jittered", "full", "equal", "decorrelated"},
}

func (s *Scenario) readPolicies(r *reader, mode Mode) {
	s.Policies = getAll(r, "retry", quoting(retry.ParsePolicy))
	if !r.has("retry") {
		for _, name := range defaultPolicies[mode] {
			policy, _ := retry.ParsePolicy(name)
			s.Policies = append(s.Policies, policy)
		}
	}
	switch {
	case mode == Run && len(s.Policies) > 1:
		r.refuse("retry", "run takes one policy; use stampede compare to set several side by side")
	case len(s.Policies) > maxPolicies:
		r.refuse("retry", "that is more than the limit of %d policies", maxPolicies)
	case mode == Compare && r.err == nil:
		for _, policy := range s.Policies {
			r.err = cmp.Or(r.err, s.checkCanRetry(policy))
		}
	}
	label(s.Policies)
}

// checkCanRetry refuses a policy that would lose a comparison only because it
// never gets to retry.
func (s *Scenario) checkCanRetry(policy retry.Policy) error {
	rules := s.Rules(policy)
	writes, method := s.Requests.Writes()
	switch {
	case policy.Retries == 0:
	case s.HoldsBack(policy) && writes == s.Requests.Len():
		return fmt.Errorf("%s could never retry this %s, which has no idempotency key; add --idempotency-key, or unsafe=true to the policy", policy.Name, method)
	case rules.WaitsPastDeadline():
		return fmt.Errorf("%s could never retry: its first wait ends past the deadline of %s; shorten the wait or raise --deadline", policy, spec.FormatDuration(s.Deadline))
	}
	return nil
}

// HoldsBack reports whether policy may not retry some request once it has been sent.
func (s *Scenario) HoldsBack(policy retry.Policy) bool {
	if policy.Retries == 0 || policy.Unsafe || s.Keyed(policy) {
		return false
	}
	writes, _ := s.Requests.Writes()
	return writes > 0
}

// label gives each policy a short name that no other has.
func label(policies []retry.Policy) {
	uses := map[string]int{}
	for i := range policies {
		policies[i].Label = cmp.Or(policies[i].Label, policies[i].Name)
		uses[policies[i].Label]++
	}
	seen := map[string]int{}
	for i := range policies {
		if name := policies[i].Label; uses[name] > 1 {
			seen[name]++
			policies[i].Label = fmt.Sprintf("%s #%d", name, seen[name])
		}
	}
}
