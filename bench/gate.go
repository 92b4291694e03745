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
	diffTrials  = 40
	diffsAtOnce = 8
	// A log-normal latency with a median of 20 ms and a sigma of 0.25.
	usualDelay = "delay:time=20ms,p99=35.78ms"
)

// The exit codes by which stampede diff gives its verdict.
const (
	exitPass         = 0
	exitRegressed    = 1
	exitInconclusive = 3
)

// trialServer returns the address that a trial is to use, starting a server if need be.
type trialServer func(trial int) string

// diffCase is two servers whose difference is known, and what the gate must say of them.
type diffCase struct {
	name                string
	flags               []string
	baseline, candidate trialServer
	goal                diffGoal
}

// diffGoal bounds how many trials may give each verdict.
type diffGoal struct{ leastPass, mostPass, leastRegressed, mostRegressed int }

func (g diffGoal) String() string {
	if g.leastPass > 0 {
		return fmt.Sprintf("≥ %d pass, ≤ %d regressed", g.leastPass, g.mostRegressed)
	}
	return fmt.Sprintf("≥ %d regressed, no pass", g.leastRegressed)
}

func (g diffGoal) isMet(passed, regressed int) bool {
	passedInRange := passed >= g.leastPass && passed <= g.mostPass
	regressedInRange := regressed >= g.leastRegressed && regressed <= g.mostRegressed
	return passedInRange && regressedInRange
}

// correctExitCode is the verdict that is true of the two servers.
func (g diffGoal) correctExitCode() int {
	if g.leastRegressed > 0 {
		return exitRegressed
	}
	return exitPass
}

func mustPass(least, mostRegressed int) diffGoal {
	return diffGoal{leastPass: least, mostPass: diffTrials, mostRegressed: mostRegressed}
}

func mustRegress(least int) diffGoal {
	return diffGoal{leastRegressed: least, mostRegressed: diffTrials}
}

// diffAccuracy counts the gate's verdicts where the truth is known. To finish in
// minutes it runs many diffs at once, which only adds to the noise.
func diffAccuracy(r *rig) {
	busy := helperCommand(bothCores, "spin")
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
	shared := func(faults ...string) trialServer {
		start := sync.OnceValue(func() string { return r.serveFaults(faults...) })
		return func(int) string { return start() }
	}
	usual := shared(usualDelay)
	flaky := []string{usualDelay, "status:share=0.2%"}
	// Each trial's outage starts at another time, counted from its own first request.
	outage := func(trial int) string {
		return r.serveFaults(usualDelay, fmt.Sprintf("status:code=500,at=%dms,for=4s", 1000+trial*1013))
	}
	// The bundled server cannot slow one path, so a proxy sends the rare request to a second server.
	routed := func(slow trialServer) trialServer {
		start := sync.OnceValue(func() string { return r.route(usual(0), "/rare", slow(0)) })
		return func(int) string { return start() }
	}
	var ten strings.Builder
	for i := range 10 {
		fmt.Fprintf(&ten, "  - {name: request%d, url: /%[1]d}\n", i)
	}
	tenNames := []string{"-f", r.file("ten.yaml", "requests:\n"+ten.String())}
	const rareScenario = "requests: [{name: common, url: /common, weight: 19}, {name: rare, url: /rare}]"
	oneRare := []string{"-f", r.file("rare.yaml", rareScenario)}
	tenTimesSlower := shared("delay:time=200ms,p99=357.8ms")
	fast := []string{"--rate", "500"}
	tenNamesFast := slices.Concat(tenNames, fast)
	return []diffCase{
		{"identical servers", fast, usual, shared(usualDelay), mustPass(38, 0)},
		{"25% slower", fast, usual, shared("delay:time=25ms,p99=44.72ms"), mustRegress(40)},
		{"2% take twice the old p99", fast, usual, shared(usualDelay, "delay:time=51ms,share=2%"), mustRegress(40)},
		{"2% fail", fast, usual, shared(usualDelay, "status:share=2%"), mustRegress(40)},
		{"a four-second outage, at 50 a second", nil, usual, outage, mustRegress(36)},
		{"a 5% request ten times slower, at 50 a second", oneRare, routed(usual), routed(tenTimesSlower), mustRegress(36)},
		{"identical, ten requests, both fail 0.2%", tenNamesFast, shared(flaky...), shared(flaky...), mustPass(36, 2)},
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

// route starts a proxy that sends one path to pathAddress and all others to defaultAddress.
// It returns the proxy's address, and serves until this program ends.
func (r *rig) route(defaultAddress, path, pathAddress string) string {
	proxyTo := func(address string) http.Handler {
		proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: address})
		proxy.Transport = &http.Transport{MaxIdleConnsPerHost: 100}
		return proxy
	}
	mux := http.NewServeMux()
	mux.Handle("/", proxyTo(defaultAddress))
	mux.Handle(path, proxyTo(pathAddress))
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	go func() { _ = http.Serve(listener, mux) }()
	return listener.Addr().String()
}

// tryDiff runs a case's trials, and returns how many seconds the longest took.
func (r *rig) tryDiff(c diffCase) (longest float64) {
	commands := make([]*exec.Cmd, diffTrials)
	for trial := range commands {
		args := append([]string{"diff", c.baseline(trial), c.candidate(trial)}, c.flags...)
		commands[trial] = exec.Command(*stampede, args...)
	}
	finished := make([]usage, diffTrials)
	var running errgroup.Group
	// At 50 calls a second a diff is a tenth of the work.
	if slices.Contains(c.flags, "--rate") {
		running.SetLimit(diffsAtOnce)
	} else {
		running.SetLimit(diffTrials / 2)
	}
	for trial, command := range commands {
		running.Go(func() error {
			finished[trial] = measureExit(command, exitPass, exitRegressed, exitInconclusive)
			return nil
		})
	}
	_ = running.Wait()
	trialsByCode := map[int]int{}
	for _, trial := range finished {
		trialsByCode[trial.exitCode]++
		longest = max(longest, trial.wall)
		if trial.exitCode != c.goal.correctExitCode() {
			log.Printf("%s:\n%s", c.name, trial.output)
		}
	}
	passed := trialsByCode[exitPass]
	regressed := trialsByCode[exitRegressed]
	measured := fmt.Sprintf("%d pass, %d regressed, %d inconclusive", passed, regressed, trialsByCode[exitInconclusive])
	r.judge(c.name, measured, c.goal.String(), c.goal.isMet(passed, regressed))
	return longest
}

// spin keeps a core busy, to add the noise of a shared CI machine.
func spin([]string) error {
	for {
		runtime.Gosched()
	}
}
