package report

import (
	_ "embed" // for the template and its CSS
	"html/template"
	"io"

	"stampede/internal/human"
	"stampede/internal/report/chart"
)

var (
	//go:embed report.html
	pageHTML string
	//go:embed report.css
	pageCSS string

	pageTemplate = template.Must(template.New("page").Funcs(template.FuncMap{
		"plain": human.Plain,
		"css":   func() template.CSS { return template.CSS(chart.CSS + chart.PageCSS + pageCSS) },
	}).Parse(pageHTML))
)

// HTMLPage is the content of an HTML report, from top to bottom. All its
// strings are plain text, which Write escapes. A part that is empty is left out.
type HTMLPage struct {
	Title       string // the scenario's name
	Simulated   bool
	Finding     string // the headline
	Description string
	Setting     string // one line on what was run
	Code        string // the code that the finding refers to
	Warnings    []string
	Thresholds  Table

	Sections []HTMLSection
	Tables   []Table // shown after the first section
	TableKey string  // explains the headings of Tables
	Runs     []HTMLRun
	Lists    []HTMLList

	Started         string // when the test ran; not shown for a simulation
	BeforeRepeating string
	Command         string
}

// Write renders the page as one file that needs no script and no network.
func (p HTMLPage) Write(out io.Writer) error { return pageTemplate.Execute(out, p) }

// HTMLSection is a group of plots that share a title and a key.
type HTMLSection struct {
	Title  string
	About  string // how to read the plots
	Keys   []HTMLKey
	Layout string // how many panels fit side by side: "one", "two" or "three"
	Panels []HTMLPanel
	Table  Table // shown under the panels
}

// HTMLKey says what one colour means. Class is one of package chart's classes.
type HTMLKey struct{ Class, Label string }

// HTMLPanel is one plot and its heading.
type HTMLPanel struct {
	Label   string
	Caption string
	Plot    template.HTML // the result of chart.Plot.SVG, which escapes its own text
}

// HTMLRun is all the figures of one run.
type HTMLRun struct {
	Label    string
	Policy   string
	Outcomes []HTMLOutcome
	Facts    Facts
	Tables   []Table
}

// HTMLOutcome is a bar that shows how many attempts ended in one way.
type HTMLOutcome struct {
	Name    string
	Count   string
	Class   string  // one of package chart's classes
	Percent float64 // of the run's attempts
}

// HTMLList is a section that has facts and a table, but no plots.
type HTMLList struct {
	Title string
	About string
	Facts Facts
	Table Table
}
