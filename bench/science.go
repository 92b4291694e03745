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

func (r *rig) within(figure string, value, reference, tolerance float64) {
	r.judge(figure, fmt.Sprintf("%.4g", value), fmt.Sprintf("%.4g ± %g%%", reference, 100*tolerance), math.Abs(value-reference) <= tolerance*reference)
}

// closedForms checks amplification and success when attempts fail independently.
func closedForms(r *rig) {
	for _, p := range []float64{0.2, 0.5, 1} {
		file, _ := r.stampede(bothCores, "compare", "--rate", "3000", "-n", "40000", "--fault", fmt.Sprint("status:share=", p),
			"--retry", "full:base=1ms,retries=3", "--retry", "full:base=1ms,retries=3,budget=10%")
		free := 1 + p + p*p + p*p*p
		for i, amplification := range []float64{free, min(free, 1/(1-0.1*(1-p)))} {
			a, name := file.Runs[i].Analysis, fmt.Sprintf("p = %g, %s", p, []string{"3 retries", "with a 10% budget"}[i])
			r.within(name+": amplification", *a.Amplification, amplification, 0.03)
			r.within(name+": success", *a.Success, amplification*(1-p), 0.03)
		}
	}
}

// contention repeats the experiment of aws-samples/aws-arch-backoff-simulator.
// The references are that simulator's means over 100 trials.
func contention(r *rig) {
	const trials = 5
	for _, row := range []struct {
		policy    string
		reference [2]float64
		tolerance float64
	}{
		{"fixed:delay=0s", [2]float64{689, 2422}, 0.1},
		{"exponential:base=10ms,cap=2s", [2]float64{627, 1850}, 0.2},
		{"equal:base=10ms,cap=2s", [2]float64{347, 813}, 0.1},
		{"full:base=10ms,cap=2s", [2]float64{332, 796}, 0.1},
		{"decorrelated:base=5ms,cap=2s", [2]float64{376, 1002}, 0.1},
	} {
		for i, clients := range []int{50, 100} {
			var attempts atomic.Int64
			var running sync.WaitGroup
			for range trials {
				running.Go(func() {
					file, _ := r.stampede(bothCores, "run", "--herd", strconv.Itoa(clients), "--fault", "contention", "--retry", row.policy+",on=409,retries=unlimited")
					attempts.Add(file.Runs[0].Attempts.Total)
				})
				time.Sleep(2300 * time.Millisecond) // trials overlap only in their long, quiet tails
			}
			running.Wait()
			r.within(fmt.Sprintf("attempts of %d clients, `%s`", clients, row.policy), float64(attempts.Load())/trials, row.reference[i], row.tolerance)
		}
	}
}

// metastable is the worked example of Bronson and others (HotOS 2021).
func metastable(r *rig) {
	file, _ := r.stampede(bothCores, "compare", "--rate", "280", "-d", "45s", "--timeout", "1s",
		"--fault", "stall:at=5s,for=10s", "--fault", "capacity:workers=30,service=100ms,queue=unlimited",
		"--retry", "fixed:delay=0s,retries=1", "--retry", "none")
	after := file.Runs[0].Traffic.Sum(20*time.Second, 45*time.Second)
	r.within("attempts a second after the stall, with one retry", float64(after.Attempts())/25, 560, 0.05)
	r.atMost("goodput then, as a share of the load", 100*float64(after.Succeeded)/float64(after.FirstTries), 5, "%")
	for i, want := range []result.Verdict{result.Metastable, result.Draining} {
		got := *file.Runs[i].Analysis.Verdict
		r.judge("verdict with "+[]string{"one retry", "no retries"}[i], string(got), string(want), got == want)
	}
}
