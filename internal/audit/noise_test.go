package audit

import (
	"testing"
	"time"

	"stampede/internal/testkit"
)

// The copies of a script that starts a process for each attempt slow each other down, though no timer is late.
func TestCopiesThatCrowdEachOtherHaveNoJitter(t *testing.T) {
	const ms = time.Millisecond
	jitter := func(perAttempt time.Duration) *bool {
		s := survey{
			readNoise: func() time.Duration { return ms },
			seen:      evidence{cpuPerCall: 100 * ms, subject: &subject{exits: true}},
		}
		var runs observations
		for i := range time.Duration(copies) {
			run := observation{probe: s.failing(503), exited: true, cpu: 100*ms + 2*perAttempt}
			var at time.Duration
			for range 3 {
				at += 300*ms + i*40*ms
				run.arrivals = append(run.arrivals, arrival{came: at, ended: at})
			}
			runs = append(runs, run)
		}
		s.add(runs)
		return s.seen.jitter()
	}
	testkit.Equal(t, "jitter, with attempts that are much work", jitter(100*ms), nil)
	testkit.Equal(t, "jitter, with attempts that are little", jitter(ms), new(true))
}
