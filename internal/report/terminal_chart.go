package report

import (
	"slices"
	"strings"
	"time"

	"stampede/internal/hist"
	"stampede/internal/human"
	"stampede/internal/report/chart"
	"stampede/internal/report/term"
	"stampede/internal/result"
	"stampede/internal/spec"
)

// blockChart draws each run's arrivals over time, one above the other.
func blockChart(p *term.Page, runs []*result.Run) {
	margin, rows := 0, 3
	if len(runs) > 1 {
		margin = labelWidth(runs)
	}
	if len(runs) > 6 {
		rows = 2
	}
	width := term.Width - margin - 1
	a := newArrivals(runs, width)
	if a.peak == 0 {
		return
	}
	stretch := min(4, width/len(a.runs[0])) // a short run would be a sliver
	heading := term.Bold("Attempts per "+spec.FormatDuration(a.step)) + term.Faint(" (full height is "+human.Count(a.peak)+")")
	if p.Colour {
		heading += "  " + term.Cool("█") + " first tries  " + term.Warm("█") + " retries"
	}
	p.Line(heading)
	for i, run := range runs {
		for row := rows - 1; row >= 0; row-- {
			label, edge := "", "│"
			if row == 0 && margin > 0 {
				label, edge = human.Plain(run.Label), "┤"
			}
			p.Line(term.PadRight(label, margin) + term.Faint(edge) + bars(a.runs[i], a.peak, row, rows, stretch))
		}
	}
	axis(p, a, faultWindows(runs), margin, stretch)
	p.Line("")
}

func bars(cells []hist.Traffic, peak int64, row, rows, stretch int) string {
	var line strings.Builder
	var gap int
	for _, cell := range cells {
		share := float64(cell.Attempts()) / float64(peak)
		block := term.Block(share, row, rows)
		if block == " " {
			gap += stretch
			continue
		}
		// A character has one colour: that of the middle of what it shows. Retries stack on top.
		middle := (float64(row)/float64(rows) + min(share, float64(row+1)/float64(rows))) / 2
		style := term.Warm
		if float64(cell.FirstTries)/float64(peak) >= middle {
			style = term.Cool
		}
		line.WriteString(strings.Repeat(" ", gap) + style(strings.Repeat(block, stretch)))
		gap = 0
	}
	return line.String()
}

func axis(p *term.Page, a arrivals, faults []result.Span, margin, stretch int) {
	perChar := a.column / time.Duration(stretch)
	width := len(a.runs[0]) * stretch
	var rule strings.Builder
	for x := range width {
		from, to := result.MS(time.Duration(x)*perChar), result.MS(time.Duration(x+1)*perChar)
		if slices.ContainsFunc(faults, func(s result.Span) bool { return s.FromMS < to && from < s.ToMS }) {
			rule.WriteString(term.Bad("━"))
		} else {
			rule.WriteString(term.Faint("─"))
		}
	}
	key := ""
	if len(faults) > 0 && margin > len("━ fault") {
		key = term.Bad("━") + " fault"
	}
	p.Line(strings.Repeat(" ", margin) + term.Faint("└") + rule.String())
	ticks := ""
	for at, tick := time.Duration(0), chart.TickEvery(a.span(), max(1, width/8)); at < a.span(); at += tick {
		if next := term.PadRight(ticks, int(at/perChar)) + spec.FormatDuration(at); margin+1+len(next) <= term.Width {
			ticks = next
		}
	}
	p.Line(term.PadRight(key, margin+1) + term.Faint(ticks))
	if len(faults) > 0 && key == "" {
		p.Line(" " + term.Bad("━") + " fault")
	}
}

func labelWidth(runs []*result.Run) int {
	width := 10
	for _, run := range runs {
		width = max(width, len([]rune(run.Label))+1)
	}
	return min(width, term.Width/3)
}
