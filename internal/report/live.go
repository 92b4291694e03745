package report

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"stampede/internal/hist"
	"stampede/internal/human"
	"stampede/internal/report/term"
	"stampede/internal/result"
	"stampede/internal/schedule"
	"stampede/internal/spec"
)

// Progress shows how a test is going. Close leaves the output ready for the summary.
type Progress interface {
	Update(elapsed time.Duration, runs []result.Progress)
	Close()
}

// NewProgress returns a live view on a terminal, and plain lines anywhere else.
func NewProgress(out io.Writer, load schedule.Load) Progress {
	if _, _, ok := term.Size(out); ok && os.Getenv("CI") == "" && os.Getenv("TERM") != "dumb" {
		return &liveView{out: out, load: load, earlier: map[string][]result.Progress{}}
	}
	return &progressLines{out: out}
}

// liveView redraws a few lines in place. It leaves the terminal's input alone,
// so Ctrl-C works as ever and there is nothing to restore.
type liveView struct {
	out     io.Writer
	load    schedule.Load
	drawn   int                          // lines
	earlier map[string][]result.Progress // the last second of each run, for rates
}

func (v *liveView) Update(_ time.Duration, runs []result.Progress) {
	var p term.Page
	if len(runs) == 1 {
		v.oneRun(&p, runs[0])
	} else if len(runs) > 1 {
		v.severalRuns(&p, runs)
	}
	width, height, _ := term.Size(v.out)
	var frame strings.Builder
	drawn := 0
	for line := range strings.Lines(p.String()) {
		// A line that wrapped, or scrolled off the top, could not be drawn over.
		if drawn < height-1 {
			frame.WriteString(ansi.Truncate(strings.TrimSuffix(line, "\n"), width-1, "") + ansi.EraseLineRight + "\n")
			drawn++
		}
	}
	v.draw(frame.String(), drawn)
}

func (v *liveView) Close() { v.draw("", 0) }

func (v *liveView) draw(frame string, lines int) {
	if v.drawn > 0 {
		frame = "\r" + ansi.CursorUp(v.drawn) + frame
	}
	_, _ = io.WriteString(term.Writer(v.out), frame+ansi.EraseScreenBelow)
	v.drawn = lines
}

// rates returns the calls a second that fell due, and that were sent.
func (v *liveView) rates(now result.Progress) (asked, sent float64) {
	history := v.earlier[now.Label]
	history = append(history, result.Progress{Elapsed: now.Elapsed, Sent: now.Sent, Calls: now.Calls})
	history = history[max(0, len(history)-5):]
	v.earlier[now.Label] = history
	seconds := max(0.001, (now.Elapsed - history[0].Elapsed).Seconds())
	return float64(now.Calls.Scheduled-history[0].Calls.Scheduled) / seconds, float64(now.Sent-history[0].Sent) / seconds
}

func (v *liveView) share(run result.Progress) float64 {
	ended := run.Calls.Succeeded + run.Calls.Failed + run.Calls.Dropped
	var share float64
	if calls, known := v.load.Expected(); known {
		share = float64(ended) / calls
	}
	if v.load.Timed() {
		share = max(share, float64(run.Elapsed)/float64(v.load.Duration))
	}
	if run.Done {
		return 1
	}
	return min(0.99, max(0, share))
}

func progressBar(share float64, width int) string {
	filled := int(share * float64(width))
	return term.Cool(strings.Repeat("━", filled)) + term.Faint(strings.Repeat("─", width-filled))
}

func (v *liveView) oneRun(p *term.Page, run result.Progress) {
	clock := run.Elapsed.Truncate(time.Second).String()
	if run.Elapsed < 0 {
		clock = "warming up"
	}
	p.Line(fmt.Sprintf("%s %3.0f%%  %s", progressBar(v.share(run), 56), 100*v.share(run), clock))
	cells := run.Traffic.Cells[max(0, len(run.Traffic.Cells)-64):]
	peak := busiest(cells)
	for row := 2; row >= 0; row-- {
		p.Line(term.Faint(term.PadRight([]string{"per " + spec.FormatDuration(run.Traffic.Step), "arrivals", "≤ " + human.Count(peak)}[row], 10)) + bars(cells, peak, row, 3, 1))
	}
	asked, sent := v.rates(run)
	var f Facts
	f.Add(v.load.Closed(), "rate", "%s calls a second", human.Number(sent))
	f.Add(!v.load.Closed(), "rate", "%s calls a second asked, %s sent", human.Number(asked), human.Number(sent))
	f.Add(true, "calls", "%s, %s under way", fates(run.Calls), human.Count(underWay(run.Calls)))
	f.Add(true, "outcomes", "%s", Tally(run.Attempts.Outcomes))
	f.Add(true, "latency", "p50 %s, p90 %s, p99 %s lately", lately(run, 50), lately(run, 90), lately(run, 99))
	for _, fact := range f {
		p.Line(term.Faint(term.PadRight(fact.Label, 10)) + fact.Text)
	}
}

func (v *liveView) severalRuns(p *term.Page, runs []result.Progress) {
	const width = 20
	t := Table{{"policy", "", "arrivals", "asked/s", "sent/s", "ok", "failed", "p99"}}
	var peak int64 = 1
	for _, run := range runs {
		peak = max(peak, busiest(run.Traffic.Cells))
	}
	for _, run := range runs {
		// Filled up to the present, so that a silence scrolls by too.
		cells := slices.Concat(make([]hist.Traffic, width), run.Traffic.Cells, make([]hist.Traffic, max(0, int(run.Elapsed/run.Traffic.Step)-len(run.Traffic.Cells))))
		asked, sent := v.rates(run)
		t = append(t, []string{
			run.Label, progressBar(v.share(run), 6), term.PadRight(bars(cells[len(cells)-width:], peak, 0, 1, 1), width), human.Count(int64(asked)), human.Count(int64(sent)),
			human.Count(run.Calls.Succeeded), human.Count(run.Calls.Failed + run.Calls.Dropped), lately(run, 99),
		})
	}
	p.Table(3, t)
}

func busiest(cells []hist.Traffic) int64 {
	var peak int64 = 1
	for _, cell := range cells {
		peak = max(peak, cell.Attempts())
	}
	return peak
}

func underWay(c result.Calls) int64 {
	return max(0, c.Scheduled-c.Succeeded-c.Failed-c.Dropped-c.Cancelled)
}

func lately(run result.Progress, p float64) string {
	if run.Latency.Count() == 0 {
		return human.None
	}
	return human.Duration(run.Latency.Percentile(p))
}
