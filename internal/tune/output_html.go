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
	sentences := a.Sentences()
	page := report.HTMLPage{
		Title: a.Scenario.Name, Finding: sentences[0], Description: strings.Join(sentences[1:], " "),
		Setting: adviceSetting(a), Simulated: true,
		Warnings: slices.Concat(libraryNotes(a), a.Warnings),
		TableKey: strings.Join(casesKey(a), " "), Tables: []report.Table{casesTable(a, shown(a))},
		Sections: []report.HTMLSection{tradeOff(a)},
		Command:  report.Command(a.Scenario), BeforeRepeating: report.BeforeRepeating(a.Scenario),
	}
	if a.Settings != nil {
		page.Code = a.Settings.Code
	}
	var judged []*result.Run
	for _, t := range shown(a)[:len(a.Rivals())] {
		judged = append(judged, &result.Run{Label: t.role, Thresholds: t.Thresholds})
	}
	page.Thresholds = report.ThresholdTable(judged, report.PlainMarks)
	if t := confirmationTable(a); t != nil {
		actual := report.Sections(a.Confirmation.Runs)[0]
		actual.Title, actual.About, actual.Table = "Real HTTP", confirmationTitle(a), t
		page.Sections = append(page.Sections, actual)
	}
	page.Lists = adviceLists(a)
	return page.Write(out)
}

func adviceLists(a *Advice) (lists []report.HTMLList) {
	if f := safeLoadFacts(a); f != nil {
		lists = append(lists, report.HTMLList{Title: "Room to grow", About: safeLoadTitle, Facts: f})
	}
	var finalists []namedTrial
	for i, t := range a.Finalists {
		finalists = append(finalists, namedTrial{"#" + strconv.Itoa(i+1), t})
	}
	if len(finalists) > 1 {
		lists = append(lists, report.HTMLList{
			Title: "The finalists", About: "The best policies that met the constraints, in order.",
			Facts: policiesOf(finalists), Table: casesTable(a, finalists),
		})
	}
	return append(lists, report.HTMLList{Title: "The model", Facts: append(modelFacts(a), policiesOf(shown(a))...)})
}

// tradeOff puts every policy tried by its success, against its load and its latency.
func tradeOff(a *Advice) report.HTMLSection {
	mostAttempts, quickest, slowest := 2.0, math.Inf(1), 1.0
	for _, t := range a.Tried {
		if mostAttempts = max(mostAttempts, t.Amplification); t.P99MS != nil {
			quickest, slowest = min(quickest, max(0.01, *t.P99MS)), max(slowest, *t.P99MS)
		}
	}
	section := report.HTMLSection{
		Title: "The trade-off", Layout: "two",
		About: "Each dot is a policy that was tried, in the scenario as given. Towards the top left is better.",
		Keys:  []report.HTMLKey{{Class: chart.Good, Label: "chosen"}, {Class: chart.Failed, Label: "current"}, {Class: chart.First, Label: "meets the constraints"}, {Class: chart.Faint, Label: "does not"}},
	}
	panel := func(title, caption string, x chart.Axis, figure func(*Trial) *float64) {
		plot := &chart.Plot{Title: title, Height: 280, X: x, Y: chart.Linear(100, 4, func(x float64) string { return human.Short(x) + "%" })}
		mark := func(class string, wanted func(*Trial) bool) {
			var points []chart.Point
			for _, t := range a.Tried {
				if value := figure(t); value != nil && *value > 0 && wanted(t) {
					points = append(points, chart.Point{X: math.Log10(*value), Y: 100 * t.Success})
				}
			}
			plot.Dots(class, points)
		}
		mark(chart.Faint+" plump", func(t *Trial) bool { return !t.Meets })
		mark(chart.First+" plump", func(t *Trial) bool { return t.Meets })
		mark(chart.Failed+" marked", func(t *Trial) bool { return t == a.Current })
		mark(chart.Good+" marked", func(t *Trial) bool { return t == a.Chosen })
		section.Panels = append(section.Panels, report.HTMLPanel{Label: title, Caption: caption, Plot: template.HTML(plot.SVG())}) // a plot escapes its own text
	}
	panel("Success against load", "attempts per call", chart.Log(1, mostAttempts, func(x float64) string { return human.Short(x) + "×" }),
		func(t *Trial) *float64 { return &t.Amplification })
	panel("Success against latency", "p99 of calls", chart.Log(min(quickest, slowest), slowest, func(ms float64) string {
		return spec.FormatDuration(time.Duration(ms * float64(time.Millisecond)).Round(time.Microsecond))
	}), func(t *Trial) *float64 { return t.P99MS })
	return section
}
