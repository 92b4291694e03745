package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"stampede/internal/analysis"
	"stampede/internal/outcome"
	"stampede/internal/record"
	"stampede/internal/result"
	"stampede/internal/retry"
)

func reports(r *rig) {
	r.need("script")
	url := r.nginx()
	path := filepath.Join(r.dir, "live.json")
	// script gives stampede a terminal, and runs on the server's core so that only stampede's side is measured.
	onTerminal := func(flags string) func() float64 {
		return func() float64 {
			command := fmt.Sprintf("taskset -c %s %s run %s -c 64 -d %s -o %s%s",
				generatorCore, *stampede, url, length.String(), path, flags)
			cmd := pinned(serverCore, "script", "-qec", command, os.DevNull)
			cmd.Env = append(os.Environ(), "TERM=xterm-256color", "CI=")
			used := measure(cmd)
			run := readResult(path).Runs[0]
			return float64(run.Calls.Succeeded) / used.cpu
		}
	}
	rates := medians(onTerminal(""), onTerminal(" --quiet"))
	r.atMost("the live view's cost in requests per CPU-second", 100*(1-rates[0]/rates[1]), 3, "%")

	page := filepath.Join(r.dir, "hour.html")
	hour := r.save("hour.json", syntheticResult(time.Hour, 1000, 0, 1))
	render := func() float64 {
		return measure(pinned(bothCores, *stampede, "report", hour, "-o", page)).wall
	}
	r.atMost("rendering the report of an hour-long run", medians(render)[0], 2, " s")
	size := must(os.Stat(page)).Size()
	r.atMost("its size", float64(size)/1e6, 3, " MB")
}

func merge(r *rig) {
	const shards, rate = 100, 50_000
	args := []string{"report"}
	for shard := range int64(shards) {
		file := syntheticResult(10*time.Minute, rate, shard, shards)
		args = append(args, r.save(fmt.Sprint(shard, ".json"), file))
	}
	file, used := r.stampede(bothCores, args...)
	if calls := file.Runs[0].Calls.Succeeded; calls != 600*rate {
		panic(fmt.Sprintf("the merged result has %d calls", calls))
	}
	r.atMost("merging 100 shards of ten minutes at 50,000 a second", used.wall, 5, " s")
	r.atMost("its memory", used.peakMB, 500, " MB")
	// With ninety shards missing, the merged result is partial.
	reportOfTen := append([]string{*stampede}, args[:1+10]...)
	usedByTen := measureExit(pinned(bothCores, reportOfTen...), exitInconclusive)
	r.show("against ten of them", "%.1f× as long", used.wall/usedByTen.wall)
}

func (r *rig) save(name string, file *result.File) string {
	path := filepath.Join(r.dir, name)
	out := must(os.Create(path))
	check(result.WriteJSON(out, file))
	check(out.Close())
	return path
}

// syntheticResult records one shard of a run without sending it: latency with a
// long tail, and one call in five retried.
func syntheticResult(length time.Duration, rate, shard, shards int64) *result.File {
	recorder := record.NewRecorder([]string{"GET /"}, nil)
	random := rand.New(rand.NewPCG(1, uint64(shard)))
	var calls int64
	for call := shard; call < rate*int64(length/time.Second); call += shards {
		due := time.Duration(call) * time.Second / time.Duration(rate)
		e := record.Event{Call: call, CallDue: due, Due: due}
		for e.Fate == retry.Retrying {
			e.Attempt++
			latency := time.Duration(2e7 * math.Exp(random.NormFloat64())) // log-normal, with a median of 20 ms
			e.Began = e.Due
			e.Sent = e.Due
			e.Done = e.Due + latency
			e.Outcome = outcome.Outcome(503)
			e.Wait = time.Duration(random.Int64N(1e9))
			if random.IntN(5) > 0 {
				e.Outcome = 200
				e.Fate = retry.Succeeded
				e.Wait = 0
			}
			recorder.Record([]record.Event{e})
			e.Due = e.Done + e.Wait
		}
		calls++
	}
	run := recorder.Run(calls)
	run.Policy = "full"
	run.Label = "full"
	run.LoadMS = result.MS(length)
	analysis.Analyze(run, nil)
	file := &result.File{Format: result.Format, Runs: []*result.Run{run}}
	if shards > 1 {
		file.Shards = &result.Shards{Count: int(shards), Parts: []result.Part{{Index: int(shard)}}}
	}
	return file
}
