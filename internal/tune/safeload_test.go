package tune

import (
	"testing"

	"stampede/internal/testkit"
)

// retryStorm is the example in "Metastable Failures in Distributed Systems" by Bronson and others,
// at a tenth of its size. It recovers only below half of its capacity of 30 calls a second.
const retryStorm = "rate=28 timeout=1s retry=fixed:delay=0s,retries=1 " +
	"fault=stall:at=5s,for=10s fault=capacity:workers=3,service=100ms,queue=unlimited"

func safeLoadOf(t *testing.T, flags string, seeds int) *Safe {
	t.Helper()
	s := build(t, flags)
	return findSafeLoad(t.Context(), s, s.Policies[0], seeds)
}

func TestTheSafeLoadIsWhereARetryStormStopsFeedingItself(t *testing.T) {
	testkit.Between(t, "the safe load", *safeLoadOf(t, retryStorm, 2).Level, 13.5, 15.5)
}

func TestAClosedLoopsSafeLoadIsInClients(t *testing.T) {
	// Clients that never pause queue for 100ms each, and time out once there are over five of them.
	advice, page := tuned(t, "none", gridOnly, 1,
		"concurrency=3 timeout=550ms fault=stall:at=3s,for=1s fault=capacity:workers=1,service=100ms,queue=unlimited")
	testkit.Between(t, "clients", *advice.SafeRate, 3, 5)
	testkit.Contains(t, advice.Current.Safe.String(), " clients")
	testkit.Contains(t, page, "current "+advice.Current.Safe.String())
}

func TestASafeLoadIsBelowCapacityEvenWhereTimeoutsHideABacklog(t *testing.T) {
	safe := safeLoadOf(t, "rate=10 fault=stall:at=5s,for=5s fault=capacity:workers=2,service=100ms,queue=unlimited", 1)
	testkit.Between(t, "the safe load", *safe.Level, 19, 19.99)
}

func TestAScenarioWithNoSafeLoadSaysWhy(t *testing.T) {
	for flags, want := range map[string]string{
		"rate=10 fault=capacity":                     "no fault ends",
		"herd=10 fault=hang:for=1s fault=capacity":   "a steady load",
		"rate=10 fault=hang:at=1s,for=1s fault=drip": "add a capacity fault",
	} {
		safe := safeLoadOf(t, flags, 1)
		testkit.Equal(t, flags+": level", safe.Level, nil)
		testkit.Contains(t, safe.Why, want)
	}
}
