package report

import (
	"html/template"
	"slices"

	"stampede/internal/human"
	"stampede/internal/report/chart"
	"stampede/internal/result"
)

// Sections returns the plots of an HTML report, with a panel for each run in every section. The arrivals come first.
func Sections(runs []*result.Run) []HTMLSection {
	if len(runs) == 0 {
		return nil
	}
	layout, height := panelLayout(len(runs))
	p := newPlotter(runs, height)
	sections := []HTMLSection{arrivalsSection(p)}
	if slices.ContainsFunc(runs, func(r *result.Run) bool { return r.Attempts.Retries > 0 }) {
		sections = append(sections, retriesSection(p))
	}
	sections = append(sections, goodputSection(p), latencySection(p), tailSection(p))
	for i := range sections {
		sections[i].Layout = layout
	}
	return sections
}

// panelLayout returns an HTMLSection.Layout for so many runs, and the height in pixels that suits its plots.
func panelLayout(runs int) (layout string, height int) {
	switch runs {
	case 1:
		return "one", 220
	case 2, 4:
		return "two", 170
	}
	return "three", 130
}

func arrivalsSection(p plotter) HTMLSection {
	plots, title := p.arrivals()
	return HTMLSection{
		Title:  "Arrivals",
		About:  title + ", counted when they were sent. A tall, thin spike is a herd: many clients sending at the same moment.",
		Keys:   attemptKeys(p.runs),
		Panels: panels(p.runs, plots, successCaption),
	}
}

func retriesSection(p plotter) HTMLSection {
	return HTMLSection{
		Title: "Who retries when",
		About: "Each row is one sampled call, and each dot is one of its attempts. " +
			"Vertical stripes mean that calls retried at the same moments.",
		Keys: attemptKeys(p.runs),
		Panels: panels(p.runs, p.sampledCalls(), func(r *result.Run) string {
			return "sync " + human.Or(r.Analysis.Sync, human.Index)
		}),
	}
}

func goodputSection(p plotter) HTMLSection {
	return HTMLSection{
		Title:  "Goodput",
		About:  "How many calls succeeded and how many failed each second, counted when they ended.",
		Keys:   withFaultKey(p.runs, HTMLKey{chart.Good, "succeeded"}, HTMLKey{chart.Failed, "failed"}),
		Panels: panels(p.runs, p.goodput(), func(r *result.Run) string { return callEndings(r.Calls) }),
	}
}

func latencySection(p plotter) HTMLSection {
	return HTMLSection{
		Title: "Latency over time",
		About: "A call's latency runs from when it was due until it ended, retries included. " +
			"It is plotted at the time it ended.",
		Keys: withFaultKey(p.runs, HTMLKey{chart.First, "p50"}, HTMLKey{chart.Retry, "p99"}),
		Panels: panels(p.runs, p.latencyOverTime(), func(r *result.Run) string {
			return "p50 " + human.Or(r.LatencyMS[result.Call].P50, human.MS)
		}),
	}
}

func tailSection(p plotter) HTMLSection {
	return HTMLSection{
		Title: "The tail",
		About: "Latency by percentile. The gap between the two lines is the time that waiting and retrying added.",
		Keys:  []HTMLKey{{chart.First, "whole calls"}, {chart.Good, "single attempts"}},
		Panels: panels(p.runs, p.latencyByPercentile(), func(r *result.Run) string {
			return "p99 " + human.Or(r.LatencyMS[result.Call].P99, human.MS)
		}),
	}
}

// panels pairs each run with its plot.
func panels(runs []*result.Run, plots []*chart.Plot, caption func(*result.Run) string) []HTMLPanel {
	all := make([]HTMLPanel, len(runs))
	for i, run := range runs {
		all[i] = HTMLPanel{Label: run.Label, Caption: caption(run), Plot: template.HTML(plots[i].SVG())}
	}
	return all
}

func successCaption(r *result.Run) string {
	if r.Analysis.Success == nil {
		return "no call ended"
	}
	return human.Percent(*r.Analysis.Success) + " succeeded"
}

func attemptKeys(runs []*result.Run) []HTMLKey {
	return withFaultKey(runs, HTMLKey{chart.First, "first tries"}, HTMLKey{chart.Retry, "retries"})
}

// withFaultKey adds a key for the shading, if the plots of these runs have any.
func withFaultKey(runs []*result.Run, keys ...HTMLKey) []HTMLKey {
	if len(faultWindows(runs)) > 0 {
		return append(keys, HTMLKey{chart.Shade, "fault"})
	}
	return keys
}
