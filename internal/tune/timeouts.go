package tune

import (
	"context"
	"time"

	"stampede/internal/result"
	"stampede/internal/retry"
	"stampede/internal/scenario"
	"stampede/internal/tune/library"
)

var shorterTimeouts = []time.Duration{
	5 * time.Minute, 2 * time.Minute, time.Minute,
	30 * time.Second, 20 * time.Second, 10 * time.Second, 5 * time.Second, 2 * time.Second, time.Second,
}

// These are multiples of the time that a healthy attempt takes.
const (
	minTimeoutMargin   = 2  // tune never chooses a timeout shorter than this
	ampleTimeoutMargin = 10 // it chooses one shorter than this only for a clear gain
)

// timeoutsFor lists the timeouts to try, starting with the current one. Zero means the
// default. A timeout that the user gave is kept. A preset's own, or its lack of one, may be shortened.
func timeoutsFor(s *scenario.Scenario, l *library.Library, healthyTime time.Duration) []time.Duration {
	current := s.Policies[0]
	rules := s.Rules(current)
	if given := current.OwnTimeout(s.Timeout); given > 0 {
		return []time.Duration{given}
	}
	if current.Preset == nil {
		if l == library.None || l.NoTimeout {
			return []time.Duration{0}
		}
		return []time.Duration{rules.Timeout}
	}

	var first time.Duration
	switch {
	case l != library.Of(current) && rules.HasTimeout():
		first = rules.Timeout
	case l == library.None: // a plain strategy must have a timeout
		first = max(shorterTimeouts[0], ampleTimeoutMargin*healthyTime).Round(time.Second)
	}
	timeouts := []time.Duration{first}
	for _, timeout := range shorterTimeouts {
		if timeout < rules.Timeout && timeout >= minTimeoutMargin*healthyTime {
			timeouts = append(timeouts, timeout)
		}
	}
	return timeouts
}

// measureHealthyTime returns the p99 of the calls that succeed at the first try on an ordinary day.
func measureHealthyTime(ctx context.Context, ordinaryDay *scenario.Scenario) time.Duration {
	patient := retry.None.Policy(retry.Options{Timeout: ordinaryDay.Drain})
	return simulate(ctx, ordinaryDay, patient, 0).Histograms[result.CallSucceeded].Percentile(99)
}
