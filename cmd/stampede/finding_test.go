package main

import (
	"flag"
	"fmt"
	"html"
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"stampede/internal/retry"
	"stampede/internal/testkit"
)

var findingCases = flag.Int("finding-cases", 150, "how many random scenarios have their closing sentences read back")

func TestClosingSentencesAgreeWithTheTable(t *testing.T) {
	onlyComputes(t)
	t.Parallel()
	for seed := range *findingCases {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			t.Parallel()
			checkFinding(t, randomScenario(uint64(seed))...)
		})
	}
}

// Random scenarios seldom end in these ways.
func TestTheSentenceOfARunThatWasCutOff(t *testing.T) {
	for flags, want := range map[string]string{
		"--fault delay:time=1s --max-attempts 100":     "The run stopped early.",
		"--fault hang:share=10% --drain 1s -d 2s":      "stampede cancelled",
		"--fault hang --herd 10 --max-attempts 1 -c 1": "The run stopped",
	} {
		finding := checkFinding(t, strings.Fields("run --simulate --seed 1 "+flags)...).file.Finding
		testkit.Contains(t, finding, want)
	}
}

func TestUnequalSuccessIsNotCalledEqual(t *testing.T) {
	finding := checkFinding(t, strings.Fields("compare --simulate --seed 1 --rate 20 -d 35s --body x "+
		"--fault status:code=503,at=5s,for=20s --retry openai --retry none")...).file.Finding
	testkit.Contains(t, finding, "There is no clear winner", "46.6% against 42.9%")
}

func TestSleepingThroughAnOutageWinsNothing(t *testing.T) {
	finding := checkFinding(t, strings.Fields("compare --simulate --seed 1 -c 10 -d 20s --fault status:code=503,at=2s,for=10s "+
		"--fault delay:time=100ms --retry fixed:delay=100s,retries=1 --retry full:retries=3,cap=1s")...).file.Finding
	testkit.Equal(t, finding, strings.Contains(finding, "fixed did best"), false)
}

// checkFinding runs a command, checks that every output has the same finding, and reads that back.
func checkFinding(t *testing.T, args ...string) *reading {
	t.Helper()
	dir := t.TempDir()
	markdown, page := filepath.Join(dir, "a.md"), filepath.Join(dir, "a.html")
	file, terminal := measured(t, 0, append(args, "-o", markdown, "-o", page)...)
	t.Logf("stampede %s\n%s", strings.Join(args, " "), terminal)
	testkit.Contains(t, terminal, file.Finding)
	testkit.Contains(t, testkit.Read(t, markdown), "**"+file.Finding+"**")
	testkit.Contains(t, html.UnescapeString(testkit.Read(t, page)), "<h1>"+file.Finding+"</h1>")

	r := &reading{
		T:        t,
		file:     file,
		terminal: terminal,
		table:    readTables(testkit.Read(t, markdown)),
		said:     map[string]bool{},
	}
	if len(file.Runs) > 1 {
		for _, row := range r.table.rows {
			testkit.Contains(t, terminal, strings.Join(row, " "))
		}
	}
	r.readBack()
	return r
}

// dice draws the parts of a scenario.
type dice struct{ *rand.Rand }

func (d dice) pick(choices ...string) string { return choices[d.IntN(len(choices))] }

// oneIn returns text once in n times, and otherwise nothing.
func (d dice) oneIn(n int, text string) string {
	if d.IntN(n) > 0 {
		return ""
	}
	return text
}

func randomScenario(seed uint64) []string {
	d := dice{rand.New(rand.NewPCG(seed, 0))}
	// The deadline ends calls that would retry for ever, and the round trip paces those that never wait.
	words := []string{"--simulate --rtt 20ms --seed", strconv.FormatUint(seed, 10), "--deadline", d.pick("3s", "8s", "20s")}
	words = append(words, d.load(), d.oneIn(3, "--timeout 400ms"), d.oneIn(4, "--price 0.003"))
	words = append(words, d.oneIn(25, "--drain 50ms"), d.oneIn(30, "--max-attempts 150"))
	writes := d.oneIn(3, "--body x")
	for range 2 {
		words = append(words, "--fault", d.fault())
	}
	policies := 1 + d.IntN(5)
	used := map[string]bool{}
	for i := range policies {
		name, keys := d.policy(writes != "")
		if used[name] {
			keys += fmt.Sprintf(",label=p%d", i)
		}
		used[name] = true
		words = append(words, "--retry", name+":"+keys)
	}
	command := "compare "
	if policies == 1 {
		command = "run "
	}
	return strings.Fields(command + writes + " " + strings.Join(words, " "))
}

func (d dice) load() string {
	return d.pick(
		"--herd "+d.pick("1", "8", "60", "250"),
		"--rate "+d.pick("3", "20", "70")+" -d 9s"+d.oneIn(2, " --arrivals poisson")+d.oneIn(4, " --clients 40"),
		"--rate 70 -d 9s"+d.oneIn(4, " -c 2"),
		"-c "+d.pick("1", "4", "20")+" --think 150ms "+d.pick("-d 8s", "-d 8s", "-n 120"),
		"--ramp 5:60:6s",
		"--herd 40 --herd-every 3s -d 8s",
	)
}

func (d dice) fault() string {
	when := "at=" + d.pick("0s", "2s", "2s") + ",for=" + d.pick("300ms", "1500ms", "4s")
	share := "share=" + d.pick("1%", "5%", "30%", "70%", "100%")
	return d.pick(
		"status:code="+d.pick("500", "503", "429")+","+when,
		"status:code="+d.pick("503", "503", "400")+","+share,
		"status:code=429,retry-after=1s,"+when,
		"stall:"+when,
		d.pick("hang:", "reset:", "lose-reply:", "truncate:", "stream:events=2,end=break,")+d.pick(when, share),
		"limit:rate="+d.pick("15", "60")+d.oneIn(2, ",window=1s"),
		"capacity:workers="+d.pick("2", "9")+",service=100ms,queue="+d.pick("5", "unlimited"),
		"delay:time=30ms,p99=300ms",
	)
}

func (d dice) policy(writes bool) (name, keys string) {
	if writes {
		keys = "unsafe=true" + d.oneIn(2, ",idempotency-key=true")
	}
	switch d.IntN(7) {
	case 0:
		return "none", ""
	case 1, 2:
		return retry.Presets[d.IntN(len(retry.Presets))].Name, keys
	case 3:
		name = "fixed"
		keys += ",delay=" + d.pick("50ms", "1s")
	default:
		name = d.pick("exponential", "jittered", "full", "equal", "decorrelated")
		keys += ",base=" + d.pick("30ms", "500ms")
	}
	keys += ",retries=" + d.pick("1", "3", "6", "6", "unlimited")
	return name, keys + d.oneIn(5, ",budget=10%") + d.oneIn(8, ",breaker=30%") + d.oneIn(8, ",max-retry-after=500ms")
}
