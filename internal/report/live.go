package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"stampede/internal/hist"
	"stampede/internal/human"
	"stampede/internal/report/term"
	"stampede/internal/result"
	"stampede/internal/spec"
)

// liveView shows progress on a terminal, in a few lines that it redraws in place.
type liveView struct {
	frame   *term.Frame
	load    ExpectedLoad
	history map[string][]rateSample // the last few updates of each run, by its label
}

// rateSample is what the rates are worked out from.
type rateSample struct {
	elapsed   time.Duration
	due, sent int64
}

func newLiveView(out *term.Output, load ExpectedLoad) *liveView {
	return &liveView{frame: term.NewFrame(out), load: load, history: map[string][]rateSample{}}
}

func (v *liveView) Update(_ time.Duration, runs []result.Progress) {
	var p term.Page
	switch {
	case len(runs) == 1:
		v.addOneRun(&p, runs[0])
	case len(runs) > 1:
		v.addSeveralRuns(&p, runs)
	}
	v.frame.Draw(&p)
}

func (v *liveView) Close() { v.frame.Clear() }

func (v *liveView) addOneRun(p *term.Page, run result.Progress) {
	const (
		progressWidth = 56
		chartWidth    = 64
	)
	addField := func(label, text string) { p.Line(term.Faint(term.PadRight(label, 10)) + text) }

	clock := run.Elapsed.Truncate(time.Second).String()
	if run.Elapsed < 0 {
		clock = "warming up"
	}
	done := v.shareDone(run)
	p.Line(fmt.Sprintf("%s %3.0f%%  %s", progressBar(done, progressWidth), 100*done, clock))

	cells := lastN(run.Traffic.Cells, chartWidth)
	scale := barScale{top: mostAttempts(cells), rows: 3, barWidth: 1}
	addField("≤ "+human.Count(scale.top), scale.drawRow(cells, 2))
	addField("attempts", scale.drawRow(cells, 1))
	addField("per "+spec.FormatDuration(run.Traffic.Step), scale.drawRow(cells, 0))

	due, sent := v.updateRates(run)
	if v.load.ClosedLoop {
		addField("rate", human.Number(sent)+" calls a second")
	} else {
		addField("rate", human.Number(due)+" calls a second due, "+human.Number(sent)+" sent")
	}
	addField("calls", callEndings(run.Calls)+", "+human.Count(callsInProgress(run.Calls))+" in progress")
	addField("outcomes", Tally(run.Attempts.Outcomes))
	addField("latency", fmt.Sprintf("p50 %s, p90 %s, p99 %s (recent calls)",
		recentLatency(run, 50), recentLatency(run, 90), recentLatency(run, 99)))
}

func (v *liveView) addSeveralRuns(p *term.Page, runs []result.Progress) {
	const (
		progressWidth = 6
		chartWidth    = 20
	)
	scale := barScale{rows: 1, barWidth: 1}
	for _, run := range runs {
		scale.top = max(scale.top, mostAttempts(run.Traffic.Cells))
	}
	t := Table{{"policy", "", "attempts", "due/s", "sent/s", "ok", "failed", "p99"}}
	for _, run := range runs {
		due, sent := v.updateRates(run)
		t = append(t, []string{
			human.Plain(run.Label),
			progressBar(v.shareDone(run), progressWidth),
			scale.drawRow(latestTraffic(run, chartWidth), 0),
			human.Count(int64(due)),
			human.Count(int64(sent)),
			human.Count(run.Calls.Succeeded),
			human.Count(run.Calls.Failed + run.Calls.Dropped),
			recentLatency(run, 99),
		})
	}
	p.Table(3, t)
}

// updateRates records a run's counts, and returns how many calls a second were due and were sent over its last few updates.
func (v *liveView) updateRates(run result.Progress) (due, sent float64) {
	const samplesKept = 5 // these span a second, at four updates a second
	newest := rateSample{elapsed: run.Elapsed, due: run.Calls.Scheduled, sent: run.Sent}
	samples := lastN(append(v.history[run.Label], newest), samplesKept)
	v.history[run.Label] = samples

	oldest := samples[0]
	seconds := max(time.Millisecond, newest.elapsed-oldest.elapsed).Seconds()
	return float64(newest.due-oldest.due) / seconds, float64(newest.sent-oldest.sent) / seconds
}

// shareDone goes by calls or by time, whichever is further along. It reaches 1 only once the last call has ended.
func (v *liveView) shareDone(run result.Progress) float64 {
	if run.Done {
		return 1
	}
	var share float64
	if v.load.Calls > 0 {
		ended := run.Calls.Succeeded + run.Calls.Failed + run.Calls.Dropped
		share = float64(ended) / v.load.Calls
	}
	if v.load.Duration > 0 {
		share = max(share, float64(run.Elapsed)/float64(v.load.Duration))
	}
	return min(0.99, share)
}

func progressBar(share float64, width int) string {
	filled := int(share * float64(width))
	return term.Cool(strings.Repeat("━", filled)) + term.Faint(strings.Repeat("─", width-filled))
}

// latestTraffic returns exactly n cells that end at the present, so that a time without attempts scrolls by too.
func latestTraffic(run result.Progress, n int) []hist.Traffic {
	cells := run.Traffic.Cells
	idleSteps := max(0, int(run.Elapsed/run.Traffic.Step)-len(cells))
	return lastN(slices.Concat(make([]hist.Traffic, n), lastN(cells, n), make([]hist.Traffic, min(n, idleSteps))), n)
}

func lastN[T any](items []T, n int) []T { return items[max(0, len(items)-n):] }

// mostAttempts is at least 1, so that it can be the top of a scale.
func mostAttempts(cells []hist.Traffic) int64 {
	most := int64(1)
	for _, cell := range cells {
		most = max(most, cell.Attempts())
	}
	return most
}

func callsInProgress(c result.Calls) int64 {
	return max(0, c.Scheduled-c.Succeeded-c.Failed-c.Dropped-c.Cancelled)
}

func recentLatency(run result.Progress, percentile float64) string {
	if run.Latency.Count() == 0 {
		return human.None
	}
	return human.Duration(run.Latency.Percentile(percentile))
}
