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

const metastableExample = "--rate 280 --timeout 1s --fault stall:at=5s,for=10s " +
	"--fault capacity:workers=30,service=100ms,queue=unlimited --retry fixed:delay=0s,retries=1"

func simulation(r *rig) {
	simulate := func(flags string) (attempts float64, used usage) {
		file, used := r.stampede(generatorCore, strings.Fields("run --simulate "+flags)...)
		return float64(file.Runs[0].Attempts.Total), used
	}
	speed := func(flags string) func() float64 {
		return func() float64 {
			attempts, used := simulate(flags)
			return attempts / used.cpu / 1e6
		}
	}
	speeds := medians(
		speed("--rate 2000 -d 20m --fault status:at=5s,for=3s,every=30s "+
			"--fault capacity:workers=150,service=50ms,queue=150 --retry full"),
		speed("--rate 10000 -d 3m --fault status:share=50% --retry full"),
		speed("-c 50 -d 6h --fault limit:rate=100,window=1s --retry full"),
		speed(metastableExample+" -d 30m"))
	names := []string{"outages and finite capacity", "half of all attempts failing", "a closed loop behind a quota"}
	for i, name := range names {
		r.atLeast("attempts per CPU-second, "+name, speeds[i], 3, " million")
	}
	r.show("the same in a metastable storm, whose queue grows to 470,000", "%.3g million", speeds[3])
	_, used := simulate("--herd 1000000 --fault status:for=2.5s --fault capacity --retry full")
	r.atMost("a herd of a million, with five retries each", used.wall, 5, " s")
	r.atMost("its memory", used.peakMB, 500, " MB")
}

func tuning(r *rig) {
	path := filepath.Join(r.dir, "advice.json")
	tune := func(flags string) usage {
		command := append([]string{*stampede, "tune", "-o", path}, strings.Fields(flags)...)
		return measure(pinned(bothCores, command...))
	}
	r.atMost("tune on the metastable example, with its confirmation", tune(metastableExample).wall, 120, " s")
	var advice struct {
		SafeRate float64 `json:"safe_rate"`
	}
	check(json.Unmarshal(must(os.ReadFile(path)), &advice))
	inRange := advice.SafeRate >= 135 && advice.SafeRate <= 155
	r.judge("its safe rate", human.Short(advice.SafeRate), "135 to 155", inRange)

	const busyService = "--rate 3000 --timeout 2s --fault status:code=503,at=5s,for=5s " +
		"--fault capacity:workers=200,service=50ms,queue=1000 --retry exponential"
	r.atMost("tune at 3,000 calls a second", tune(busyService).wall, 120, " s")
}

// tally sums up one policy's runs over several seeds: two means, and how often each verdict came.
type tally struct {
	success, amplification float64
	verdicts               map[string]int
}

// verdict returns the commonest verdict.
func (t *tally) verdict() string {
	byCount := func(a, b string) int { return t.verdicts[a] - t.verdicts[b] }
	return slices.MaxFunc(slices.Sorted(maps.Keys(t.verdicts)), byCount)
}

func (t *tally) String() string {
	text := fmt.Sprintf("%.1f%%, %.2f×", 100*t.success, t.amplification)
	if t.verdict() == human.None {
		return text
	}
	return text + ", " + t.verdict()
}

func (t *tally) agreesWith(actual *tally) bool {
	successAgrees := math.Abs(actual.success-t.success) <= 0.05
	amplificationAgrees := math.Abs(t.amplification/actual.amplification-1) <= 0.05
	return successAgrees && amplificationAgrees && actual.verdict() == t.verdict()
}

// agreement sets each demo beside its simulation, as means over five seeds. Its goal column is the real figure.
func agreement(r *rig) {
	for _, demo := range config.DemoNames() {
		actual, _ := r.tallyDemo(demo, "--simulate=false")
		simulated, runs := r.tallyDemo(demo, "--simulate")
		for _, run := range runs {
			got, want := simulated[run.Label], actual[run.Label]
			r.judge(demo+", "+run.Label, got.String(), want.String(), got.agreesWith(want))
		}
	}
}

// tallyDemo runs a demo with each seed. It returns a tally for each label, and the last seed's runs, which give their order.
func (r *rig) tallyDemo(demo, simulateFlag string) (tallies map[string]*tally, runs []*result.Run) {
	const seeds = 5
	tallies = map[string]*tally{}
	for seed := range seeds {
		file, _ := r.stampede(bothCores, "demo", demo, simulateFlag, "--seed", strconv.Itoa(seed+1))
		runs = file.Runs
		for _, run := range runs {
			t := cmp.Or(tallies[run.Label], &tally{verdicts: map[string]int{}})
			t.success += *run.Analysis.Success / seeds
			t.amplification += *run.Analysis.Amplification / seeds
			t.verdicts[human.Word(run.Analysis.Verdict)]++
			tallies[run.Label] = t
		}
	}
	return tallies, runs
}
