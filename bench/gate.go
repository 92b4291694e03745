package main

import (
	"fmt"
	"os/exec"
	"runtime"
	"sync"
)

const (
	diffTries   = 40
	diffsAtOnce = 8
	// A log-normal latency with a median of 20 ms and a sigma of 0.25.
	usualDelay = "delay:time=20ms,p99=35.78ms"
)

// diffAccuracy counts the gate's answers where the truth is known. To finish in
// minutes it runs many diffs at once, which only adds to the noise.
func diffAccuracy(r *rig) {
	busy := helper(bothCores, "spin")
	check(busy.Start())
	r.servers = append(r.servers, busy)
	baseline, _ := r.serveOn(bothCores, "--fault", usualDelay)
	var longest float64
	for _, c := range []struct {
		name   string
		faults []string
	}{
		{"identical servers", []string{"--fault", usualDelay}},
		{"25% slower", []string{"--fault", "delay:time=25ms,p99=44.72ms"}},
		{"2% take twice the old p99", []string{"--fault", usualDelay, "--fault", "delay:time=51ms,share=2%"}},
		{"2% fail", []string{"--fault", usualDelay, "--fault", "status:share=2%"}},
	} {
		candidate, _ := r.serveOn(bothCores, c.faults...)
		var mu sync.Mutex
		var running sync.WaitGroup
		codes := map[int]int{}
		for range diffsAtOnce {
			running.Go(func() {
				for range diffTries / diffsAtOnce {
					used := measureExit(exec.Command(*stampede, "diff", baseline, candidate, "--rate", "500"), 0, 1, 3)
					mu.Lock()
					codes[used.exitCode]++
					longest = max(longest, used.wall)
					mu.Unlock()
				}
			})
		}
		running.Wait()
		answers := fmt.Sprintf("%d pass, %d regressed, %d inconclusive", codes[0], codes[1], codes[3])
		if len(c.faults) == 2 && c.faults[1] == usualDelay {
			r.judge(c.name, answers, "≥ 34 pass, ≤ 1 regressed", codes[0] >= 34 && codes[1] <= 1)
		} else {
			r.judge(c.name, answers, "≥ 38 regressed", codes[1] >= 38)
		}
	}
	r.atMost("the longest diff", longest, 60, " s")
}

func spin([]string) error {
	for {
		runtime.Gosched()
	}
}
