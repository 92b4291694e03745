package engine

import (
	"testing"

	"stampede/internal/result"
	"stampede/internal/retry"
	"stampede/internal/testkit"
)

func TestARunSavesTheTraitsOfItsPolicy(t *testing.T) {
	for text, want := range map[string]result.PolicyTraits{
		"full":                    {},
		"openai":                  {},
		"fixed:retries=unlimited": {FixedDelay: true, UnlimitedRetries: true},
		"tenacity":                {UnlimitedRetries: true},
		"got":                     {SkipsKeyedWrites: true},
		"got:unsafe=false":        {},
	} {
		policy, err := retry.ParsePolicy(text)
		testkit.NoError(t, err)
		var run result.Run
		describePolicy(&run, retry.NewRules(policy, 0, 0, 1))
		testkit.Equal(t, text, run.PolicyTraits, want)
	}
}
