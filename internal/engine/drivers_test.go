package engine_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"stampede/internal/fault"
	"stampede/internal/result"
	"stampede/internal/testkit"
)

var driverCases = flag.Int("driver-cases", 250, "how many random scenarios to run on both drivers")

// outcomes is all of a run that does not depend on how long things took.
func outcomes(t *testing.T, run *result.Run) string {
	t.Helper()
	server := *run.Server
	server.Series = nil
	text, err := json.Marshal(map[string]any{
		"calls":         run.Calls,
		"attempts":      run.Attempts.Outcomes,
		"failed checks": run.Attempts.FailedChecks,
		"first bytes":   run.LatencyMS[result.FirstByte].Count,
		"stopped":       run.StopReason,
		"no answer":     run.NoAnswerReason,
		"server":        server,
	})
	testkit.NoError(t, err)
	return string(text)
}

// checkAgreement fails unless a real run of the settings ends as the simulated one did, and says whether
// the first did. A machine that stalls can change a real run, but not each time, as a fault in a driver would.
func checkAgreement(t *testing.T, settings string, simulated *result.Run) (atOnce bool) {
	t.Helper()
	const tries = 4
	want, got := outcomes(t, simulated), ""
	for try := range tries {
		got = outcomes(t, runOne(t, settings))
		if got == want {
			return try == 0
		}
	}
	t.Errorf("%s\n     real: %s\nsimulated: %s", settings, got, want)
	return false
}

// randomSettings draws a small scenario whose outcomes do not hang on a close race.
func randomSettings(random *rand.Rand) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] + " | " }
	settings := fmt.Sprint("seed=", random.IntN(1000), " | ")

	// Chance, shared budgets and limits on requests depend on the order of attempts, which only one client fixes.
	share, shared := "", ""
	if oneClient := random.IntN(2) == 0; oneClient {
		settings += "concurrency=1 | calls=6 | " + pick("", "", "max-attempts=5", "think=1ms")
		share = "share=50%,"
		shared = []string{"", ",budget=20%,tokens=2", ",breaker=50%"}[random.IntN(3)]
	} else {
		settings += pick("herd=4", "rate=1000 | calls=4", "concurrency=2 | calls=4", "herd=4 | concurrency=2")
	}
	settings += pick("method=GET", "method=HEAD", "method=PUT", "method=POST", "method=POST", "method=LOCK")
	settings += pick("", "", "idempotency-key=true", "header=Idempotency-Key: {{uuid}}")
	if share != "" {
		settings += pick("", "", "header=Idempotency-Key: fixed", "header=Idempotency-Key: {{int 1 3}}", "header=Stampede-Call:")
	}
	settings += pick("", "", "", "check=status=404,200", "check=status!=200")
	settings += pick("", "", "", "http=2")
	settings += pick(
		"retry=none",
		"retry=fixed:delay=1ms,retries=2"+shared,
		"retry=full:base=1ms,retries=3,unsafe=true"+shared,
		"retry=full:base=1ms,retries=1,on=302+404+check+truncated"+shared,
		"retry=openai:base=1ms",
		"retry=stripe-node:base=1ms",
		"retry=aws-classic:base=1ms",
		"retry=go-retryablehttp:base=1ms",
	)
	for range 1 + random.IntN(3) {
		fault := strings.TrimSuffix(pick(
			"status:code=204,", "status:code=302,", "status:code=304,", "status:code=401,", "status:code=404,", "status:code=500,",
			"status:code=503,retry-after=0s,", "status:code=429,retry-after=1h,",
			"reset:", "truncate:", "lose-reply:", "delay:time=1ms,", "drip:gap=1ms,bytes=8,",
			"stream:events=2,gap=1ms,", "stream:events=2,gap=1ms,end=error,", "stream:events=2,gap=1ms,end=break,",
			"stream:events=0,end=break,", "stream:events=0,",
		), " | ")
		settings += "fault=" + strings.TrimRight(fault+share, ":,") + " | "
	}
	return settings
}

func TestRandomScenariosEndAlikeOnBothDrivers(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 1))
	repeated := 0
	for compared := 0; compared < *driverCases; {
		settings := randomSettings(random)
		simulated := runOne(t, settings+"simulate=true")
		if simulated.TookMS() > 100 { // some libraries would wait out the hour's Retry-After
			continue
		}
		if !checkAgreement(t, settings, simulated) {
			repeated++
		}
		compared++
	}
	testkit.Between(t, "scenarios that disagreed at first, as a race in a driver would make many", repeated, 0, *driverCases/25)
}

func TestTimeLimitsAndStopsEndAlikeOnBothDrivers(t *testing.T) {
	t.Parallel()
	const herd = "herd=3 | retry=fixed:delay=1ms,retries=1 | "
	for _, settings := range []string{
		herd + "fault=hang | timeout=100ms",
		herd + "fault=status:code=503 | max-attempts=3 | concurrency=1",
		herd + "fault=hang | deadline=100ms",
		herd + "fault=stall | drain=100ms",
		herd + "fault=stream:events=1000,gap=1ms | drain=200ms",
		herd + "fault=drip:gap=1s | timeout=200ms",
		herd + "fault=drip:gap=1s | timeout=200ms | method=HEAD",
		herd + "fault=stream:events=1,gap=1ms,end=silence | timeout=200ms",
		herd + "fault=stream:events=1,gap=1ms,end=silence | fault=lose-reply | timeout=200ms",
		herd + "fault=stream:events=1,gap=1h | method=HEAD",
		herd + "fault=drip:gap=1s | fault=stream:events=1,gap=1ms | timeout=200ms",
		"herd=3 | retry=aws-classic:base=1ms | fault=drip:gap=1s | fault=status:code=503 | timeout=300ms",
		"herd=3 | retry=openai:base=1ms,retries=1 | fault=drip:gap=20ms | fault=status:code=503 | timeout=200ms",
		"herd=3 | retry=fixed:delay=1h | fault=status:code=503 | drain=100ms",
	} {
		t.Run(settings, func(t *testing.T) {
			t.Parallel()
			checkAgreement(t, settings, runOne(t, settings+" | simulate=true"))
		})
	}
}

// onBothDrivers runs check on a real and on a simulated run of the settings.
func onBothDrivers(t *testing.T, settings string, check func(*testing.T, *result.Run)) {
	t.Helper()
	t.Parallel()
	t.Run("real", func(t *testing.T) { check(t, runOne(t, settings)) })
	t.Run("simulated", func(t *testing.T) { check(t, runOne(t, settings+" | simulate=true")) })
}

func TestInjected401sAreAnOutageAndNoReasonToStop(t *testing.T) {
	onBothDrivers(t, "rate=200 | duration=2s | fault=status:code=401,for=1s", func(t *testing.T, run *result.Run) {
		testkit.Equal(t, "why it stopped", run.StopReason, "")
		testkit.Equal(t, "calls", run.Calls.Succeeded+run.Calls.Failed, 400)
		testkit.Between(t, "calls that succeeded", run.Calls.Succeeded, 1, 399)
	})
}

func TestCallsThatShareAnIdempotencyKeyAreOneWrite(t *testing.T) {
	const settings = "concurrency=1 | calls=10 | method=POST | header=Idempotency-Key: fixed | fault=delay:time=1ms"
	onBothDrivers(t, settings, func(t *testing.T, run *result.Run) {
		testkit.Equal(t, "writes, replayed", []int64{run.Server.Writes, run.Server.WritesReplayed}, []int64{1, 9})
	})
}

func TestTruncatingAResponseWithNoBodyClosesTheConnection(t *testing.T) {
	onBothDrivers(t, "herd=2 | method=HEAD | fault=truncate", func(t *testing.T, run *result.Run) {
		testkit.Equal(t, "outcomes", run.Attempts.Outcomes, map[string]int64{"closed": 2})
	})
}

func TestAttemptsInFlightMayFinishWhenARunIsAborted(t *testing.T) {
	const settings = "rate=100 | duration=1m | fault=delay:time=100ms | fault=status:code=500 | abort-if=success<99%"
	onBothDrivers(t, settings, func(t *testing.T, run *result.Run) {
		testkit.Equal(t, "why it stopped", run.StopReason, result.StopAbortIf)
		testkit.Equal(t, "outcomes", run.Attempts.Outcomes, map[string]int64{"500": run.Attempts.Total})
	})
}

func TestEveryFaultEndsAlikeOnBothDrivers(t *testing.T) {
	t.Parallel()
	for _, kind := range fault.Kinds {
		t.Run(kind.Name, func(t *testing.T) {
			t.Parallel()
			settings := "seed=1 | herd=1 | timeout=500ms | fault=" + kind.Example
			checkAgreement(t, settings, runOne(t, settings+" | simulate=true"))
		})
	}
}
