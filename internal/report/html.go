package report

import (
	_ "embed" // for the page
	"html/template"
	"io"
	"slices"
	"strings"

	"stampede/internal/human"
	"stampede/internal/report/chart"
	"stampede/internal/result"
)

var (
	//go:embed report.html
	reportHTML string
	//go:embed report.css
	reportCSS  string
	pageCSS    = template.CSS(chart.CSS + chart.PageCSS + reportCSS) // the product's own
	reportPage = template.Must(template.New("").Funcs(template.FuncMap{"plain": human.Plain}).Parse(reportHTML))
)

// PlainMarks need no emoji font.
var PlainMarks = map[result.Standing]string{result.Passed: "✓", result.Failed: "✗", result.Unknown: "?"}

type HTMLPage struct {
	Title, Finding, Setting, Description string
	Simulated                            bool
	CSS                                  template.CSS
	Code                                 string // that the finding is about
	Warnings                             []string
	Thresholds                           Table
	Tables                               []Table
	TableKey                             string
	Sections                             []HTMLSection
	Runs                                 []htmlRun
	Lists                                []HTMLList
	Command, BeforeRepeating, Started    string
}

// HTMLSection is one kind of plot, with a panel for each run.
type HTMLSection struct {
	Title, About string
	Keys         []HTMLKey
	Panels       []HTMLPanel
	Layout       string
	Table        Table
}

type HTMLList struct {
	Title, About string
	Facts        Facts
	Table        Table
}

type HTMLKey struct{ Class, Label string }

type HTMLPanel struct {
	Label, Caption string
	Plot           template.HTML
}

type htmlRun struct {
	Label, Policy string
	Outcomes      []htmlShare
	Facts         Facts
	Tables        []Table
}

type htmlShare struct {
	Name, Count, Class string
	Percent            float64
}

func writeHTML(out io.Writer, file *result.File) error {
	return reportPage.Execute(out, newHTMLPage(file))
}

func newHTMLPage(file *result.File) HTMLPage {
	page := HTMLPage{
		Title: file.Scenario.Name, Finding: file.Finding, Setting: setting(file), Description: file.Scenario.Description, Simulated: file.Scenario.Simulated,
		CSS:      pageCSS,
		Warnings: warnings(file), Thresholds: ThresholdTable(file.Runs, PlainMarks),
		Tables: []Table{comparison(file.Runs, mainColumns), extras(file.Runs)}, TableKey: mainColumnsKey,
		Command: Command(file.Scenario), BeforeRepeating: BeforeRepeating(file.Scenario), Started: file.Started.Format("2 January 2006, 15:04 MST"),
	}
	if len(file.Runs) > 0 {
		page.Sections = Sections(file.Runs)
	}
	for _, run := range file.Runs {
		r := htmlRun{Label: run.Label, Policy: run.Policy, Tables: []Table{latencies(run), requests(run, 100)}}
		r.Facts = slices.DeleteFunc(runFacts(run), func(f Fact) bool { return f.Label == "outcomes" })
		for _, name := range byCount(run.Attempts.Outcomes) {
			count, class := run.Attempts.Outcomes[name], chart.Failed
			if strings.HasPrefix(name, "2") || name == "304" {
				class = chart.Good
			}
			r.Outcomes = append(r.Outcomes, htmlShare{name, human.Count(count), class, 100 * float64(count) / float64(max(1, run.Attempts.Total))})
		}
		page.Runs = append(page.Runs, r)
	}
	return page
}

func Sections(runs []*result.Run) []HTMLSection {
	layout, height := "one", 220
	switch {
	case len(runs) == 2 || len(runs) == 4:
		layout, height = "two", 170
	case len(runs) > 2:
		layout, height = "three", 130
	}
	p := newPictures(runs, height, 5)
	withFault := func(keys ...HTMLKey) []HTMLKey {
		if len(faultWindows(runs)) > 0 {
			keys = append(keys, HTMLKey{"shade", "fault"})
		}
		return keys
	}
	section := func(title, about string, keys []HTMLKey, plots []*chart.Plot, caption func(*result.Run) string) HTMLSection {
		s := HTMLSection{Title: title, About: about, Keys: keys, Layout: layout}
		for i, plot := range plots {
			s.Panels = append(s.Panels, HTMLPanel{runs[i].Label, caption(runs[i]), template.HTML(plot.SVG())}) // a plot escapes its own text
		}
		return s
	}
	attempts := withFault(HTMLKey{chart.First, "first tries"}, HTMLKey{chart.Retry, "retries"})
	arrivals, unit := p.arrivals()
	all := []HTMLSection{
		section("Arrivals", unit+", as the server meets them. A tall, thin spike is a herd.", attempts, arrivals, successCaption),
		section("Who retries when", "Each row is one sampled call, and each dot an attempt. Lock step shows as stripes.", attempts, p.raster(),
			func(r *result.Run) string { return "sync " + human.Or(r.Analysis.Sync, human.Index) }),
		section("Goodput", "Calls that ended, per second.", withFault(HTMLKey{chart.Good, "succeeded"}, HTMLKey{chart.Failed, "failed"}), p.goodput(),
			func(r *result.Run) string { return fates(r.Calls) }),
		section("Latency over time", "From when a call was due until it ended, retries included, shown at its end.",
			withFault(HTMLKey{chart.First, "p50"}, HTMLKey{chart.Retry, "p99"}), p.latency(),
			func(r *result.Run) string { return "p50 " + human.Or(r.LatencyMS[result.Call].P50, human.MS) }),
		section("The tail", "Latency by percentile. The gap between the lines is what waiting and retrying cost.",
			[]HTMLKey{{chart.First, "whole calls"}, {chart.Good, "single attempts"}}, p.percentiles(),
			func(r *result.Run) string { return "p99 " + human.Or(r.LatencyMS[result.Call].P99, human.MS) }),
	}
	if !slices.ContainsFunc(runs, func(r *result.Run) bool { return r.Attempts.Retries > 0 }) {
		return slices.Delete(all, 1, 2)
	}
	return all
}

func successCaption(r *result.Run) string {
	return human.Or(r.Analysis.Success, human.Percent) + " succeeded"
}

// Write renders the page as one self-contained file.
func (p HTMLPage) Write(out io.Writer) error {
	p.CSS = pageCSS
	return reportPage.Execute(out, p)
}
