package library

import (
	"slices"
	"time"

	"stampede/internal/backoff"
	"stampede/internal/retry"
	"stampede/internal/spec"
)

// comparedRetries is enough for any wait to have reached its cap.
const comparedRetries = 64

// ThatWaitLike names the libraries that can be given a policy's waits and its limits on
// retrying, however the policy is written. It returns nil for a policy that never retries.
func ThatWaitLike(policy retry.Policy) []string {
	if policy.Retries == 0 {
		return nil
	}
	names := []string{}
	if policy.Budget != nil || policy.Breaker != nil || policy.Retries == retry.Unlimited {
		return names
	}
	want := waitsOf(policy)
	for _, l := range All {
		matches := func(strategy *retry.Kind) bool {
			nearest := l.Configure(scaledTo(policy, l, strategy), Habits{}).Policy
			return nearest.Retries == policy.Retries && slices.Equal(waitsOf(nearest), want)
		}
		if slices.ContainsFunc(l.Strategies, matches) {
			names = append(names, l.Name)
		}
	}
	return names
}

// scaledTo returns the settings under which a strategy's first and last waits are at most as long as the policy's.
func scaledTo(policy retry.Policy, l *Library, strategy *retry.Kind) Settings {
	unit := l.Configure(Settings{Strategy: strategy, Base: time.Second, Retries: 1}, Habits{}).Policy
	// scale is the longest first wait that the strategy makes of a base of one second.
	scale := max(unit.Strategy.Wait(1, 0, 1), time.Millisecond).Seconds()
	s := Settings{Strategy: strategy, Retries: policy.Retries}
	for n, wait := range backoff.Bounds(policy.Strategy, min(policy.Retries, comparedRetries)) {
		delay := time.Duration(float64(wait.Max) / scale)
		s.Cap = min(max(delay, time.Millisecond), spec.MaxDuration).Round(time.Microsecond)
		if n == 1 {
			s.Base = s.Cap
		}
	}
	return s
}

// waitsOf lists a call's waits, to the millisecond, when every draw is the lowest, the middle and the highest.
func waitsOf(policy retry.Policy) []time.Duration {
	var waits []time.Duration
	for _, draw := range []float64{0, 0.5, 1} {
		var wait time.Duration
		for n := 1; n <= min(policy.Retries, comparedRetries); n++ {
			wait = policy.Strategy.Wait(n, wait, draw)
			waits = append(waits, wait.Truncate(time.Millisecond))
		}
	}
	return waits
}
