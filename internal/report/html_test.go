package report

import (
	"io"
	"strings"
	"testing"

	"stampede/internal/report/chart"
	"stampede/internal/result"
	"stampede/internal/testkit"
)

func TestHTMLShowsTheFigures(t *testing.T) {
	page := render(t, writeHTML, fileOf(sampleRun("full")))
	testkit.Contains(t, page,
		"<h1>This is the finding.</h1>",
		"<th>full</th><td>90.0%</td><td>25</td><td>1.25×</td><td>1</td><td>-</td><td>20.0ms</td><td>500ms</td><td>2.30s</td>",
		"<dt>calls</dt><dd>20 in 2.40s: 18 succeeded, 2 failed</dd>",
		`<span>200</span><span><i class="good" style="width: 72.00%"></i></span><span>18</span>`,
		`<span>503</span><span><i class="failed" style="width: 28.00%"></i></span><span>7</span>`,
		"4 March 2026, 15:30 UTC",
		"<code>stampede run http://api.test/</code>",
		"--paper:", // from the styles
	)
	checkLacks(t, page, "<script", "src=", "<dt>outcomes</dt>")
}

func TestOnlySuccessfulOutcomesAreGreen(t *testing.T) {
	for name, want := range map[string]string{
		"200": chart.Good, "204": chart.Good, "304": chart.Good,
		"302": chart.Failed, "503": chart.Failed, "timeout": chart.Failed,
	} {
		testkit.Equal(t, name, outcomeClass(name), want)
	}
}

func sectionTitles(runs ...*result.Run) string {
	var titles []string
	for _, section := range Sections(runs) {
		titles = append(titles, section.Title)
	}
	return strings.Join(titles, "; ")
}

func TestRetriesArePlottedOnlyIfThereWereSome(t *testing.T) {
	testkit.Equal(t, "without", sectionTitles(emptyRun("a")), "Arrivals; Goodput; Latency over time; The tail")
	testkit.Equal(t, "with", sectionTitles(emptyRun("a"), sampleRun("b")),
		"Arrivals; Who retries when; Goodput; Latency over time; The tail")
}

func TestPanelsOfASectionShareTheirScales(t *testing.T) {
	busy := sampleRun("busy")
	busy.Traffic.Cells[3].FirstTries = 1000
	plots, _ := newPlotter([]*result.Run{sampleRun("quiet"), busy}, 100).arrivals()
	testkit.Equal(t, "the quiet run's y axis", plots[0].Y, plots[1].Y)
	testkit.Between(t, "its top", plots[0].Y.Max, 1000, 1100)
}

func TestFaultsAreShadedAndHaveAKey(t *testing.T) {
	run := sampleRun("full")
	for _, write := range []func(io.Writer, *result.File) error{writeHTML, writeSVG} {
		run.FaultWindows = nil
		checkLacks(t, render(t, write, fileOf(run)), `class="bars shade"`, ">fault<")
		run.FaultWindows = []result.Span{{FromMS: 1250, ToMS: 2500}} // the second half of the time axis
		testkit.Contains(t, render(t, write, fileOf(run)), `class="bars shade" d="M1000 2000V0H2000V2000z"`, ">fault<")
	}
}
