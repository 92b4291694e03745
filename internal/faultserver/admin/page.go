package admin

import (
	"cmp"
	"embed"
	"html/template"
	"io"
	"net/http"
	"time"

	"stampede/internal/analysis"
	"stampede/internal/fault"
	"stampede/internal/hist"
	"stampede/internal/human"
	"stampede/internal/outcome"
	"stampede/internal/report/chart"
	"stampede/internal/result"
)

const (
	pageSpan = 30 * time.Second
	pageStep = 100 * time.Millisecond
)

//go:embed page
var pageFiles embed.FS

var pages = template.Must(template.ParseFS(pageFiles, "page/*.html"))

func (s server) routePage(mux *http.ServeMux) {
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		_ = pages.ExecuteTemplate(w, "index.html", s.panels())
	})
	mux.HandleFunc("GET /panels", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_ = pages.ExecuteTemplate(w, "panels.html", s.panels())
	})
	mux.HandleFunc("GET /chart.css", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/css; charset=utf-8")
		_, _ = io.WriteString(w, chart.CSS+chart.PageCSS)
	})
	for _, name := range []string{"live.js", "live.css"} {
		mux.HandleFunc("GET /"+name, func(w http.ResponseWriter, r *http.Request) {
			http.ServeFileFS(w, r, pageFiles, "page/"+name)
		})
	}
}

// panel is one lane on the page.
type panel struct {
	Name    string
	Mood    string
	InStep  bool
	Chart   template.HTML
	Figures [][2]string
	Faults  []fault.Status
}

func (s server) panels() []panel {
	snapshots := make([]snapshot, len(s.Lanes()))
	steps := make([]map[time.Duration]result.ServerStep, len(s.Lanes()))
	var peak int64
	for i, l := range s.Lanes() {
		snapshots[i] = snapshotOf(l)
		steps[i] = snapshots[i].lately()
		for _, step := range steps[i] {
			peak = max(peak, step.FirstTries+step.Retries)
		}
	}
	scale := chart.Linear(float64(max(peak, 5)), 4, human.Short) // one for all, so that they can be compared
	panels := make([]panel, len(snapshots))
	for i, v := range snapshots {
		panels[i] = panel{Name: cmp.Or(v.Lane, "Arrivals"), Chart: v.chart(steps[i], scale), Figures: v.figures(), Faults: v.Faults}
		if v.Sync != nil && *v.Sync >= analysis.InStep {
			panels[i].Mood, panels[i].InStep = "retries come back in step", true
		} else if v.PeakRetries > 0 {
			panels[i].Mood = "retries are spread out"
		}
	}
	return panels
}

func (v snapshot) now() time.Duration {
	return v.recentFrom + time.Duration(len(v.recent))*hist.BinWidth
}

// lately returns the steps that the chart shows, by when they start.
func (v snapshot) lately() map[time.Duration]result.ServerStep {
	steps := map[time.Duration]result.ServerStep{}
	for bin, step := range v.recent {
		if at := (v.recentFrom + time.Duration(bin)*hist.BinWidth).Truncate(pageStep); at >= v.now()-pageSpan {
			steps[at] = steps[at].Plus(step)
		}
	}
	return steps
}

func (v snapshot) chart(steps map[time.Duration]result.ServerStep, scale chart.Axis) template.HTML {
	plot := chart.Plot{Title: "Arrivals per 100 ms", Height: 240, Y: scale, X: chart.Axis{
		Min:   -pageSpan.Seconds(),
		Ticks: []chart.Tick{{At: -30, Label: "30s ago"}, {At: -20, Label: "20s"}, {At: -10, Label: "10s"}, {Label: "now"}},
	}}
	var first, retries []chart.Bar
	for at, step := range steps {
		from := (at - v.now()).Seconds()
		chart.Stack(&first, &retries, from, from+pageStep.Seconds(), float64(step.FirstTries), float64(step.Retries))
	}
	plot.Bars(chart.Retry, retries)
	plot.Bars(chart.First, first)
	return template.HTML(plot.SVG()) // the plot escapes its own text
}

func (v snapshot) figures() [][2]string {
	var ended, failed int64
	for name, count := range v.Outcomes {
		ended += count
		if o := outcome.Parse(name); !o.IsSuccess() && !o.LeadsOn() {
			failed += count
		}
	}
	figures := [][2]string{
		{"sync", human.Or(v.Sync, human.Index)},
		{"peak retries", human.Count(v.PeakRetries)},
		{"arrivals", human.Count(v.Arrivals)},
		{"failed", human.Percent(float64(failed) / float64(max(1, ended)))},
	}
	for _, more := range []struct {
		name    string
		value   int64
		applies bool
	}{
		{"queue", v.Queue, v.PeakQueue > 0},
		{"abandoned", v.WorkAbandoned, v.WorkAbandoned > 0},
		{"too early", v.EarlyRetries, v.EarlyRetries > 0},
		{"written twice", v.WritesTwice, v.Writes > 0},
	} {
		if more.applies {
			figures = append(figures, [2]string{more.name, human.Count(more.value)})
		}
	}
	return figures
}
