package main

import (
	"fmt"
	"math"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"stampede/internal/result"
)

// within judges whether value is close to reference. The tolerance is a share of the reference.
func (r *rig) within(figure string, value, reference, tolerance float64) {
	goal := fmt.Sprintf("%.4g ± %g%%", reference, 100*tolerance)
	met := math.Abs(value-reference) <= tolerance*reference
	r.judge(figure, fmt.Sprintf("%.4g", value), goal, met)
}

// closedForms checks amplification and success when attempts fail independently.
func closedForms(r *rig) {
	for _, p := range []float64{0.2, 0.5, 1} {
		file, _ := r.stampede(bothCores, "compare", "--rate", "3000", "-n", "40000",
			"--fault", fmt.Sprint("status:share=", p),
			"--retry", "full:base=1ms,retries=3",
			"--retry", "full:base=1ms,retries=3,budget=10%")
		withoutBudget := 1 + p + p*p + p*p*p
		withBudget := min(withoutBudget, 1/(1-0.1*(1-p)))
		for i, want := range []struct {
			policy        string
			amplification float64
		}{
			{"3 retries", withoutBudget},
			{"with a 10% budget", withBudget},
		} {
			got := file.Runs[i].Analysis
			name := fmt.Sprintf("p = %g, %s", p, want.policy)
			r.within(name+": amplification", *got.Amplification, want.amplification, 0.03)
			r.within(name+": success", *got.Success, want.amplification*(1-p), 0.03)
		}
	}
}

// contention repeats the experiment of aws-samples/aws-arch-backoff-simulator.
// The references are that simulator's means over 100 trials.
func contention(r *rig) {
	for _, row := range []struct {
		policy    string
		reference [2]float64 // attempts of 50 clients, and of 100
		tolerance float64
	}{
		{"fixed:delay=0s", [2]float64{689, 2422}, 0.1},
		{"exponential:base=10ms,cap=2s", [2]float64{627, 1850}, 0.2},
		{"equal:base=10ms,cap=2s", [2]float64{347, 813}, 0.1},
		{"full:base=10ms,cap=2s", [2]float64{332, 796}, 0.1},
		{"decorrelated:base=5ms,cap=2s", [2]float64{376, 1002}, 0.1},
	} {
		for i, clients := range []int{50, 100} {
			figure := fmt.Sprintf("attempts of %d clients, `%s`", clients, row.policy)
			r.within(figure, r.meanAttemptsUnderContention(clients, row.policy), row.reference[i], row.tolerance)
		}
	}
}

func (r *rig) meanAttemptsUnderContention(clients int, policy string) float64 {
	const trials = 5
	var attempts atomic.Int64
	var running sync.WaitGroup
	for range trials {
		running.Go(func() {
			file, _ := r.stampede(bothCores, "run", "--herd", strconv.Itoa(clients),
				"--fault", "contention",
				"--retry", policy+",on=409,retries=unlimited")
			attempts.Add(file.Runs[0].Attempts.Total)
		})
		// Start the trials apart, so that they overlap only in their long, quiet tails.
		time.Sleep(2300 * time.Millisecond)
	}
	running.Wait()
	return float64(attempts.Load()) / trials
}

// metastable is the worked example of Bronson and others (HotOS 2021).
func metastable(r *rig) {
	file, _ := r.stampede(bothCores, "compare", "--rate", "280", "-d", "45s", "--timeout", "1s",
		"--fault", "stall:at=5s,for=10s", "--fault", "capacity:workers=30,service=100ms,queue=unlimited",
		"--retry", "fixed:delay=0s,retries=1", "--retry", "none")
	after := file.Runs[0].Traffic.Sum(20*time.Second, 45*time.Second)
	r.within("attempts a second after the stall, with one retry", float64(after.Attempts())/25, 560, 0.05)
	r.atMost("goodput then, as a share of the load", 100*float64(after.Succeeded)/float64(after.FirstTries), 5, "%")
	judgeVerdict := func(policy string, run *result.Run, want result.Verdict) {
		got := *run.Analysis.Verdict
		r.judge("verdict with "+policy, string(got), string(want), got == want)
	}
	judgeVerdict("one retry", file.Runs[0], result.Metastable)
	judgeVerdict("no retries", file.Runs[1], result.Draining)
}
