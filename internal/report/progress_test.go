package report

import (
	"strings"
	"testing"
	"time"

	"stampede/internal/hist"
	"stampede/internal/result"
	"stampede/internal/testkit"
)

// progressAfter is a run in which 100 calls are due each second: 90 are sent, 80 succeed, 5 fail and 10 are dropped.
func progressAfter(label string, seconds int64) result.Progress {
	run := result.Progress{
		Label:   label,
		Elapsed: time.Duration(seconds) * time.Second,
		Sent:    90 * seconds,
		Calls:   result.Calls{Scheduled: 100 * seconds, Succeeded: 80 * seconds, Failed: 5 * seconds, Dropped: 10 * seconds},
		Traffic: hist.NewSeries[hist.Traffic](result.FinestStep, result.MaxTraffic),
	}
	if seconds == 0 {
		return run
	}
	run.Attempts = result.Attempts{
		Total:    95 * seconds,
		Retries:  10 * seconds,
		Outcomes: map[string]int64{"200": 80 * seconds, "503": 15 * seconds},
	}
	for at := time.Duration(0); at < run.Elapsed; at += result.FinestStep {
		*run.Traffic.At(at) = hist.Traffic{FirstTries: 9, Retries: 1}
	}
	run.Latency.Record(20 * time.Millisecond)
	return run
}

func TestAPipeGetsPlainLinesThatAddUpTheRuns(t *testing.T) {
	var out strings.Builder
	view := NewProgress(&out, ExpectedLoad{})
	view.Update(750*time.Millisecond, []result.Progress{progressAfter("a", 0)})
	view.Update(time.Second, nil)
	view.Update(1250*time.Millisecond, []result.Progress{progressAfter("a", 1), progressAfter("b", 10)})
	view.Close()
	testkit.Equal(t, "output", out.String(), "    1s  1,100 calls: 880 succeeded, 55 failed, 110 dropped; 1,045 attempts\n")
}

func TestProgressLinesComeLessOftenUntilOneAMinute(t *testing.T) {
	var out strings.Builder
	view := NewProgress(&out, ExpectedLoad{})
	runs := []result.Progress{progressAfter("a", 0)}
	for elapsed := time.Duration(0); elapsed < 5*time.Minute; elapsed += 250 * time.Millisecond {
		view.Update(elapsed, runs)
	}
	var times []string
	for line := range strings.Lines(out.String()) {
		times = append(times, strings.Fields(line)[0])
	}
	testkit.Equal(t, "times", strings.Join(times, " "), "1s 2s 3s 4s 6s 9s 13s 19s 28s 42s 1m3s 1m34s 2m21s 3m21s 4m21s")
}
