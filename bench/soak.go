package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"stampede/internal/human"
)

const soakFlags = `
	--rate 2000 --timeout 500ms --retry full:base=100ms,retries=3,budget=50%,tokens=2000
	--idempotency-key --body {"n":{{seq}}}
	--fault status:code=503,at=5s,for=2s,every=20s
	--fault stall:at=15s,for=700ms,every=20s
	--fault reset:share=1%
	--fault hang:share=1%
	--fault truncate:share=1%
	--fault lose-reply:share=1%
	--fault capacity:workers=100,service=20ms,queue=200`

// soak sends ten minutes of load through every kind of fault, to the bundled
// server in the same process. The first minutes are left out, as pools fill.
func soak(r *rig) {
	const minutes = 10
	metrics := freeAddress()
	path := filepath.Join(r.dir, "soak.json")
	command := []string{*stampede, "run", "--metrics", metrics, "-o", path, "-d", fmt.Sprint(minutes, "m")}
	cmd := pinned(bothCores, append(command, strings.Fields(soakFlags)...)...)
	r.start(metrics, cmd)
	proc := fmt.Sprint("/proc/", cmd.Process.Pid)
	gauges := []struct {
		name string
		read func() float64
	}{
		{"memory, MB", func() float64 {
			status := must(os.ReadFile(proc + "/status"))
			return findNumber(`VmRSS:\s+(\d+)`, string(status)) / 1000
		}},
		{"descriptors", func() float64 {
			descriptors := must(os.ReadDir(proc + "/fd"))
			return float64(len(descriptors))
		}},
		{"goroutines", func() float64 {
			return findNumber(`(?m)^go_goroutines (\S+)`, fetch("http://"+metrics+"/metrics"))
		}},
	}
	var peaks [3][minutes]float64 // by gauge, then by minute
	// Stop early, since the gauges cannot be read once the process has ended.
	const sampleFor = minutes*time.Minute - 2*time.Second
	for began := time.Now(); time.Since(began) < sampleFor; time.Sleep(time.Second) {
		for i, gauge := range gauges {
			minute := time.Since(began) / time.Minute
			peaks[i][minute] = max(peaks[i][minute], gauge.read())
		}
	}
	check(cmd.Wait())
	run := readResult(path).Runs[0]
	r.show("calls, attempts", "%s, %s", human.Count(run.Calls.Scheduled), human.Count(run.Attempts.Total))
	for i, gauge := range gauges {
		early := slices.Max(peaks[i][2:5])
		late := slices.Max(peaks[i][7:])
		figure := "peak " + gauge.name + ": minutes 3 to 5, then 8 to 10"
		r.judge(figure, fmt.Sprintf("%.0f, %.0f", early, late), "≤ 15% more", late <= 1.15*early)
	}
}
