package config

import (
	"cmp"
	"fmt"

	"stampede/internal/human"
	"stampede/internal/retry"
)

const maxPolicies = 32

var defaultPolicies = map[Mode][]string{
	Run:     {"none"},
	Tune:    {"none"},
	Compare: {"fixed", "exponential", "jittered", "full", "equal", "decorrelated"},
}

func (s *Config) readPolicies(r *reader, mode Mode) {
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
			r.err = cmp.Or(r.err, s.CheckCanRetry(policy))
		}
	}
	label(s.Policies)
	s.noteWrites()
}

// noteWrites says up front what each policy will do with writes that carry no key.
func (s *Config) noteWrites() {
	var careful, blind []string
	for _, policy := range s.Policies {
		held, _ := s.Requests.Count(s.HoldsBack(policy))
		if policy.Retries > 0 && held > 0 {
			careful = append(careful, policy.Label)
		}
		if policy.Preset != nil && s.RepeatsBareWrites(policy) {
			blind = append(blind, policy.Label)
		}
	}
	if careful != nil {
		s.Notes = append(s.Notes, human.List(careful)+" will not retry a write that was answered, unless it is safe to")
	}
	if blind != nil {
		s.Cautions = append(s.Cautions, human.List(blind)+" will retry writes that carry no idempotency key, as the library does, so the target may perform them twice")
	}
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
