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

// arrivalsChart draws the arrivals of some runs in block characters, one run above the other.
type arrivalsChart struct {
	arrivals
	barScale
	margin int // the width of the runs' labels, left of the bars
}

// addArrivalsChart adds nothing if no attempt was sent.
func addArrivalsChart(p *term.Page, runs []*result.Run, hasColour bool) {
	var c arrivalsChart
	if len(runs) > 1 {
		c.margin = labelWidth(runs)
	}
	width := term.Width - c.margin - 1
	c.arrivals = newArrivals(runs, width)
	if c.peak == 0 {
		return
	}
	c.barScale = barScale{
		top:      c.peak,
		rows:     3,
		barWidth: min(4, width/c.columns()), // wide bars keep a short run from being a sliver
	}
	if len(runs) > 6 {
		c.rows = 2
	}

	heading := term.Bold(c.title()) + term.Faint(" (the tallest bar is "+human.Count(c.peak)+")")
	if hasColour {
		heading += "  " + term.Cool("█") + " first tries  " + term.Warm("█") + " retries"
	}
	p.Line(heading)
	for i, run := range runs {
		c.addBars(p, run.Label, c.runs[i])
	}
	c.addTimeAxis(p, faultWindows(runs))
	p.Line("")
}

func (c arrivalsChart) addBars(p *term.Page, label string, cells []hist.Traffic) {
	for row := c.rows - 1; row >= 0; row-- {
		edge := strings.Repeat(" ", c.margin) + term.Faint("│")
		if row == 0 && c.margin > 0 {
			edge = term.PadRight(shortName(label, c.margin), c.margin) + term.Faint("┤")
		}
		p.Line(edge + c.drawRow(cells, row))
	}
}

func (c arrivalsChart) addTimeAxis(p *term.Page, faults []result.Span) {
	p.Line(strings.Repeat(" ", c.margin) + term.Faint("└") + c.axisLine(faults))
	ticks := term.Faint(c.tickLabels())
	key := term.Bad("━") + " fault"
	keyFitsMargin := c.margin > len("- fault")
	if len(faults) > 0 && keyFitsMargin {
		p.Line(term.PadRight(key, c.margin+1) + ticks)
		return
	}
	p.Line(strings.Repeat(" ", c.margin+1) + ticks)
	if len(faults) > 0 {
		p.Line(" " + key)
	}
}

// width is that of the bars together, in characters.
func (c arrivalsChart) width() int { return c.columns() * c.barWidth }

func (c arrivalsChart) timePerCharacter() time.Duration { return c.column / time.Duration(c.barWidth) }

// axisLine is thick wherever a fault was acting.
func (c arrivalsChart) axisLine(faults []result.Span) string {
	var line strings.Builder
	for x := range c.width() {
		fromMS := result.MS(time.Duration(x) * c.timePerCharacter())
		toMS := result.MS(time.Duration(x+1) * c.timePerCharacter())
		if slices.ContainsFunc(faults, func(fault result.Span) bool { return fault.FromMS < toMS && fromMS < fault.ToMS }) {
			line.WriteString(term.Bad("━"))
		} else {
			line.WriteString(term.Faint("─"))
		}
	}
	return line.String()
}

func (c arrivalsChart) tickLabels() string {
	const labelSpacing = 8
	step := chart.TickEvery(c.span(), max(1, c.width()/labelSpacing))
	line := ""
	for at := time.Duration(0); at < c.span(); at += step {
		longer := term.PadRight(line, int(at/c.timePerCharacter())) + spec.FormatDuration(at)
		if c.margin+1+len(longer) <= term.Width {
			line = longer
		}
	}
	return line
}

// barScale says how counts of attempts are drawn as bars of block characters.
type barScale struct {
	top      int64 // the count that fills every row
	rows     int
	barWidth int // in characters
}

// drawRow returns one row of a bar for each cell. Row 0 is at the bottom.
func (s barScale) drawRow(cells []hist.Traffic, row int) string {
	var line strings.Builder
	for _, cell := range cells {
		block := term.Block(s.share(cell.Attempts()), row, s.rows)
		style := term.Unstyled // so that trailing spaces can be trimmed
		if block != " " {
			style = s.colour(cell, row)
		}
		line.WriteString(style(strings.Repeat(block, s.barWidth)))
	}
	return line.String()
}

func (s barScale) share(attempts int64) float64 { return float64(attempts) / float64(s.top) }

// colour picks one for a character, which may show both first tries and the
// retries that stand on them. It takes whichever is at the middle of the filled part.
func (s barScale) colour(cell hist.Traffic, row int) func(string) string {
	bottom := float64(row) / float64(s.rows)
	top := min(s.share(cell.Attempts()), float64(row+1)/float64(s.rows))
	if s.share(cell.FirstTries) >= (bottom+top)/2 {
		return term.Cool
	}
	return term.Warm
}
