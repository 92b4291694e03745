package report

import (
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"stampede/internal/report/term"
	"stampede/internal/result"
	"stampede/internal/testkit"
)

func TestTheSummaryOfOneRun(t *testing.T) {
	run := sampleRun("full")
	addRequests(run, "GET /a", "GET /b")
	run.Thresholds = []result.Judgement{{Threshold: "p99<100ms", Figure: "500ms", Standing: result.Failed}}
	summary := render(t, Terminal, fileOf(run))
	testkit.Contains(t, summary,
		"GET http://api.test/; 10 calls a second for 2s; seed 7",
		"policy full:retries=1",
		"calls 20 in 2.40s: 18 succeeded, 2 failed",
		"success 90.0%",
		"goodput 7.50 successful calls a second",
		"amplification 1.25×",
		"outcomes 200 ×18, 503 ×7",
		"retries 5, at most 1 in 100ms; calls slept 2.30s in total",
		"per call 0 retries (15 calls), 1 retry (5 calls)",
		"gave up out-of-retries ×2",
		"spend 0.25, of which 0.07 went on attempts that did not succeed",
		"call 20 20.0ms 500ms 500ms 500ms 500ms 500ms",
		"GET /b 5 60.0% 2.00× 500ms 500ms 500ms",
		"failed p99<100ms: measured 500ms",
	)
	testkit.Equal(t, "the finding is last", strings.HasSuffix(summary, "\nThis is the finding.\n"), true)
}

func TestTheSummaryOfARunThatSentNothing(t *testing.T) {
	const want = `GET http://api.test/; 10 calls a second for 2s; seed 7

policy         full:retries=1
calls          0 in 0s: 0 succeeded

This is the finding.
`
	testkit.Equal(t, "summary", render(t, Terminal, fileOf(emptyRun("full"))), want)
}

func TestTheSummaryOfAComparisonExplainsItsColumnsAndLabels(t *testing.T) {
	variant := sampleRun("cap 1s")
	variant.Policy = "full:cap=1s"
	variant.SleptMS = 76.7 * 60_000
	testkit.Contains(t, render(t, Terminal, fileOf(sampleRun("full"), variant)),
		"policy success attempts amplif. peak sync p50 p99 slept",
		"cap 1s 90.0% 25 1.25× 1 - 20.0ms 500ms 1h 17m",
		"amplif.: attempts per call.",
		"wasted: the spend on attempts that did not succeed.",
		"cap 1s full:cap=1s",
	)
}

func TestTheChartShowsArrivalsAndFaultsOnOneTimeAxis(t *testing.T) {
	run := emptyRun("full")
	run.Traffic.At(0).FirstTries = 3
	run.Traffic.At(200 * time.Millisecond).Retries = 6
	run.Traffic.At(300 * time.Millisecond).Retries = 1
	run.FaultWindows = []result.Span{{FromMS: 100, ToMS: 200}}
	var p term.Page
	addArrivalsChart(&p, []*result.Run{run}, false)
	const want = `Attempts per 100ms (the tallest bar is 6)
│        ████
│▄▄▄▄    ████
│████    ████▄▄▄▄
└────━━━━────────
 0s      200ms
 ━ fault

`
	testkit.Equal(t, "chart", ansi.Strip(p.String()), want)
}

func TestAHerdIsNotAveragedAwayInALongRun(t *testing.T) {
	run := emptyRun("full")
	run.Traffic.At(10 * time.Second).Retries = 500
	run.Traffic.At(time.Minute).FirstTries = 1
	a := newArrivals([]*result.Run{run}, 10)
	testkit.Equal(t, "columns", a.columns(), 10)
	testkit.Equal(t, "the herd's column", a.runs[0][1].Retries, 500)
	testkit.Equal(t, "peak", a.peak, 500)
}

func TestTheChartKeepsWithinTheTerminalWhateverTheLabels(t *testing.T) {
	long := sampleRun(strings.Repeat("a very long label ", 3))
	long.Traffic.At(time.Minute).FirstTries = 1
	var p term.Page
	addArrivalsChart(&p, []*result.Run{long, sampleRun("full")}, true)
	for line := range strings.Lines(p.String()) {
		testkit.Between(t, "the width of "+ansi.Strip(line), ansi.StringWidth(line), 0, term.Width)
	}
}

func TestTheColourKeyIsShownOnlyWithColour(t *testing.T) {
	summary := func(profile colorprofile.Profile) string {
		var out strings.Builder
		testkit.NoError(t, Terminal(&term.Output{Writer: &out, Profile: profile}, fileOf(sampleRun("full"))))
		return out.String()
	}
	testkit.Contains(t, summary(colorprofile.ANSI), term.Cool("█")+" first tries", term.Warm("█")+" retries")
	checkLacks(t, summary(colorprofile.ASCII), "first tries", term.Cool("█"))
}
