package engine

import (
	"testing"

	"stampede/internal/request"
	"stampede/internal/retry"
	"stampede/internal/scenario"
	"stampede/internal/schedule"
	"stampede/internal/testkit"
)

func TestPoliciesRunTogetherOnlyAsFarAsDescriptorsAllow(t *testing.T) {
	s := &scenario.Scenario{
		Requests: new(request.Set),
		Bundled:  true,
		Load:     schedule.Load{Herd: 1000},
		Policies: make([]retry.Policy, 6),
	}
	for descriptors, want := range map[int]concurrency{
		1024:    {runs: 1, inFlight: 492},
		4096:    {runs: 2, inFlight: 1012},
		1 << 20: {runs: 6, inFlight: defaultInFlight},
	} {
		got, err := fitDescriptors(s, descriptors)
		testkit.NoError(t, err)
		testkit.Equal(t, "concurrency", got, want)
	}
	s.MaxInFlight = 600
	_, err := fitDescriptors(s, 1024)
	testkit.ErrorContains(t, err, "600 attempts in flight need 1,240 file descriptors")
}
