// Package chart draws plots as SVG.
//
// A plot has a fixed height and takes whatever width it is given. Its marks
// stretch but its text does not, so it stays legible on a phone, and its
// colours are CSS classes, so it follows the reader's theme.
package chart

import (
	_ "embed" // for CSS
	"fmt"
	"html"
	"math"
	"strings"
)

// CSS holds the colours and the classes that plots use.
//
//go:embed chart.css
var CSS string

// PageCSS lays out the HTML pages that hold plots.
//
//go:embed page.css
var PageCSS string

// The CSS classes of marks. Colour-blind readers can tell their colours apart.
const (
	First  = "first"
	Retry  = "retry"
	Good   = "good"
	Failed = "failed"
	Faint  = "faint"
	Shade  = "shade" // the background of a time of fault
)

// The space that a plot's labels need outside it, in pixels.
const (
	Gutter = 48 // to its left
	Footer = 22 // below it
)

// units is the side of the square in which marks are drawn, before it is stretched.
const units = 2000

// Plot is one pair of axes, and the marks on it.
type Plot struct {
	Title  string // for screen readers
	Height int    // in pixels
	X, Y   Axis
	marks  strings.Builder
}

// Point is a value on each axis.
type Point struct{ X, Y float64 }

// Bar covers From to To on the x axis, and Low to High on the y axis.
type Bar struct{ From, To, Low, High float64 }

func (p *Plot) x(value float64) int { return int(math.Round(units * p.X.share(value))) }
func (p *Plot) y(value float64) int { return int(math.Round(units * (1 - p.Y.share(value)))) }

func (p *Plot) path(class string, data *strings.Builder) {
	if data.Len() > 0 {
		fmt.Fprintf(&p.marks, `<path class="%s" d="%s"/>`, html.EscapeString(class), data)
	}
}

// Bars fills each bar that has a height and lies within the x axis.
func (p *Plot) Bars(class string, bars []Bar) {
	var data strings.Builder
	for _, bar := range bars {
		if bar.High > bar.Low && bar.To > p.X.Min && bar.From < p.X.Max {
			fmt.Fprintf(&data, "M%d %dV%dH%dV%[2]dz", p.x(bar.From), p.y(bar.Low), p.y(bar.High), p.x(bar.To))
		}
	}
	p.path("bars "+class, &data)
}

// Shade marks a stretch of the x axis as a time of fault.
func (p *Plot) Shade(from, to float64) { p.Bars(Shade, []Bar{{from, to, p.Y.Min, p.Y.Max}}) }

// Line joins points. One whose Y is NaN leaves a gap.
func (p *Plot) Line(class string, points []Point) {
	var data strings.Builder
	drawing := false
	for _, point := range points {
		isGap := math.IsNaN(point.Y)
		switch {
		case isGap:
		case drawing:
			fmt.Fprintf(&data, "L%d %d", p.x(point.X), p.y(point.Y))
		default:
			fmt.Fprintf(&data, "M%d %dh0", p.x(point.X), p.y(point.Y)) // a lone point still shows
		}
		drawing = !isGap
	}
	p.path("line "+class, &data)
}

// Dots marks each point.
func (p *Plot) Dots(class string, points []Point) {
	var data strings.Builder
	for _, point := range points {
		fmt.Fprintf(&data, "M%d %dh0", p.x(point.X), p.y(point.Y))
	}
	p.path("dots "+class, &data)
}

// SVG returns the plot as an element as wide as its parent, with all its text
// escaped. Its labels hang outside it, in the Gutter and the Footer.
func (p *Plot) SVG() string {
	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg class="plot" width="100%%" height="%d" overflow="visible" role="img">`, p.Height)
	fmt.Fprintf(&svg, `<title>%s</title>`, html.EscapeString(p.Title))
	p.writeYAxis(&svg)
	p.writeMarks(&svg)
	p.writeXAxis(&svg)
	svg.WriteString("</svg>")
	return svg.String()
}

func (p *Plot) writeYAxis(svg *strings.Builder) {
	for _, tick := range p.Y.Ticks {
		y := int(float64(p.Height) * (1 - p.Y.share(tick.At)))
		// A line through the middle of a row of pixels is sharp.
		fmt.Fprintf(svg, `<line class="grid" x2="100%%" y1="%[1]d.5" y2="%[1]d.5"/>`, y)
		fmt.Fprintf(svg, `<text x="-6" y="%d.5" dy="4" text-anchor="end">%s</text>`, y, html.EscapeString(tick.Label))
	}
}

// writeMarks puts the marks in an element of their own, which stretches while the text around it does not.
func (p *Plot) writeMarks(svg *strings.Builder) {
	fmt.Fprintf(svg, `<svg width="100%%" height="%d" viewBox="0 0 %[2]d %[2]d"`, p.Height, units)
	fmt.Fprintf(svg, ` preserveAspectRatio="none" overflow="visible">%s</svg>`, &p.marks)
}

func (p *Plot) writeXAxis(svg *strings.Builder) {
	fmt.Fprintf(svg, `<line class="axis" x2="100%%" y1="%[1]d.5" y2="%[1]d.5"/>`, p.Height)
	for _, tick := range p.X.Ticks {
		percent := 100 * p.X.share(tick.At)
		fmt.Fprintf(svg, `<text x="%.2f%%" y="%d" text-anchor="middle">%s</text>`,
			percent, p.Height+16, html.EscapeString(tick.Label))
	}
}

// Stack appends a bar of height low to under, and a bar of height high, which stands on the first, to over.
func Stack(under, over *[]Bar, from, to, low, high float64) {
	*under = append(*under, Bar{from, to, 0, low})
	*over = append(*over, Bar{from, to, low, low + high})
}
