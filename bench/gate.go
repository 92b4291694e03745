package main

import (
	"fmt"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
)

const (
	diffTries   = 40
	diffsAtOnce = 8
	// A log-normal latency with a median of 20 ms and a sigma of 0.25.
	usualDelay = "delay:time=20ms,p99=35.78ms"
)

// diffCase is two servers whose difference is known, and what the gate must say of them.
type diffCase struct {
	name  string
	flags []string
	// These return the address that a trial is to use, starting a server if need be.
	baseline, candidate func(trial int) string
	goal                diffGoal
}

// diffGoal bounds how many trials may give each answer.
type diffGoal struct{ leastPass, mostPass, leastRegressed, mostRegressed int }

func (g diffGoal) String() string {
	if g.leastPass > 0 {
		return fmt.Sprintf("≥ %d pass, ≤ %d regressed", g.leastPass, g.mostRegressed)
	}
	return fmt.Sprintf("≥ %d regressed, no pass", g.leastRegressed)
}

func mustPass(least, mostRegressed int) diffGoal { return diffGoal{least, diffTries, 0, mostRegressed} }
func mustRegress(least int) diffGoal             { return diffGoal{0, 0, least, diffTries} }

// diffAccuracy counts the gate's answers where the truth is known. To finish in
// minutes it runs many diffs at once, which only adds to the noise.
func diffAccuracy(r *rig) {
	busy := helper(bothCores, "spin")
	check(busy.Start())
	r.servers = append(r.servers, busy)
	var longest float64
	for _, c := range diffCases(r) {
		if strings.Contains(c.name, *only) {
			longest = max(longest, r.tryDiff(c))
		}
	}
	r.atMost("the longest diff", longest, 60, " s")
}

func diffCases(r *rig) []diffCase {
	// shared starts a server for all trials, when the first asks for it.
	shared := func(faults ...string) func(int) string {
		start := sync.OnceValue(func() string { return r.serveFaults(faults...) })
		return func(int) string { return start() }
	}
	usual, flaky := shared(usualDelay), []string{usualDelay, "status:share=0.2%"}
	// Each trial's outage starts at another time, counted from its own first request.
	outage := func(trial int) string {
		return r.serveFaults(usualDelay, fmt.Sprintf("status:code=500,at=%dms,for=4s", 1000+trial*1013))
	}
	// The bundled server cannot slow one path, so the rare request's is led to another.
	routed := func(slow func(int) string) func(int) string {
		start := sync.OnceValue(func() string { return r.route(usual(0), "/rare", slow(0)) })
		return func(int) string { return start() }
	}
	var ten strings.Builder
	for i := range 10 {
		fmt.Fprintf(&ten, "  - {name: request%d, url: /%[1]d}\n", i)
	}
	tenNames := []string{"-f", r.file("ten.yaml", "requests:\n"+ten.String())}
	oneRare := []string{"-f", r.file("rare.yaml", "requests: [{name: common, url: /common, weight: 19}, {name: rare, url: /rare}]")}
	tenTimesSlower := shared("delay:time=200ms,p99=357.8ms")
	fast := []string{"--rate", "500"}
	return []diffCase{
		{"identical servers", fast, usual, shared(usualDelay), mustPass(38, 0)},
		{"25% slower", fast, usual, shared("delay:time=25ms,p99=44.72ms"), mustRegress(40)},
		{"2% take twice the old p99", fast, usual, shared(usualDelay, "delay:time=51ms,share=2%"), mustRegress(40)},
		{"2% fail", fast, usual, shared(usualDelay, "status:share=2%"), mustRegress(40)},
		{"a four-second outage, at 50 a second", nil, usual, outage, mustRegress(36)},
		{"a 5% request ten times slower, at 50 a second", oneRare, routed(usual), routed(tenTimesSlower), mustRegress(36)},
		{"identical, ten requests, both fail 0.2%", append(tenNames, fast...), shared(flaky...), shared(flaky...), mustPass(36, 2)},
		{"identical, ten requests, at 50 a second", tenNames, usual, shared(usualDelay), mustPass(36, 2)},
	}
}

func (r *rig) serveFaults(faults ...string) string {
	var args []string
	for _, fault := range faults {
		args = append(args, "--fault", fault)
	}
	address, _ := r.serveOn(bothCores, args...)
	return address
}

// route serves one path from one address and the rest from another, until this program ends.
func (r *rig) route(rest, path, address string) string {
	to := func(address string) http.Handler {
		proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: address})
		proxy.Transport = &http.Transport{MaxIdleConnsPerHost: 100}
		return proxy
	}
	mux, listener := http.NewServeMux(), must(net.Listen("tcp", "127.0.0.1:0"))
	mux.Handle("/", to(rest))
	mux.Handle(path, to(address))
	go func() { _ = http.Serve(listener, mux) }()
	return listener.Addr().String()
}

// tryDiff runs a case's trials, and returns how many seconds the longest took.
func (r *rig) tryDiff(c diffCase) (longest float64) {
	commands := make([]*exec.Cmd, diffTries)
	for trial := range commands {
		commands[trial] = exec.Command(*stampede, append([]string{"diff", c.baseline(trial), c.candidate(trial)}, c.flags...)...)
	}
	answers := make([]usage, diffTries)
	var running errgroup.Group
	// At 50 calls a second a diff is a tenth of the work.
	if slices.Contains(c.flags, "--rate") {
		running.SetLimit(diffsAtOnce)
	} else {
		running.SetLimit(diffTries / 2)
	}
	for trial, command := range commands {
		running.Go(func() error {
			answers[trial] = measureExit(command, 0, 1, 3)
			return nil
		})
	}
	_ = running.Wait()
	codes := map[int]int{}
	for _, answer := range answers {
		codes[answer.exitCode]++
		longest = max(longest, answer.wall)
		if wanted := min(1, c.goal.leastRegressed); answer.exitCode != wanted {
			log.Printf("%s:\n%s", c.name, answer.output)
		}
	}
	g, passed, regressed := c.goal, codes[0], codes[1]
	r.judge(c.name, fmt.Sprintf("%d pass, %d regressed, %d inconclusive", passed, regressed, codes[3]), g.String(),
		passed >= g.leastPass && passed <= g.mostPass && regressed >= g.leastRegressed && regressed <= g.mostRegressed)
	return longest
}

func spin([]string) error {
	for {
		runtime.Gosched()
	}
}
