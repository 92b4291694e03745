package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"stampede/internal/config"
	"stampede/internal/human"
	"stampede/internal/result"
)

const metastableExample = "--rate 280 --timeout 1s --fault stall:at=5s,for=10s --fault capacity:workers=30,service=100ms,queue=unlimited --retry fixed:delay=0s,retries=1"

func simulation(r *rig) {
	run := func(flags string) (float64, usage) {
		file, used := r.stampede(generatorCore, strings.Fields("run --simulate "+flags)...)
		return float64(file.Runs[0].Attempts.Total), used
	}
	speed := func(flags string) func() float64 {
		return func() float64 {
			attempts, used := run(flags)
			return attempts / used.cpu / 1e6
		}
	}
	speeds := medians(
		speed("--rate 2000 -d 20m --fault status:at=5s,for=3s,every=30s --fault capacity:workers=150,service=50ms,queue=150 --retry full"),
		speed("--rate 10000 -d 3m --fault status:share=50% --retry full"),
		speed("-c 50 -d 6h --fault limit:rate=100,window=1s --retry full"),
		speed(metastableExample+" -d 30m"))
	for i, name := range []string{"outages and finite capacity", "half of all attempts failing", "a closed loop behind a quota"} {
		r.atLeast("attempts per CPU-second, "+name, speeds[i], 3, " million")
	}
	r.show("the same in a metastable storm, whose queue grows to 470,000", "%.3g million", speeds[3])
	_, used := run("--herd 1000000 --fault status:for=2.5s --fault capacity --retry full")
	r.atMost("a herd of a million, with five retries each", used.wall, 5, " s")
	r.atMost("its memory", used.peakMB, 500, " MB")
}

func tuning(r *rig) {
	path := filepath.Join(r.dir, "advice.json")
	tune := func(flags string) usage {
		return measure(pinned(bothCores, append([]string{*stampede, "tune", "-o", path}, strings.Fields(flags)...)...))
	}
	r.atMost("tune on the metastable example, with its confirmation", tune(metastableExample).wall, 120, " s")
	var advice struct {
		SafeRate float64 `json:"safe_rate"`
	}
	check(json.Unmarshal(must(os.ReadFile(path)), &advice))
	r.judge("its safe rate", human.Short(advice.SafeRate), "135 to 155", advice.SafeRate >= 135 && advice.SafeRate <= 155)
	r.atMost("tune at 3,000 calls a second", tune("--rate 3000 --timeout 2s --fault status:code=503,at=5s,for=5s "+
		"--fault capacity:workers=200,service=50ms,queue=1000 --retry exponential").wall, 120, " s")
}

// tally is a policy's runs over several seeds.
type tally struct {
	success, amplification float64
	verdicts               map[string]int
}

func (t *tally) verdict() string {
	return slices.MaxFunc(slices.Sorted(maps.Keys(t.verdicts)), func(a, b string) int { return t.verdicts[a] - t.verdicts[b] })
}

func (t *tally) String() string {
	return strings.TrimSuffix(fmt.Sprintf("%.1f%%, %.2f×, %s", 100*t.success, t.amplification, t.verdict()), ", "+human.None)
}

// agreement sets each demo beside its simulation, as means over five seeds. Its goal column is the real figure.
func agreement(r *rig) {
	const seeds = 5
	for _, demo := range config.DemoNames() {
		var tallies [2]map[string]*tally
		var runs []*result.Run
		for i, flag := range []string{"--simulate=false", "--simulate"} {
			tallies[i] = map[string]*tally{}
			for seed := range seeds {
				file, _ := r.stampede(bothCores, "demo", demo, flag, "--seed", strconv.Itoa(seed+1))
				runs = file.Runs
				for _, run := range runs {
					t := cmp.Or(tallies[i][run.Label], &tally{verdicts: map[string]int{}})
					t.success += *run.Analysis.Success / seeds
					t.amplification += *run.Analysis.Amplification / seeds
					t.verdicts[human.Word(run.Analysis.Verdict)]++
					tallies[i][run.Label] = t
				}
			}
		}
		for _, run := range runs {
			actual, simulated := tallies[0][run.Label], tallies[1][run.Label]
			r.judge(demo+", "+run.Label, simulated.String(), actual.String(), math.Abs(actual.success-simulated.success) <= 0.05 &&
				math.Abs(simulated.amplification/actual.amplification-1) <= 0.05 && actual.verdict() == simulated.verdict())
		}
	}
}
