package report

import (
	"fmt"
	"html"
	"io"
	"strings"

	"stampede/internal/human"
	"stampede/internal/report/chart"
	"stampede/internal/report/term"
	"stampede/internal/result"
)

const svgCSS = `.paper{fill:var(--paper)}.card{fill:var(--card)}.words{fill:var(--ink);font-size:17px;font-weight:600}` +
	`.name{fill:var(--ink);font-size:14px;font-weight:600}.small{fill:var(--soft);font-size:12.5px}.key{fill:var(--mark)}`

// The picture's layout, in pixels.
const (
	svgWidth        = 960
	svgMargin       = 20
	svgGap          = 12 // between panels
	svgLineHeight   = 23
	svgPanelPadding = 14
	svgPanelHeading = 42
	svgPlotHeight   = 120
	svgPanelHeight  = svgPanelHeading + svgPlotHeight + chart.Footer + 6
)

// svgLineLength is how many characters of the finding fit on a line, even in a wide font.
const svgLineLength = 88

// writeSVG draws the finding, and under it each run's arrivals.
func writeSVG(out io.Writer, file *result.File) error {
	picture := svgPicture{y: svgMargin - 4}
	picture.drawFinding(markIfSimulated(file, file.Finding))
	if len(file.Runs) > 0 {
		plots, title := newPlotter(file.Runs, svgPlotHeight).arrivals()
		picture.drawKey(title, attemptKeys(file.Runs))
		picture.drawPanels(file.Runs, plots)
	}
	return picture.print(out)
}

// svgPicture is drawn from the top down.
type svgPicture struct {
	body strings.Builder
	y    int // the bottom of what has been drawn
}

func (s *svgPicture) drawFinding(finding string) {
	for _, line := range term.Wrap(finding, svgLineLength) {
		s.y += svgLineHeight
		s.drawText("words", "start", svgMargin, s.y, line)
	}
}

func (s *svgPicture) drawKey(title string, keys []HTMLKey) {
	const (
		firstKey = 170
		keyWidth = 95
	)
	s.y += 26
	s.drawText("small", "start", svgMargin, s.y, title)
	for i, key := range keys {
		x := firstKey + i*keyWidth
		fmt.Fprintf(&s.body, `<rect class="key %s" x="%d" y="%d" width="11" height="11" rx="3"/>`, key.Class, x, s.y-10)
		s.drawText("small", "start", x+17, s.y, key.Label)
	}
}

// drawPanels lays the runs out in rows of up to three.
func (s *svgPicture) drawPanels(runs []*result.Run, plots []*chart.Plot) {
	columns := min(3, len(runs))
	width := (svgWidth - 2*svgMargin - (columns-1)*svgGap) / columns
	for i, run := range runs {
		column := i % columns
		if column == 0 {
			s.y += svgGap + svgPanelHeight
		}
		s.drawPanel(run, plots[i], svgMargin+column*(width+svgGap), s.y-svgPanelHeight, width)
	}
}

func (s *svgPicture) drawPanel(run *result.Run, plot *chart.Plot, left, top, width int) {
	fmt.Fprintf(&s.body, `<rect class="card" x="%d" y="%d" width="%d" height="%d" rx="10"/>`, left, top, width, svgPanelHeight)
	baseline := top + 24
	s.drawText("name", "start", left+svgPanelPadding, baseline, run.Label)
	s.drawText("small", "end", left+width-svgPanelPadding, baseline, successCaption(run))
	fmt.Fprintf(&s.body, `<svg x="%d" y="%d" width="%d" height="%d" overflow="visible">%s</svg>`+"\n",
		left+chart.Gutter+6, top+svgPanelHeading, width-chart.Gutter-26, svgPlotHeight, plot.SVG())
}

func (s *svgPicture) drawText(class, anchor string, x, y int, text string) {
	fmt.Fprintf(&s.body, `<text class="%s" text-anchor="%s" x="%d" y="%d">%s</text>`+"\n",
		class, anchor, x, y, html.EscapeString(human.Plain(text)))
}

func (s *svgPicture) print(out io.Writer) error {
	const document = `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[2]d" viewBox="0 0 %[1]d %[2]d" role="img">
<style>%s</style>
<rect class="paper" width="100%%" height="100%%" rx="12"/>
%s</svg>
`
	_, err := fmt.Fprintf(out, document, svgWidth, s.y+svgMargin, chart.CSS+svgCSS, &s.body)
	return err
}
