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
			cmd := pinned(serverCore, "script", "-qec", "taskset -c "+generatorCore+" "+*stampede+" run "+url+" -c 64 -d "+length.String()+" -o "+path+flags, os.DevNull)
			cmd.Env = append(os.Environ(), "TERM=xterm-256color", "CI=")
			used := measure(cmd)
			return float64(must(result.Read(path)).Runs[0].Calls.Succeeded) / used.cpu
		}
	}
	rates := medians(onTerminal(""), onTerminal(" --quiet"))
	r.atMost("the live view's cost in requests per CPU-second", 100*(1-rates[0]/rates[1]), 3, "%")

	page := filepath.Join(r.dir, "hour.html")
	hour := r.save("hour.json", madeUpResult(time.Hour, 1000, 0, 1))
	r.atMost("rendering the report of an hour-long run", medians(func() float64 { return measure(pinned(bothCores, *stampede, "report", hour, "-o", page)).wall })[0], 2, " s")
	r.atMost("its size", float64(must(os.Stat(page)).Size())/1e6, 3, " MB")
}

func merge(r *rig) {
	const shards, rate = 100, 50_000
	args := []string{"report"}
	for shard := range int64(shards) {
		args = append(args, r.save(fmt.Sprint(shard, ".json"), madeUpResult(10*time.Minute, rate, shard, shards)))
	}
	file, used := r.stampede(bothCores, args...)
	if calls := file.Runs[0].Calls.Succeeded; calls != 600*rate {
		panic(fmt.Sprintf("the merged result has %d calls", calls))
	}
	r.atMost("merging 100 shards of ten minutes at 50,000 a second", used.wall, 5, " s")
	r.atMost("its memory", used.peakMB, 500, " MB")
	r.show("against ten of them", "%.1f× as long", used.wall/measureExit(pinned(bothCores, append([]string{*stampede}, args[:11]...)...), 3).wall)
}

func (r *rig) save(name string, file *result.File) string {
	path := filepath.Join(r.dir, name)
	out := must(os.Create(path))
	check(result.WriteJSON(out, file))
	check(out.Close())
	return path
}

// madeUpResult records one shard of a run without sending it: latency with a
// long tail, and one call in five retried.
func madeUpResult(length time.Duration, rate, shard, shards int64) *result.File {
	recorder, random := record.NewRecorder([]string{"GET /"}, nil), rand.New(rand.NewPCG(1, uint64(shard)))
	var calls int64
	for call := shard; call < rate*int64(length/time.Second); call += shards {
		due := time.Duration(call) * time.Second / time.Duration(rate)
		e := record.Event{Call: call, CallDue: due, Due: due}
		for e.Fate == retry.Retrying {
			e.Attempt++
			e.Began, e.Sent, e.Done = e.Due, e.Due, e.Due+time.Duration(2e7*math.Exp(random.NormFloat64()))
			if e.Outcome, e.Wait = outcome.Outcome(503), time.Duration(random.Int64N(1e9)); random.IntN(5) > 0 {
				e.Outcome, e.Fate, e.Wait = 200, retry.Succeeded, 0
			}
			recorder.Record([]record.Event{e})
			e.Due = e.Done + e.Wait
		}
		calls++
	}
	run := recorder.Run(calls)
	run.Policy, run.Label, run.LoadMS = "full", "full", result.MS(length)
	analysis.Analyze(run, nil)
	file := &result.File{Format: result.Format, Runs: []*result.Run{run}}
	if shards > 1 {
		file.Shards = &result.Shards{Count: int(shards), Parts: []result.Part{{Index: int(shard)}}}
	}
	return file
}
