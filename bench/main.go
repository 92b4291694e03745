// Command bench measures stampede beside its peers, on loopback, and prints
// each figure against its goal. It needs Linux and two cores; see
// docs/performance.md.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"
	"time"
)

var (
	stampede = flag.String("stampede", "bin/stampede", "the binary to measure")
	rounds   = flag.Int("rounds", 5, "how many rounds to take each median over")
	only     = flag.String("only", "", "run only the cases of the diff suite whose names contain this text")
	length   = flag.Duration("length", 3*time.Second, "how long one round of load lasts")
)

type suite struct {
	name string
	run  func(*rig)
}

// suites run by default. The others take longer, and have make targets of their own.
var (
	suites = []suite{
		{"throughput", throughput},
		{"open-loop", openLoop},
		{"pacing", pacing},
		{"memory", memory},
		{"demo", demoSync},
		{"server", faultServer},
		{"protocols", protocols},
		{"payloads", payloads},
		{"targets", targetFiles},
		{"reports", reports},
		{"presets", presets},
		{"features", features},
		{"merge", merge},
		{"simulation", simulation},
		{"tune", tuning},
	}
	otherSuites = []suite{
		{"closed-forms", closedForms},
		{"contention", contention},
		{"metastable", metastable},
		{"diff", diffAccuracy},
		{"agreement", agreement},
		{"soak", soak},
	}
)

func main() {
	log.SetFlags(0)
	if name := os.Getenv(helperVariable); name != "" {
		if err := helpers[name](os.Args[1:]); err != nil {
			log.Fatal(err)
		}
		return
	}
	flag.Parse()
	chosen := suites
	if flag.NArg() > 0 {
		chosen = nil
	}
	all := slices.Concat(suites, otherSuites)
	for _, name := range flag.Args() {
		at := slices.IndexFunc(all, func(s suite) bool { return s.name == name })
		if at < 0 {
			log.Fatalf("there is no suite %q", name)
		}
		chosen = append(chosen, all[at])
	}
	os.Exit(runSuites(chosen))
}

func runSuites(chosen []suite) (exitCode int) {
	r := newRig()
	defer r.close()
	defer func() {
		if failure := recover(); failure != nil {
			log.Print("bench: ", failure)
			exitCode = 2
		}
	}()
	for _, s := range chosen {
		fmt.Printf("\n## %s\n\n| Figure | Measured | Goal | |\n|---|---|---|---|\n", s.name)
		s.run(r)
		r.stopAll()
	}
	if len(r.missed) > 0 {
		fmt.Printf("\nMissed: %s\n", strings.Join(r.missed, "; "))
		return 1
	}
	return 0
}

// show prints a figure that has no goal.
func (r *rig) show(figure, format string, args ...any) {
	fmt.Printf("| %s | %s | | |\n", figure, fmt.Sprintf(format, args...))
}

// judge prints a figure, its goal, and whether it met that.
func (r *rig) judge(figure, measured, goal string, met bool) {
	verdict := "met"
	if !met {
		verdict = "MISSED"
		r.missed = append(r.missed, figure)
	}
	fmt.Printf("| %s | %s | %s | %s |\n", figure, measured, goal, verdict)
}

func (r *rig) atLeast(figure string, value, goal float64, unit string) {
	r.judge(figure, fmt.Sprintf("%.3g%s", value, unit), fmt.Sprintf("≥ %g%s", goal, unit), value >= goal)
}

func (r *rig) atMost(figure string, value, goal float64, unit string) {
	r.judge(figure, fmt.Sprintf("%.3g%s", value, unit), fmt.Sprintf("≤ %g%s", goal, unit), value <= goal)
}

func quantile(values []float64, q float64) float64 {
	return slices.Sorted(slices.Values(values))[int(q*float64(len(values)-1)+0.5)]
}

// medians returns each contender's median. It runs them in turn, round after
// round, so that a change in the machine's speed affects all of them alike.
func medians(contenders ...func() float64) []float64 {
	samples := make([][]float64, len(contenders))
	for range *rounds {
		for i, contender := range contenders {
			samples[i] = append(samples[i], contender())
		}
	}
	middle := make([]float64, len(contenders))
	for i := range middle {
		middle[i] = quantile(samples[i], 0.5)
	}
	return middle
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// check ends the benchmark on an error: runSuites recovers the panic and stops the servers.
func check(err error) {
	if err != nil {
		panic(err)
	}
}
