package report

import (
	"html/template"
	"io"
	"math"
	"time"

	"stampede/internal/chart"
	"stampede/internal/human"
	"stampede/internal/result"
	"stampede/internal/spec"
	"stampede/internal/tune"
)

func writeAdviceHTML(out io.Writer, a *tune.Advice) error {
	page := htmlPage{
		Title: a.Scenario.Name, Finding: a.Finding, Setting: adviceSetting(a), Simulated: true, CSS: pageCSS,
		Warnings: a.Warnings, TableKey: rivalsKey, Tables: []table{rivalsTable(a)}, Sections: []htmlSection{tradeOff(a)},
		Lists:   []htmlList{{Title: "The model", Facts: adviceFacts(a)}},
		Command: command(a.Scenario), BeforeRepeating: beforeRepeating(a.Scenario),
	}
	var judged []*result.Run
	for i, t := range a.Rivals() {
		judged = append(judged, &result.Run{Label: role(a, i), Thresholds: t.Thresholds})
	}
	page.Thresholds = judgements(judged, plainMarks)
	if t := confirmationTable(a); t != nil {
		actual := sections(a.Confirmation.Runs)[0]
		actual.Title, actual.About, actual.Table = "Real HTTP", confirmationTitle(a), t
		page.Sections = append(page.Sections, actual)
	}
	if f := libraryFacts(a); f != nil {
		page.Lists = append(page.Lists, htmlList{"Libraries", librariesTitle, f})
	}
	return reportPage.Execute(out, page)
}

// tradeOff puts every policy tried by its success, against its load and its latency.
func tradeOff(a *tune.Advice) htmlSection {
	mostAttempts, quickest, slowest := 2.0, math.Inf(1), 1.0
	for _, t := range a.Tried {
		if mostAttempts = max(mostAttempts, t.Amplification); t.P99MS != nil {
			quickest, slowest = min(quickest, max(0.01, *t.P99MS)), max(slowest, *t.P99MS)
		}
	}
	section := htmlSection{
		Title: "The trade-off", About: "Each dot is a policy that was tried. The best are towards the top left of both panels.", Layout: "two",
		Keys: []htmlKey{{chart.Good, "chosen"}, {chart.Failed, "current"}, {chart.First, "meets the constraints"}, {chart.Faint, "does not"}},
	}
	panel := func(title, caption string, x chart.Axis, figure func(*tune.Trial) *float64) {
		plot := &chart.Plot{Title: title, Height: 280, X: x, Y: chart.Linear(100, 4, func(x float64) string { return human.Short(x) + "%" })}
		mark := func(class string, wanted func(*tune.Trial) bool) {
			var points []chart.Point
			for _, t := range a.Tried {
				if value := figure(t); value != nil && *value > 0 && wanted(t) {
					points = append(points, chart.Point{X: math.Log10(*value), Y: 100 * t.Success})
				}
			}
			plot.Dots(class, points)
		}
		mark(chart.Faint+" plump", func(t *tune.Trial) bool { return !t.Meets })
		mark(chart.First+" plump", func(t *tune.Trial) bool { return t.Meets })
		mark(chart.Failed+" marked", func(t *tune.Trial) bool { return t == a.Current })
		mark(chart.Good+" marked", func(t *tune.Trial) bool { return t == a.Chosen })
		section.Panels = append(section.Panels, htmlPanel{title, caption, template.HTML(plot.SVG())}) // a plot escapes its own text
	}
	panel("Success against load", "attempts per call", chart.Log(1, mostAttempts, func(x float64) string { return human.Short(x) + "×" }),
		func(t *tune.Trial) *float64 { return &t.Amplification })
	panel("Success against latency", "p99 of calls", chart.Log(min(quickest, slowest), slowest, func(ms float64) string {
		return spec.FormatDuration(time.Duration(ms * float64(time.Millisecond)).Round(time.Microsecond))
	}), func(t *tune.Trial) *float64 { return t.P99MS })
	return section
}
