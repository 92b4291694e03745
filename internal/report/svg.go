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
	svgWidth   = 960
	svgMargin  = 20
	svgGap     = 12
	svgLine    = 23
	svgLetters = 88 // that fit a line of the finding, in a wide font
	svgPlot    = 120
	svgPanel   = svgPlot + 42 + chart.Footer + 6
)

// writeSVG draws the finding above each run's arrivals.
func writeSVG(out io.Writer, file *result.File) error {
	var body strings.Builder
	text := func(class, anchor string, x, y int, words string) {
		fmt.Fprintf(&body, `<text class="%s" text-anchor="%s" x="%d" y="%d">%s</text>`+"\n", class, anchor, x, y, html.EscapeString(human.Plain(words)))
	}
	y := svgMargin - 4
	for _, line := range term.Wrap(marked(file, file.Finding), svgLetters) {
		y += svgLine
		text("words", "start", svgMargin, y, line)
	}
	if len(file.Runs) > 0 {
		plots, unit := newPictures(file.Runs, svgPlot, 5).arrivals()
		y += 26
		text("small", "start", svgMargin, y, unit)
		keys := []HTMLKey{{chart.First, "first tries"}, {chart.Retry, "retries"}, {"shade", "fault"}}
		for i, key := range keys[:2+min(1, len(faultWindows(file.Runs)))] {
			fmt.Fprintf(&body, `<rect class="key %s" x="%d" y="%d" width="11" height="11" rx="3"/>`, key.Class, 170+95*i, y-10)
			text("small", "start", 187+95*i, y, key.Label)
		}
		y += svgGap

		columns := min(3, len(plots))
		width := (svgWidth - 2*svgMargin - (columns-1)*svgGap) / columns
		for i, plot := range plots {
			left, top := svgMargin+i%columns*(width+svgGap), y+i/columns*(svgPanel+svgGap)
			fmt.Fprintf(&body, `<rect class="card" x="%d" y="%d" width="%d" height="%d" rx="10"/>`, left, top, width, svgPanel)
			text("name", "start", left+14, top+24, file.Runs[i].Label)
			text("small", "end", left+width-14, top+24, successCaption(file.Runs[i]))
			fmt.Fprintf(&body, `<svg x="%d" y="%d" width="%d" height="%d" overflow="visible">%s</svg>`+"\n", left+chart.Gutter+6, top+42, width-chart.Gutter-26, svgPlot, plot.SVG())
		}
		y += (len(plots)+columns-1)/columns*(svgPanel+svgGap) - svgGap
	}
	_, err := fmt.Fprintf(out, `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[2]d" viewBox="0 0 %[1]d %[2]d" role="img">`+
		"\n<style>%s</style>\n"+`<rect class="paper" width="100%%" height="100%%" rx="12"/>`+"\n%s</svg>\n", svgWidth, y+svgMargin, chart.CSS+svgCSS, &body)
	return err
}
