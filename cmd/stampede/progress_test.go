package main

import (
	"testing"
	"testing/synctest"
	"time"

	"stampede/internal/report"
	"stampede/internal/result"
	"stampede/internal/schedule"
	"stampede/internal/testkit"
)

func TestProgressIsTimedFromWhenTheTestStarts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		startAt := time.Now().Add(time.Minute + time.Millisecond)
		var out output
		stop := keepUpdated(report.NewProgress(&out, report.ExpectedLoad{}), func() []result.Progress {
			if time.Now().Before(startAt) {
				return nil
			}
			return []result.Progress{{}}
		})
		time.Sleep(time.Until(startAt) + 1500*time.Millisecond) // in the bubble's virtual time
		stop()
		testkit.Equal(t, "progress", out.String(), "    1s  0 calls: 0 succeeded; 0 attempts\n")
	})
}

// stuckProgress is a view whose terminal takes no more output, as after Ctrl-S, until resume is closed.
type stuckProgress struct{ resume chan struct{} }

func (stuckProgress) Update(time.Duration, []result.Progress) {}

func (s stuckProgress) Close() { <-s.resume }

func TestAStuckTerminalHoldsUpTheResultForOnlyASecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		view := stuckProgress{resume: make(chan struct{})}
		defer close(view.resume)
		began := time.Now()
		stop := keepUpdated(view, func() []result.Progress { return nil })
		stop()
		testkit.Equal(t, "time to stop", time.Since(began), time.Second)
	})
}

func TestProgressExpectsOnlyWhatTheLoadSets(t *testing.T) {
	timed := schedule.Load{Loops: 4, Duration: time.Minute}
	testkit.Equal(t, "timed", expectedLoad(timed), report.ExpectedLoad{Duration: time.Minute, ClosedLoop: true})
	herd := schedule.Load{Herd: 50, Duration: schedule.Forever}
	testkit.Equal(t, "a herd", expectedLoad(herd), report.ExpectedLoad{Calls: 50})
}
