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

func tuned(t *testing.T, wantCode int, flags string) (*tune.Advice, string) {
	t.Helper()
	path, page := filepath.Join(t.TempDir(), "advice.json"), filepath.Join(t.TempDir(), "advice.html")
	stdout, _ := stampede(t, wantCode, append(strings.Fields("tune --seed 1 "+flags), "-o", path, "-o", page)...)
	testkit.Contains(t, testkit.Read(t, page), "Success against load", "Success against latency", "simulated")
	advice := new(tune.Advice)
	testkit.NoError(t, json.Unmarshal([]byte(testkit.Read(t, path)), advice))
	return advice, stdout
}

// The example of Bronson and others heals only below half of capacity. This is it at a tenth of its size.
func TestTheSafeRateIsWhereARetryStormStopsFeedingItself(t *testing.T) {
	onlyComputes(t)
	advice, stdout := tuned(t, 0, "--no-confirm --seeds 2 --rate 28 --timeout 1s --retry fixed:delay=0s,retries=1 "+
		"--fault stall:at=5s,for=10s --fault capacity:workers=3,service=100ms,queue=unlimited")
	testkit.Between(t, "the current safe rate", *advice.SafeRate, 13.5, 15.5)
	testkit.Between(t, "the chosen one", *advice.Chosen.Safe.Level, 20, 30)
	testkit.Contains(t, stdout, "SIMULATED", "metastable", "Ship "+*advice.Policy, "Nothing here was confirmed")
}

func TestAClosedLoopsSafeLoadIsInClients(t *testing.T) {
	onlyComputes(t)
	// Clients that never pause queue for 100ms each, and time out once there are over five of them.
	advice, stdout := tuned(t, 0, "--no-confirm --seeds 1 -c 3 --timeout 550ms --fault stall:at=3s,for=1s --fault capacity:workers=1,service=100ms,queue=unlimited")
	testkit.Between(t, "clients", *advice.SafeRate, 3, 5)
	testkit.Contains(t, stdout, "clients")
}

const smallHerd = " --herd 60 --fault status:code=503,for=300ms --fault capacity:workers=5,service=10ms,queue=5 "

func TestTheChosenPolicyMeetsTheConstraintsAndIsThenKept(t *testing.T) {
	constraints := "--threshold success>=100% --threshold p99<2s"
	advice, stdout := tuned(t, 0, "--retry fixed:delay=100ms"+smallHerd+constraints)
	testkit.Equal(t, "current, chosen, real runs", []any{advice.Current.Meets, advice.Chosen.Meets, len(advice.Confirmation.Checks)}, []any{false, true, 2})
	testkit.Contains(t, stdout, "Real HTTP against the bundled server", "have no settings that give these waits")
	stampede(t, 0, strings.Fields("run --simulate --seed 3 --retry "+*advice.Policy+smallHerd+constraints)...)

	again, stdout := tuned(t, 0, "--no-confirm --retry "+*advice.Policy+smallHerd+constraints)
	testkit.Equal(t, "keep", again.Keep, true)
	testkit.Contains(t, stdout, "Keep "+*advice.Policy)
}

func TestTuneNamesTheConstraintThatBinds(t *testing.T) {
	onlyComputes(t)
	for constraints, binding := range map[string]string{
		"--threshold p99<1m --threshold amplification<0.5":       "amplification<0.5 binds, since the best that any policy reached is 1.000",
		"--threshold success>=99% --threshold amplification<1.5": "binds; the policy that comes closest",
	} {
		advice, stdout := tuned(t, 1, "--no-confirm"+smallHerd+constraints)
		testkit.Equal(t, "policy", advice.Policy, nil)
		testkit.Contains(t, stdout, binding)
	}
}

func TestARampFindsAQuotaAndGoesNoHigher(t *testing.T) {
	var arrived atomic.Int64
	server := newTarget(t, func(w http.ResponseWriter, _ *http.Request) {
		if n := arrived.Add(1); n > 20 && n%2 == 0 { // the first step, and then half of the second
			w.WriteHeader(http.StatusTooManyRequests)
		}
	})
	_, stderr := stampede(t, 2, "tune", server.URL)
	testkit.Contains(t, stderr, "--ceiling")
	_, stdout := tuned(t, 0, server.URL+" --ceiling 160 --rate 5 --no-confirm --seeds 1")
	testkit.Equal(t, "calls at 10 and 20 a second", server.count(), 60)
	testkit.Contains(t, stdout, "limit:rate=", "A quota of", "The outage is stall")
}

func TestASafeRateIsBelowCapacityEvenWhereTimeoutsHideABacklog(t *testing.T) {
	onlyComputes(t)
	advice, _ := tuned(t, 0, "--no-confirm --seeds 1 --rate 10 --fault stall:at=5s,for=5s --fault capacity:workers=2,service=100ms,queue=unlimited")
	testkit.Between(t, "the safe rate", *advice.SafeRate, 19, 19.99)
}

func TestTuneSaysWhatAdviceAloneWouldHide(t *testing.T) {
	onlyComputes(t)
	_, stderr := stampede(t, exitUsage, "tune", "-d", "2s", "--fault", "status:at=3s,for=1s")
	testkit.Contains(t, stderr, "starts after the load has ended")
	for flags, says := range map[string]string{
		"--retry full:on=500" + smallHerd:                     "fail in a way that is never retried",
		"--retry aws-classic --herd 30 --fault limit:rate=10": "while aws-classic retries 500",
	} {
		_, stdout := tuned(t, 0, "--no-confirm "+flags)
		testkit.Contains(t, stdout, says)
	}
}
