package threshold

import (
	"testing"
	"time"

	"stampede/internal/hist"
	"stampede/internal/result"
	"stampede/internal/retry"
	"stampede/internal/testkit"
)

func TestAnAbortConditionMustNameTrouble(t *testing.T) {
	for text, want := range map[string]string{
		"success>90%":     "say when to stop",
		"p99<1s":          "say when to stop",
		"amplification=2": "say when to stop",
		"mean>1s":         "stopped only on",
		"a:p99>1s":        "stopped only on",
		"lag.p99>1s":      "stopped only on",
	} {
		_, err := ParseAbort(text)
		testkit.ErrorContains(t, err, want)
	}
}

func TestABadStartWeighsNoMoreThanItWouldLater(t *testing.T) {
	c := mustParse(t, "success<90%")
	window := result.Window{Length: time.Second, Traffic: hist.Traffic{Succeeded: 50, Failed: 50}}
	testkit.NoError(t, c.Trips(window))
	window.Length = result.WindowLength
	testkit.ErrorContains(t, c.Trips(window), "success was 50% over the last 10s (--abort-if 'success<90%')")
}

func TestAnAbortAtTheEndSaysWhatWasSeen(t *testing.T) {
	run := made(100, first(5, retry.Cancelled))
	testkit.NoError(t, mustParse(t, "p90>1s").TripsAtEnd(run))
	testkit.ErrorContains(t, mustParse(t, "p90>1ms").TripsAtEnd(run), "p90 was 10.0ms over the whole run (--abort-if 'p90>1ms')")
	testkit.ErrorContains(t, mustParse(t, "p999>1s").TripsAtEnd(run), "5 calls never finished", "limit on p99.9")
}
