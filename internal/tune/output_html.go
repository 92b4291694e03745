package tune

import (
	"html/template"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"stampede/internal/human"
	"stampede/internal/report"
	"stampede/internal/report/chart"
	"stampede/internal/result"
	"stampede/internal/spec"
)

func writeAdviceHTML(out io.Writer, a *Advice) error {
	sentences := a.sentences()
	page := report.HTMLPage{
		Title:           a.Scenario.Name,
		Finding:         sentences[0],
		Description:     strings.Join(sentences[1:], " "),
		Setting:         adviceSetting(a),
		Simulated:       true,
		Warnings:        slices.Concat(libraryNotes(a), a.Warnings),
		TableKey:        strings.Join(casesLegend(a), " "),
		Tables:          []report.Table{casesTable(a, shown(a))},
		Sections:        []report.HTMLSection{tradeOff(a)},
		Command:         report.Command(a.Scenario),
		BeforeRepeating: report.BeforeRepeating(a.Scenario),
	}
	if a.Settings != nil {
		page.Code = a.Settings.Code
	}
	var judged []*result.Run
	for _, t := range compared(a) {
		judged = append(judged, &result.Run{Label: t.role, Thresholds: t.Thresholds})
	}
	page.Thresholds = report.ThresholdTable(judged, report.PlainMarks)
	if t := confirmationTable(a); t != nil {
		actual := report.Sections(a.Confirmation.Runs)[0]
		actual.Title = "Real HTTP"
		actual.About = confirmationTitle(a)
		actual.Table = t
		page.Sections = append(page.Sections, actual)
	}
	page.Lists = adviceLists(a)
	return page.Write(out)
}

func adviceLists(a *Advice) (lists []report.HTMLList) {
	if f := safeLoadFacts(a); f != nil {
		lists = append(lists, report.HTMLList{Title: "Safe load", About: safeLoadTitle, Facts: f})
	}
	var finalists []namedTrial
	for i, t := range a.Finalists {
		finalists = append(finalists, namedTrial{"#" + strconv.Itoa(i+1), t})
	}
	if len(finalists) > 1 {
		lists = append(lists, report.HTMLList{
			Title: "The finalists",
			About: "The best policies that met the constraints, in order.",
			Facts: policiesOf(finalists),
			Table: casesTable(a, finalists),
		})
	}
	return append(lists, report.HTMLList{Title: "The model", Facts: append(modelFacts(a), policiesOf(shown(a))...)})
}

// tradeOff plots the success of every policy that was tried, against its load and against its latency.
func tradeOff(a *Advice) report.HTMLSection {
	mostAttempts := 2.0
	quickestMS, slowestMS := math.Inf(1), 1.0
	for _, t := range a.Tried {
		mostAttempts = max(mostAttempts, t.Amplification)
		if t.P99MS != nil {
			quickestMS = min(quickestMS, max(0.01, *t.P99MS))
			slowestMS = max(slowestMS, *t.P99MS)
		}
	}
	attemptsAxis := chart.Log(1, mostAttempts, func(x float64) string { return human.Short(x) + "×" })
	latencyAxis := chart.Log(min(quickestMS, slowestMS), slowestMS, func(ms float64) string {
		return spec.FormatDuration(time.Duration(ms * float64(time.Millisecond)).Round(time.Microsecond))
	})
	amplification := func(t *Trial) float64 { return t.Amplification }
	p99 := func(t *Trial) float64 { return valueOrZero(t.P99MS) }
	return report.HTMLSection{
		Title:  "The trade-off",
		Layout: "two",
		About:  "Each dot is a policy that was tried, in the scenario as given. Towards the top left is better.",
		Keys: []report.HTMLKey{
			{Class: chart.Good, Label: "chosen"},
			{Class: chart.Failed, Label: "current"},
			{Class: chart.First, Label: "meets the constraints"},
			{Class: chart.Faint, Label: "does not"},
		},
		Panels: []report.HTMLPanel{
			successPanel(a, "Success against load", "attempts per call", attemptsAxis, amplification),
			successPanel(a, "Success against latency", "p99 of calls", latencyAxis, p99),
		},
	}
}

// successPanel plots each trial's success against one of its figures, on a logarithmic axis.
func successPanel(a *Advice, title, caption string, x chart.Axis, figure func(*Trial) float64) report.HTMLPanel {
	plot := &chart.Plot{
		Title:  title,
		Height: 280,
		X:      x,
		Y:      chart.Linear(100, 4, func(y float64) string { return human.Short(y) + "%" }),
	}
	addDots := func(class string, wanted func(*Trial) bool) {
		var points []chart.Point
		for _, t := range a.Tried {
			if figure(t) > 0 && wanted(t) {
				points = append(points, chart.Point{X: math.Log10(figure(t)), Y: 100 * t.Success})
			}
		}
		plot.Dots(class, points)
	}
	addDots(chart.Faint+" plump", func(t *Trial) bool { return !t.Meets })
	addDots(chart.First+" plump", func(t *Trial) bool { return t.Meets })
	addDots(chart.Failed+" marked", func(t *Trial) bool { return t == a.Current })
	addDots(chart.Good+" marked", func(t *Trial) bool { return t == a.Chosen })
	svg := template.HTML(plot.SVG()) // a plot escapes its own text
	return report.HTMLPanel{Label: title, Caption: caption, Plot: svg}
}
