package main

import (
	"fmt"

	"stampede/internal/human"
	"stampede/internal/result"
)

func throughput(r *rig) {
	r.need("nginx", "wrk", "hey", "vegeta")
	url := r.nginx() + "/"
	rates := medians(r.viaStampede(url), r.viaWrk(url), r.viaHey(url), r.viaVegeta(url))
	r.show("stampede, requests per CPU-second", "%s", human.Number(rates[0]))
	r.against("wrk", rates[0], rates[1], 1)
	r.against("hey", rates[0], rates[2], 3)
	r.against("vegeta", rates[0], rates[3], 3.5)
}

// against judges whether stampede's rate is at least goal times a peer's.
func (r *rig) against(peer string, ours, theirs, goal float64) {
	r.atLeast(fmt.Sprintf("against %s (%s)", peer, human.Number(theirs)), ours/theirs, goal, "×")
}

func openLoop(r *rig) {
	file, used := r.stampede(generatorCore, "run", r.nginx(), "--rate", "50000", "-d", "10s")
	run := file.Runs[0]
	measured := fmt.Sprintf("%s succeeded, %d dropped, in %s",
		human.Count(run.Calls.Succeeded), run.Calls.Dropped, human.MS(run.DurationMS))
	allOnTime := run.Calls.Succeeded == 500_000 && run.DurationMS < 10_100
	r.judge("50,000 calls a second for 10 s on one core", measured, "all, on time", allOnTime)
	lag := run.LatencyMS[result.Lag]
	r.show("lag p50, p99", "%s, %s", human.MS(*lag.P50), human.MS(*lag.P99))
	r.show("share of the core used", "%.0f%%", 100*used.cpu/used.wall)
}

func memory(r *rig) {
	url := r.nginx()
	for _, duration := range []string{"3s", "60s"} {
		file, used := r.stampede(generatorCore, "run", url, "-c", "64", "-d", duration)
		figure := fmt.Sprintf("64 connections for %s (%s calls)", duration, human.Count(file.Runs[0].Calls.Succeeded))
		r.atMost(figure, used.peakMB, 40, " MB")
	}
	file, used := r.stampede(generatorCore, "run", url+"/down", "--herd", "1000000", "-c", "64",
		"--retry", "fixed:delay=10m", "--drain", "20s", "--threshold", "success>=0%")
	run := file.Runs[0]
	if run.Attempts.Total != 1_000_000 || run.Calls.Cancelled != 1_000_000 {
		panic(fmt.Sprintf("not every call got as far as waiting: %+v", run.Calls))
	}
	r.atMost("1,000,000 calls waiting to retry", used.peakMB, 300, " MB")
}

func demoSync(r *rig) {
	file, used := r.stampede(bothCores, "demo")
	for _, run := range file.Runs {
		var sync float64
		if run.Analysis.Sync != nil {
			sync = *run.Analysis.Sync
		}
		if run.Label == "fixed" || run.Label == "exponential" {
			r.atLeast("sync of "+run.Label, sync, 0.5, "")
		} else {
			r.atMost("sync of "+run.Label, sync, 0.2, "")
		}
	}
	r.atMost("time taken", used.wall, 30, " s")
}
