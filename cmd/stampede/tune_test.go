package main

import (
	"encoding/json"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"stampede/internal/testkit"
	"stampede/internal/tune"
)

// These tests cover tune's flags, files and exit codes. Those in internal/tune cover its advice.

// tuned runs tune, and returns its advice and what it printed.
func tuned(t *testing.T, wantCode int, flags string) (*tune.Advice, string) {
	t.Helper()
	advice, stdout, code := tunedWithAnyCode(t, flags)
	if code != wantCode {
		t.Fatalf("tune %s exited with %d, want %d\n%s", flags, code, wantCode, stdout)
	}
	return advice, stdout
}

func tunedWithAnyCode(t *testing.T, flags string) (advice *tune.Advice, stdout string, code int) {
	t.Helper()
	jsonPath := filepath.Join(t.TempDir(), "advice.json")
	htmlPath := filepath.Join(t.TempDir(), "advice.html")
	args := append(strings.Fields("tune --seed 1 "+flags), "-o", jsonPath, "-o", htmlPath)
	var out, errOut output
	code = execute(t.Context(), args, &out, &errOut)
	t.Log(errOut.String())

	testkit.Contains(t, testkit.Read(t, htmlPath), "Success against load", "Success against latency", "simulated")
	advice = new(tune.Advice)
	testkit.NoError(t, json.Unmarshal([]byte(testkit.Read(t, jsonPath)), advice))
	return advice, out.String(), code
}

const smallHerd = " --herd 60 --fault status:code=503,for=300ms --fault capacity:workers=5,service=10ms,queue=5 "

func TestTheChosenPolicyMeetsTheConstraintsAndIsThenKept(t *testing.T) {
	onlyComputes(t)
	const scenario = smallHerd + "--threshold success>=100% --threshold p99<2s"
	advice, _ := tuned(t, 0, "--no-confirm --seeds 3 --retry fixed:delay=100ms"+scenario)
	testkit.Equal(t, "the current policy meets the constraints", advice.Current.Meets, false)
	testkit.Equal(t, "the chosen one does", advice.Chosen.Meets, true)
	stampede(t, 0, strings.Fields("run --simulate --seed 3 --retry "+*advice.Policy+scenario)...)

	again, stdout := tuned(t, 0, "--no-confirm --seeds 3 --retry "+*advice.Policy+scenario)
	testkit.Equal(t, "decision", again.Decision, tune.Keep)
	testkit.Contains(t, stdout, "Keep "+*advice.Policy)
}

func TestAdviceThatRealHTTPConfirmsIsShipped(t *testing.T) {
	// The seed decides which attempts fail, so a busy machine changes only their latency.
	const flags = "--library openai --seeds 2 --herd 40 --fault status:code=503,share=30% " +
		"--threshold success>=100% --threshold max<1m"
	// tune rightly disputes a real run in which the machine stalled. A bug would be disputed on every try.
	const maxTries = 5
	advice, stdout, code := tunedWithAnyCode(t, flags)
	for try := 1; advice.Decision == tune.Disputed && try < maxTries; try++ {
		advice, stdout, code = tunedWithAnyCode(t, flags)
	}
	testkit.Equal(t, "decision", advice.Decision, tune.Ship)
	testkit.Equal(t, "exit code", code, 0)
	testkit.Equal(t, "the current policy's real run meets the constraints", advice.Confirmation.Checks[0].Real.Meets, false)
	testkit.Equal(t, "the chosen policy's does", advice.Confirmation.Checks[1].Real.Meets, true)
	testkit.Contains(t, stdout, "Real HTTP against the bundled server agrees", "Ship these settings for openai.")
}

func TestALibraryThatCannotMeetTheConstraintsFails(t *testing.T) {
	onlyComputes(t)
	advice, stdout := tuned(t, exitGateFailed,
		"--no-confirm --seeds 1 --retry aws-classic --herd 30 --fault limit:rate=10 --threshold success>=99%")
	testkit.Equal(t, "decision", advice.Decision, tune.Unmet)
	testkit.Equal(t, "settings", advice.Settings, nil)
	testkit.Contains(t, stdout, "never retried", "The second choice meets the constraints")
}

func TestTuneNamesTheConstraintThatIsNotMet(t *testing.T) {
	onlyComputes(t)
	for constraints, want := range map[string]string{
		"--threshold p99<1m --threshold amplification<0.5": "no policy that was tried meets amplification<0.5; " +
			"the best reached 1.000",
		"--threshold success>=99% --threshold amplification<1.5": "the closest policy misses",
	} {
		advice, stdout := tuned(t, exitGateFailed, "--no-confirm --seeds 1"+smallHerd+constraints)
		testkit.Equal(t, "policy", advice.Policy, nil)
		testkit.Contains(t, stdout, want)
	}
}

func TestTuneRefusesWhatItCannotTune(t *testing.T) {
	const write = " --body x --fault status:at=1s,for=1s"
	for flags, want := range map[string][]string{
		"--library gto --fault hang":            {"--library", "got"},
		"--seeds 0 --fault hang":                {"--seeds", "1 to 50"},
		"--ceiling 5 --fault hang":              {"--ceiling", "no URL"},
		"-d 2s --fault status:at=3s,for=1s":     {"starts after the load has ended"},
		"--retry got" + write:                   {"nothing to tune", "--idempotency-key"},
		"--retry tenacity:unsafe=false" + write: {"nothing to tune"},
	} {
		_, stderr := stampede(t, exitUsage, strings.Fields("tune "+flags)...)
		testkit.Contains(t, stderr, want...)
	}
}

func TestARampFindsAQuotaAndGoesNoHigher(t *testing.T) {
	var arrived atomic.Int64
	server := newTarget(t, func(w http.ResponseWriter, _ *http.Request) {
		if arrived.Add(1)%2 == 0 {
			w.WriteHeader(http.StatusTooManyRequests)
		}
	})
	_, stderr := stampede(t, exitUsage, "tune", server.URL)
	testkit.Contains(t, stderr, "--ceiling")

	_, stdout := tuned(t, 0, server.URL+" --ceiling 160 --rate 1 --no-confirm --seeds 1")
	testkit.Equal(t, "calls in the first step, at 10 a second", server.count(), 20)
	testkit.Contains(t, stdout, "limit:rate=", "has a quota of", "The outage is stall")
}
