package engine_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"stampede/internal/call"
	"stampede/internal/config"
	"stampede/internal/engine"
	"stampede/internal/result"
	"stampede/internal/scenario"
	"stampede/internal/testkit"
)

// build reads settings written as "name=value | name=value".
func build(t *testing.T, mode config.Mode, settings string) *scenario.Scenario {
	t.Helper()
	in := config.Input{}
	for setting := range strings.SplitSeq(settings, "|") {
		if name, value, ok := strings.Cut(strings.TrimSpace(setting), "="); ok {
			in[name] = append(in[name], config.Value{Text: value, Place: settings})
		}
	}
	built, err := config.Build(in, mode, nil)
	testkit.NoError(t, err)
	return &built.Scenario
}

func runAll(ctx context.Context, t *testing.T, s *scenario.Scenario) *result.File {
	t.Helper()
	runner, err := engine.New(s, engine.Host{})
	testkit.NoError(t, err)
	file, err := runner.Run(ctx, nil)
	testkit.NoError(t, err)
	return file
}

func runOne(t *testing.T, settings string) *result.Run {
	t.Helper()
	return runAll(t.Context(), t, build(t, config.Run, settings)).Runs[0]
}

// serve returns the URL of a server that gives every request one status, and a count of those requests.
func serve(t *testing.T, status int) (string, *atomic.Int64) {
	t.Helper()
	requests := new(atomic.Int64)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		w.WriteHeader(status)
	}))
	t.Cleanup(server.Close)
	return server.URL, requests
}

func TestARealTargetThatLetsNobodyInStopsTheRunEvenBehindFaults(t *testing.T) {
	for _, faults := range []string{"", "fault=delay:time=0s", "fault=status:code=503,share=50%"} {
		url, requests := serve(t, http.StatusUnauthorized)
		run := runOne(t, "concurrency=1 | calls=10000 | url="+url+" | "+faults)
		testkit.Equal(t, faults+": reason", run.NoAnswerReason, result.TargetDenied)
		testkit.Equal(t, faults+": requests", requests.Load(), call.FailFastCalls)
	}
}

func TestA401ThatACheckAsksForDoesNotStopTheRunThoughAFaultHidesIt(t *testing.T) {
	url, _ := serve(t, http.StatusUnauthorized)
	run := runOne(t, "concurrency=1 | calls=150 | check=status=401 | fault=truncate | url="+url)
	testkit.Equal(t, "reason", run.NoAnswerReason, "")
	testkit.Equal(t, "calls", run.Calls.Scheduled, 150)

	run = runOne(t, "concurrency=1 | calls=150 | check=status=200,404 | fault=truncate | url="+url)
	testkit.Equal(t, "reason, if the check asks for another status", run.NoAnswerReason, result.TargetDenied)
}

func TestAMissingTargetStopsTheRunEvenBehindFaults(t *testing.T) {
	run := runOne(t, "concurrency=1 | calls=10000 | fault=delay:time=0s | url=http://"+testkit.ClosedAddress())
	testkit.Equal(t, "reason", run.NoAnswerReason, result.TargetSilent)
	testkit.Equal(t, "calls", run.Calls.Scheduled, call.FailFastCalls)
}

func TestInjected401sInFrontOfAWorkingTargetDoNotStopTheRun(t *testing.T) {
	url, _ := serve(t, http.StatusOK)
	run := runOne(t, "concurrency=1 | calls=150 | fault=status:code=401 | url="+url)
	testkit.Equal(t, "outcomes", run.Attempts.Outcomes, map[string]int64{"401": 150})
}

func TestEachPolicyMeetsFreshFaults(t *testing.T) {
	s := build(t, config.Compare, "herd=3 | fault=limit:rate=1/h | retry=none | retry=none")
	for _, run := range runAll(t.Context(), t, s).Runs {
		testkit.Equal(t, run.Label, run.Attempts.Outcomes, map[string]int64{"200": 1, "429": 2})
	}
}

func TestPoliciesShareTheLimitOnRequests(t *testing.T) {
	url, requests := serve(t, http.StatusOK)
	s := build(t, config.Compare, "concurrency=2 | calls=100 | max-attempts=11 | settle=0s | retry=none | retry=none | url="+url)
	for _, run := range runAll(t.Context(), t, s).Runs {
		testkit.Equal(t, run.Label, []any{run.StopReason, run.Attempts.Total}, []any{result.StopMaxAttempts, int64(5)})
	}
	testkit.Equal(t, "requests", requests.Load(), 10)
}

func TestAnAbortedRunSparesTheTargetTheOtherPolicies(t *testing.T) {
	url, requests := serve(t, http.StatusInternalServerError)
	s := build(t, config.Compare, "herd=6 | abort-if=success<50% | retry=none | retry=fixed | url="+url)
	file := runAll(t.Context(), t, s)
	testkit.Equal(t, "skipped", file.Skipped, []string{"fixed"})
	testkit.Equal(t, "aborted, partial", []bool{file.Runs[0].Aborted, file.Runs[0].Partial}, []bool{true, true})
	testkit.Equal(t, "requests", requests.Load(), 6)
}

func TestAnInterruptedSimulationKeepsWhatItDid(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	run := runAll(ctx, t, build(t, config.Run, "simulate=true | rate=1000 | duration=24h | fault=delay:time=1ms")).Runs[0]
	testkit.Equal(t, "reason", run.StopReason, result.StopInterrupted)
	testkit.Equal(t, "calls that succeeded", run.Calls.Succeeded, 1)
}

func TestFaultWindowsAreJoinedAndLeaveTheWarmupOut(t *testing.T) {
	run := runOne(t, "simulate=true | rate=10 | duration=9s | warmup=2s | "+
		"fault=status:at=1s,for=2s,every=5s | fault=reset:at=7s,for=2s")
	testkit.Equal(t, "windows", run.FaultWindows, []result.Span{{FromMS: 0, ToMS: 1000}, {FromMS: 4000, ToMS: 7000}})
}

func TestInterleavedScenariosTakeTurnsWithANewSeedEachRound(t *testing.T) {
	s := build(t, config.Run, "simulate=true | herd=2 | seed=7 | fault=delay:time=1ms")
	var rounds []int
	results, err := engine.Interleave(t.Context(), []*scenario.Scenario{s, s}, engine.Host{}, 2, func(round int) {
		rounds = append(rounds, round)
	})
	testkit.NoError(t, err)
	testkit.Equal(t, "rounds", rounds, []int{1, 2})
	for _, files := range results {
		testkit.Equal(t, "seeds", []uint64{files[0].Seed, files[1].Seed}, []uint64{7, 8})
	}
}
