package report

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"stampede/internal/result"
	"stampede/internal/testkit"
)

var fourSeconds = ExpectedLoad{Calls: 400, Duration: 4 * time.Second}

func update(view Progress, runs ...result.Progress) { view.Update(0, runs) }

func TestTheLiveViewOfOneRun(t *testing.T) {
	s := newScreen(t, 80, 24)
	view := NewProgress(s.output(), fourSeconds)
	for seconds := range int64(3) {
		update(view, progressAfter("full", seconds))
	}
	testkit.Equal(t, "screen", s.String(), `$ stampede
━━━━━━━━━━━━━━━━━━━━━━━━━━━━────────────────────────────  50%  2s
≤ 10      ████████████████████
attempts  ████████████████████
per 100ms ████████████████████
rate      100 calls a second due, 90.0 sent
calls     160 succeeded, 10 failed, 20 dropped, 10 in progress
outcomes  200 ×160, 503 ×30
latency   p50 20.0ms, p90 20.0ms, p99 20.0ms (recent calls)
`)
}

func TestTheLiveViewOfSeveralRunsLeavesNothingOfTheFrameBefore(t *testing.T) {
	s := newScreen(t, 80, 24)
	view := NewProgress(s.output(), fourSeconds)
	update(view, progressAfter("full", 1))
	update(view, progressAfter("full", 2), progressAfter("none", 0))

	idle := progressAfter("full", 2)
	idle.Elapsed = 3 * time.Second
	update(view, idle, progressAfter("none", 1))
	testkit.Equal(t, "screen", s.String(), `$ stampede
policy          attempts              due/s  sent/s   ok  failed     p99
full    ━━━━──  ██████████               50      45  160      30  20.0ms
none    ━─────            ██████████    100      90   80      15  20.0ms
`)
}

func TestTheLiveViewLeavesNoTraceOnATerminalOfAnySize(t *testing.T) {
	for _, size := range []struct{ columns, rows int }{{80, 24}, {30, 24}, {80, 9}, {80, 4}, {12, 2}, {1, 1}} {
		t.Run(fmt.Sprint(size.columns, "x", size.rows), func(t *testing.T) {
			s := newScreen(t, size.columns, size.rows)
			view := NewProgress(s.output(), fourSeconds)
			for seconds := range int64(4) {
				update(view, progressAfter("full", seconds))
				frame := strings.TrimPrefix(s.String(), prompt+"\n")
				testkit.Equal(t, "lines in the frame", strings.Count(frame, "\n"), min(8, size.rows-1))
			}
			view.Close()
			testkit.Equal(t, "screen", s.String(), prompt+"\n")
		})
	}
}

func TestTheLiveViewFollowsTheSizeOfTheTerminal(t *testing.T) {
	s := newScreen(t, 20, 3)
	view := NewProgress(s.output(), fourSeconds)
	update(view, progressAfter("full", 1))
	testkit.Equal(t, "small", s.String(), prompt+"\n━━━━━━━━━━━━━━─────\n≤ 10      █████████\n")

	s.columns = 80
	s.rows = 24
	update(view, progressAfter("full", 2))
	testkit.Contains(t, s.String(), "50% 2s", "(recent calls)")
}

// firstFrame returns what the live view shows of some runs.
func firstFrame(t *testing.T, load ExpectedLoad, runs ...result.Progress) string {
	s := newScreen(t, 80, 24)
	update(NewProgress(s.output(), load), runs...)
	return s.String()
}

func TestTheProgressBar(t *testing.T) {
	done := progressAfter("full", 1)
	done.Done = true
	warmingUp := progressAfter("full", 0)
	warmingUp.Elapsed = -time.Second

	for want, c := range map[string]struct {
		load ExpectedLoad
		run  result.Progress
	}{
		" 50% 1s":        {ExpectedLoad{Calls: 190}, progressAfter("by calls", 1)},
		" 25% 1s":        {ExpectedLoad{Duration: 4 * time.Second}, progressAfter("by time", 1)},
		" 99% 9s":        {fourSeconds, progressAfter("draining", 9)},
		"100% 1s":        {fourSeconds, done},
		" 0% warming up": {fourSeconds, warmingUp},
		" 0% 0s":         {ExpectedLoad{}, progressAfter("a shard that has no calls", 0)},
	} {
		testkit.Contains(t, firstFrame(t, c.load, c.run), want)
	}
}

func TestRatesAreThoseOfTheLastFewUpdates(t *testing.T) {
	s := newScreen(t, 80, 24)
	view := NewProgress(s.output(), ExpectedLoad{ClosedLoop: true})
	update(view, progressAfter("full", 0))
	run := progressAfter("full", 1)
	update(view, run)
	testkit.Contains(t, s.String(), "rate 90.0 calls a second calls")
	for range 4 {
		run.Elapsed += 250 * time.Millisecond
		update(view, run)
	}
	testkit.Contains(t, s.String(), "rate 0 calls a second calls")
}

func TestTheLiveViewShowsNoFiguresThatItDoesNotHave(t *testing.T) {
	testkit.Equal(t, "before the start", firstFrame(t, fourSeconds), prompt+"\n")
	testkit.Contains(t, firstFrame(t, fourSeconds, progressAfter("full", 0)), "p50 -, p90 -, p99 -")
}

func TestALabelCannotMoveTheCursor(t *testing.T) {
	frame := firstFrame(t, fourSeconds, progressAfter("a\x1b[2J\nb", 1), progressAfter("c", 1))
	testkit.Contains(t, frame, "a\uFFFD[2J b")
}
