package main

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"stampede/internal/config"
	"stampede/internal/result"
	"stampede/internal/testkit"
)

// onlyComputes marks a test that the race detector would slow tenfold, to no purpose.
func onlyComputes(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("left to make test")
	}
}

func simulated(t *testing.T, wantCode int, flags string) *result.Run {
	t.Helper()
	file, _ := measured(t, wantCode, strings.Fields("run --simulate --seed 1 "+flags)...)
	return file.Runs[0]
}

func TestSimulationMatchesTheClosedForms(t *testing.T) {
	onlyComputes(t)
	for policy, want := range map[string][2]float64{"": {1.875, 0.938}, ",budget=10%": {1.053, 0.526}} {
		a := simulated(t, 0, "--rate 1000 -n 100000 --fault status:share=50% --retry full:base=1ms,retries=3"+policy).Analysis
		testkit.Between(t, "amplification", *a.Amplification, want[0]-0.01, want[0]+0.01)
		testkit.Between(t, "success", *a.Success, want[1]-0.01, want[1]+0.01)
	}
}

func TestRoundTripAndSpreadAreModelled(t *testing.T) {
	run := simulated(t, 0, "--herd 1000 --spread 2s --rtt 40ms --fault delay:time=10ms")
	testkit.Equal(t, "latency", []float64{*run.LatencyMS[result.Call].Min, *run.LatencyMS[result.Call].Max}, []float64{50, 50})
	testkit.Equal(t, "first tries in each second", []int64{run.Seconds[0].FirstTries, run.Seconds[1].FirstTries}, []int64{500, 500})
	closed := simulated(t, 0, "-c 3 -d 1s --rtt 40ms --think 50ms --fault delay:time=10ms")
	testkit.Equal(t, "a closed loop's calls", closed.Calls.Succeeded, 30)
}

// Over real HTTP about 95% succeed. If they came back in a fixed order, the last in line would starve, and 88% would.
func TestClientsThatAreGivenOneInstantTakeTurnsAtLosing(t *testing.T) {
	file, _ := measured(t, 0, "demo", "gateway", "--simulate", "--seed", "1")
	testkit.Between(t, "success", *file.Runs[0].Analysis.Success, 0.90, 0.99)
}

func TestASimulationCanBeAborted(t *testing.T) {
	run := simulated(t, 1, "-d 1h --fault status:at=1m --abort-if success<90%")
	testkit.Between(t, "when it stopped", run.LoadMS, 60_000, 62_000)
}

func TestASeedGivesTheSameFilesAndEachSaysThatItIsSimulated(t *testing.T) {
	onlyComputes(t)
	for _, demo := range config.DemoNames() {
		var files [2]map[string]string
		for i := range files {
			dir := t.TempDir()
			args := []string{"demo", demo, "--simulate", "--seed", "3", "--log", filepath.Join(dir, "a.log")}
			for extension := range strings.FieldsSeq("json html svg md csv xml hlog") {
				args = append(args, "-o", filepath.Join(dir, "a."+extension))
			}
			stdout, _ := stampede(t, 0, args...)
			files[i] = map[string]string{"terminal": stdout}
			paths, _ := filepath.Glob(filepath.Join(dir, "*"))
			for _, path := range paths {
				files[i][filepath.Base(path)] = testkit.Read(t, path)
			}
		}
		for name, text := range files[0] {
			if text != files[1][name] || !strings.Contains(strings.ToLower(text), "simulated") {
				t.Errorf("%s of %s differs between runs, or is not marked", name, demo)
			}
		}
	}
}

func TestDiffNeverMixesSimulatedAndRealResults(t *testing.T) {
	actual, virtual := filepath.Join(t.TempDir(), "a.json"), filepath.Join(t.TempDir(), "b.json")
	stampede(t, 0, "run", "--fault", "delay:time=1ms", "-n", "2", "-o", actual)
	stampede(t, 0, "run", "--fault", "delay:time=1ms", "-n", "2", "-o", virtual, "--simulate")
	for _, other := range []string{actual, testkit.ClosedAddress()} {
		_, stderr := stampede(t, 2, "diff", virtual, other)
		testkit.Contains(t, stderr, "one result is simulated and the other is real")
	}
}

// Reading a result back checks that every call has a fate, and that the histograms add up.
func TestRandomSimulationsAccountForEveryAttempt(t *testing.T) {
	onlyComputes(t)
	random := rand.New(rand.NewPCG(1, 1))
	choices := map[string][]string{
		"load": {
			"--rate 300 -d 3s --warmup 1s",
			"--herd 200 --herd-every 1s -d 2s -c 20",
			"-c 9 -d 3s --think 20ms",
			"--ramp 0:500:2s --arrivals poisson",
			"-c 4 -n 50",
		},
		"policy": {
			"--retry envoy",
			"--retry full:budget=10%",
			"--retry openai",
			"--retry fixed:delay=0s,breaker=30%",
			"--retry grpc --deadline 300ms",
		},
		"limit": {"--timeout 100ms", "--drain 50ms", "--max-attempts 100", "--rtt 2s --timeout 1s", ""},
		"outage": {
			"--fault stall:at=500ms,for=1s",
			"--fault hang:share=5%",
			"--fault limit:concurrent=3",
			"--fault limit:rate=50,window=1s",
			"--fault contention",
		},
		"server": {
			"--fault capacity:workers=5,abandoned=drop",
			"--fault capacity:workers=5,queue=unlimited",
			"--fault stream:end=silence,events=2",
			"--fault drip",
		},
	}
	for seed := range 150 {
		flags := fmt.Sprint("--seed ", seed)
		for _, kind := range slices.Sorted(maps.Keys(choices)) {
			flags += " " + choices[kind][random.IntN(len(choices[kind]))]
		}
		run := simulated(t, 0, flags)
		var ended int64
		for _, count := range run.Server.Outcomes {
			ended += count
		}
		testkit.Equal(t, flags+": arrivals that ended", ended, run.Server.Arrivals)
		if !strings.Contains(flags, "warmup") {
			testkit.Equal(t, flags+": arrivals", run.Server.Arrivals, run.Attempts.Total)
		}
	}
}

func TestAGapBetweenPoissonArrivalsIsNoRelapse(t *testing.T) {
	onlyComputes(t)
	run := simulated(t, 0, "--rate 30 --arrivals poisson -d 5m --fault status:code=503,at=3s,for=2s --fault delay:time=800ms")
	testkit.Between(t, "recovery", *run.Analysis.RecoveryMS, 0, 1000)
}

func TestSteadyErrorsAreNoRelapseAndHideNone(t *testing.T) {
	onlyComputes(t)
	const noisy = "--rate 50 -d 5m --fault status:code=503,share=3% --fault status:code=500,at=4s,for=2s "
	for _, policy := range []string{"none", "full:base=100ms,retries=1"} {
		run := simulated(t, 0, noisy+"--retry "+policy)
		testkit.Between(t, policy+": recovery", *run.Analysis.RecoveryMS, 0, 1000)
	}
	// The queue that a stall leaves takes six seconds to clear.
	run := simulated(t, 0, "--rate 50 -d 2m --timeout 500ms --fault status:code=503,share=3% --fault stall:at=4s,for=6s "+
		"--fault capacity:workers=10,service=100ms,queue=unlimited")
	testkit.Between(t, "recovery from a backlog", *run.Analysis.RecoveryMS, 4500, 7000)
}

func TestAClientThatIsStillStuckHasNotRecovered(t *testing.T) {
	for _, flags := range []string{
		"-c 1 --think 500ms -d 9s --fault hang:at=3s,for=1s",
		"-c 2 --think 1s -d 18s --fault status:code=503,at=10s,for=1s --retry fixed:delay=30s",
		"--rate 1 --arrivals poisson -d 30s --timeout 1m --fault stall:at=20s,for=1s --fault hang:at=21s",
	} {
		testkit.Equal(t, flags, simulated(t, 0, flags).Analysis.RecoveryMS, nil)
	}
}

func TestASlowServiceIsNotAnOverloadedOne(t *testing.T) {
	const slow = "-d 30s --retry full --fault status:code=503,at=3s,for=1s " +
		"--fault capacity:workers=50,service=4s,queue=unlimited --rate "
	testkit.Equal(t, "with room to spare", *simulated(t, 0, slow+"5").Analysis.Verdict, result.Recovered)
	testkit.Equal(t, "with a growing queue", *simulated(t, 0, slow+"50").Analysis.Verdict, result.Overloaded)
}

func TestAServiceThatNeverWorkedHasNotCollapsed(t *testing.T) {
	const load = "--rate 10 -d 120s --retry full --fault status:code=503,for=1s,at="
	for flags, want := range map[string]result.Verdict{
		"30s --fault delay:time=20s":             result.Overloaded,
		"30s --fault hang":                       result.Overloaded,
		"5s --fault delay:time=4s --timeout 3s":  result.Overloaded,
		"3s --fault hang":                        result.Inconclusive, // no attempt had timed out yet
		"3s --fault hang:share=95%":              result.Inconclusive,
		"3s --fault delay:time=4s --timeout 3s":  result.Inconclusive,
		"3s --fault delay:time=4s --timeout 10s": result.Recovered,
	} {
		testkit.Equal(t, flags, *simulated(t, 0, load+flags).Analysis.Verdict, want)
	}
	gated := simulated(t, exitNoAnswer, load+"3s --fault hang --threshold verdict!=metastable")
	testkit.Contains(t, gated.Thresholds[0].Reason, "no call succeeded")
}

func TestASlowServiceCanStillCollapse(t *testing.T) {
	run := simulated(t, 0, "--rate 10 -d 200s --timeout 6s --retry fixed:delay=2s,retries=8 "+
		"--fault status:code=503,at=3s,for=10s --fault capacity:workers=50,service=4s,queue=unlimited")
	testkit.Equal(t, "verdict", *run.Analysis.Verdict, result.Metastable)
}
