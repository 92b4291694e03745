package config

import (
	"cmp"
	"fmt"

	"stampede/internal/human"
	"stampede/internal/retry"
)

const maxPolicies = 32

// defaultPolicies are what each command takes --retry to be if it is not given.
var defaultPolicies = map[Mode][]*retry.Kind{
	Run:     {retry.None},
	Tune:    {retry.None},
	Compare: {retry.Fixed, retry.Exponential, retry.Jittered, retry.Full, retry.Equal, retry.Decorrelated},
}

func (c *Config) readPolicies(r *reader, mode Mode) {
	c.Policies = getAll(r, "retry", quoting(retry.ParsePolicy))
	if !r.has("retry") {
		for _, strategy := range defaultPolicies[mode] {
			c.Policies = append(c.Policies, strategy.Policy(retry.Options{}))
		}
	}
	switch {
	case mode == Run && len(c.Policies) > 1:
		r.refuse("retry", "run takes one policy; use stampede compare to try several side by side")
	case len(c.Policies) > maxPolicies:
		r.refuse("retry", "there are %d policies, and the limit is %d", len(c.Policies), maxPolicies)
	case mode == Compare && r.err == nil:
		for _, policy := range c.Policies {
			r.setError(c.CheckCanRetry(policy))
		}
	}
	labelPolicies(c.Policies)
	c.noteWrites()
}

// noteWrites tells the user in advance what each policy will do with writes that it cannot safely repeat.
func (c *Config) noteWrites() {
	var holding, repeating []string
	for _, policy := range c.Policies {
		held, _ := c.Requests.Count(c.HoldsBack(policy))
		if policy.Retries > 0 && held > 0 {
			holding = append(holding, policy.Label)
		}
		if policy.Preset != nil && c.RepeatsBareWrites(policy) {
			repeating = append(repeating, policy.Label)
		}
	}
	if holding != nil {
		c.note(human.List(holding) + " will not retry a write that got a response, unless it is safe to send again; " +
			"--idempotency-key can make it so")
	}
	if repeating != nil {
		c.caution("%s will retry writes that carry no idempotency key, as the library does, "+
			"so the target may perform them twice", human.List(repeating))
	}
}

// labelPolicies gives each policy a short name that no other has.
func labelPolicies(policies []retry.Policy) {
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
