package main

import (
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"stampede/internal/result"
	"stampede/internal/testkit"
)

func TestARunInWhichNothingSucceededGivesNoAnswer(t *testing.T) {
	broken := newTarget(t, answering(500)).URL
	healthy := newTarget(t, answering(200)).URL
	denying := newTarget(t, answering(401)).URL
	cutting := testkit.RawServer(t, func(c testkit.Conn) {
		c.Next()
		c.Say("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nhalf")
	})
	for flags, code := range map[string]int{
		broken:                      exitNoAnswer,
		healthy + " --check body~x": exitNoAnswer,
		denying + " --herd 99":      exitNoAnswer,
		broken + " --once":          exitNoAnswer,
		broken + " --threshold amplification<1.2": exitNoAnswer,
		// A threshold on success decides, and so does a check that expects the status.
		broken + " --threshold success>99%": exitGateFailed,
		broken + " --threshold success>=0%": 0,
		broken + " --check status=500":      0,
		// Injected faults excuse only the failures that they cause.
		"--fault status":                                   0,
		healthy + " --fault status":                        0,
		cutting + " --fault status:at=1h":                  exitNoAnswer,
		healthy + " --fault truncate":                      0,
		broken + " --fault reset":                          0,
		broken + " --fault delay:time=1ms":                 exitNoAnswer,
		healthy + " --fault delay:time=1ms --check body~x": exitNoAnswer,
	} {
		path := filepath.Join(t.TempDir(), "r.json")
		stampede(t, code, append([]string{"run", "--herd", "5", "-o", path}, strings.Fields(flags)...)...)
		stampede(t, code, "report", path)
	}
	junit := saveAll(t, exitNoAnswer, "run", broken, "--herd", "5", "--threshold", "amplification<1.2")[".xml"]
	testkit.Contains(t, junit, `failures="1" errors="1"`, "no call succeeded (500 ×5)")
}

func TestAbortIfJudgesARunThatEndsBeforeItsFirstLook(t *testing.T) {
	for _, mode := range []string{"--simulate", "--simulate=false"} {
		for share, code := range map[string]int{"100%": exitGateFailed, "50%": exitGateFailed, "1%": 0} {
			file, summary := measured(t, code, "run", mode, "--seed", "1", "--herd", "200",
				"--fault", "status:share="+share, "--abort-if", "success<90%")
			testkit.Equal(t, "aborted", file.Runs[0].Aborted, code != 0)
			testkit.Equal(t, "said", strings.Contains(summary, "'success<90%')"), code != 0)
		}
	}
}

func TestAbortIfCountsCallsThatOutlastTheDrain(t *testing.T) {
	for _, condition := range []string{"success<90%", "p99>500ms"} {
		run := simulated(t, exitGateFailed, "-d 1s --drain 1s --fault hang:at=100ms --abort-if "+condition)
		testkit.Equal(t, "success", *run.Analysis.Success, 0.1)
	}
}

func TestFlagsAddToChecksAndGates(t *testing.T) {
	server := newTarget(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, `{"ok": false}`) })
	for _, c := range []struct {
		scenario, flags string
		code            int
	}{
		{"{check: json:ok=true, threshold: success>99%}", "--check status=200", exitGateFailed},
		{"{check: json:ok=true, threshold: success>99%}", "--check json:ok", exitGateFailed},
		{"{check: body~true, threshold: success>99%}", "--check body~ok", exitGateFailed},
		{"{check: json:ok=true, threshold: success>99%}", "--check json:ok=false", 0},
		{"{check: status=201, threshold: success>99%}", "--check status=200", 0},
		{"threshold: amplification>2", "--threshold p99<1m", exitGateFailed},
		{"threshold: amplification>2", "--threshold amplification<2", 0},
		{"threshold: amplification>2", "--threshold amplification<3", exitGateFailed},
		{"abort-if: p50>1us", "--abort-if success<5%", exitGateFailed},
		{"abort-if: p50>1us", "--abort-if p50>1m", 0},
	} {
		args := []string{"run", server.URL, "--herd", "3", "-f", testkit.File(t, "s.yaml", c.scenario)}
		stampede(t, c.code, append(args, strings.Fields(c.flags)...)...)
	}

	saved := filepath.Join(t.TempDir(), "r.json")
	stampede(t, exitGateFailed, "run", "--simulate", "--fault", "delay:time=50ms",
		"--threshold", "p99<10ms", "--threshold", "success>50%", "-o", saved)
	stampede(t, exitGateFailed, "report", saved, "--threshold", "p50<1s")
	file, _ := measured(t, 0, "report", saved, "--threshold", "p99<1s")
	testkit.Equal(t, "thresholds", file.Scenario.Thresholds, []string{"success>50%", "p99<1s"})
	command := strings.Join(file.Scenario.Command, " ")
	testkit.Contains(t, command, "--threshold p99<1s")
	testkit.Equal(t, command+" has the replaced threshold", strings.Contains(command, "p99<10ms"), false)
}

func TestOneSlowCallInSixtyFailsP99(t *testing.T) {
	run := simulated(t, exitGateFailed, "--rate 100 -n 60 --fault delay:time=1.5s,at=255ms,for=10ms --threshold p99<200ms")
	testkit.Between(t, "p99", *run.LatencyMS[result.Call].P99, 1500, 1502)
	file, _ := measured(t, exitGateFailed, "report", oneSlowCall)
	testkit.Contains(t, file.Finding, "p99 of 1.50s")
}

func TestTheCapOnAttemptsIsNoFailureOfTheTargets(t *testing.T) {
	server := newTarget(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/moved" {
			http.Redirect(w, r, "/", http.StatusFound)
		}
	})
	const capped = "run --max-attempts 50 --threshold success>=99% --threshold max<1m --threshold goodput>999999 "
	for _, flags := range []string{"/ --rate 500", "/ --herd 80", "/ -c 4", "/moved -L -c 1 --max-attempts 51"} {
		file, _ := measured(t, exitNoAnswer, strings.Fields(capped+server.URL+flags)...)
		run := file.Runs[0]
		testkit.Equal(t, flags, []any{*run.Analysis.Success, run.Thresholds[0].Figure}, []any{1.0, "100%"})
	}
	testkit.Contains(t, saveAll(t, 0, "run", server.URL, "--max-attempts", "3")[".xml"], `failures="0" errors="0"`, "<skipped")
	// What did fail before the cap still fails.
	simulated(t, exitGateFailed, "--fault status:share=50% --max-attempts 50 --threshold success>=99%")
}

func TestFaultsAreRecordedWhenTheyActed(t *testing.T) {
	for flags, want := range map[string][]result.Span{
		"--ramp 0:0:5s,100:100:10s --fault status:code=503,at=2s,for=2s": {{FromMS: 7000, ToMS: 9000}},
		"--rate 100 -d 5s --warmup 10s --fault status:at=1s,for=2s,every=4s": {
			{FromMS: 0, ToMS: 1000},
			{FromMS: 3000, ToMS: 5000},
		},
	} {
		run := simulated(t, 0, flags)
		testkit.Equal(t, flags, run.FaultWindows, want)
		var during int64
		for _, window := range want {
			during += run.Traffic.Sum(result.FromMS(window.FromMS), result.FromMS(window.ToMS)).Failed
		}
		testkit.Equal(t, "failures inside the windows", during, run.Calls.Failed)
	}
}

func TestEveryBurstOfALongRunIsJudged(t *testing.T) {
	onlyComputes(t)
	t.Parallel()
	const bursts = " --fault status:code=503,at=4s,for=1s,every=5s --threshold recovery<3s"
	testkit.Equal(t, "bursts", len(simulated(t, 0, "--rate 20 -d 6000s"+bursts).FaultWindows), 1200)
	// A collapse after the 1,000th burst is seen too.
	simulated(t, exitGateFailed, "--rate 20 -d 6000s --fault status:at=5800s"+bursts)
	// Recovery takes 800ms, which a step of a second cannot tell from none.
	simulated(t, exitNoAnswer, "--rate 20 -d 6000s --fault status:code=503,at=10s,for=1100ms,every=10s "+
		"--retry fixed:delay=800ms --threshold recovery<300ms")
	// Here the series is coarser than the bursts, and shows neither recovery nor collapse.
	simulated(t, exitNoAnswer, "--rate 2 -d 150000s"+bursts)
}
