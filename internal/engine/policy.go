package engine

import (
	"stampede/internal/result"
	"stampede/internal/retry"
)

// describePolicy saves in run what analysis and reports need to know of its policy.
func describePolicy(run *result.Run, rules retry.Rules) {
	run.Policy = rules.String()
	run.Label = rules.Label
	run.PolicyTraits = result.PolicyTraits{
		UnlimitedRetries: rules.Retries == retry.Unlimited,
		NoRetries:        rules.Name == retry.None.Name,
		FixedDelay:       rules.Name == retry.Fixed.Name,
		SkipsKeyedWrites: !rules.Repeats.All && !rules.Repeats.Keyed,
	}
}
