package engine

import (
	"stampede/internal/result"
	"stampede/internal/retry"
)

// describePolicy saves in run what analysis and reports need to know of its policy.
func describePolicy(run *result.Run, rules retry.Rules) {
	run.Policy, run.Label = rules.String(), rules.Label
}
