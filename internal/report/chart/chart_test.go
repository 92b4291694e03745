package chart

import (
	"encoding/xml"
	"math"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"stampede/internal/testkit"
)

func number(x float64) string { return strconv.FormatFloat(x, 'g', 6, 64) }

func tickLabels(axis Axis) string {
	var labels []string
	for _, tick := range axis.Ticks {
		labels = append(labels, tick.Label)
	}
	return strings.Join(labels, " ")
}

func TestTicksAreRound(t *testing.T) {
	for want, axis := range map[string]Axis{
		"0 200 400 600 800":    Linear(870, 4, number),
		"0 0.01 0.02 0.03":     Linear(0.03, 3, number),
		"0 0.5 1":              Linear(0, 3, number),
		"1 10 100 1000":        Log(3, 2000, number),
		"10 20 50":             Log(12, 60, number),
		"0.001 0.1 10 1000":    Log(0.001, 50_000, number),
		"0s 15s 30s 45s 1m":    Time(0, time.Minute, 5),
		"2s 3s 4s":             Time(1500*time.Millisecond, 4*time.Second, 3),
		"0s 1200h 2400h":       Time(0, 100*24*time.Hour, 2),
		"0s 100ms 200ms 300ms": Time(0, 300*time.Millisecond, 5),
	} {
		testkit.Equal(t, "ticks", tickLabels(axis), want)
	}
}

func TestAnAxisCoversItsValuesAndItsTicks(t *testing.T) {
	for peak := 0.002; peak < 1e9; peak *= 1.7 {
		linear := Linear(peak, 4, number)
		testkit.Between(t, "a peak on a linear axis", peak, linear.Min, linear.Max)
		log := Log(0.002, peak, number)
		testkit.Between(t, "a peak on a log axis", math.Log10(peak), log.Min, log.Max)
		for _, axis := range []Axis{linear, log} {
			testkit.Between(t, "ticks", len(axis.Ticks), 2, 7)
			testkit.Between(t, "the last tick", axis.Ticks[len(axis.Ticks)-1].At, axis.Min, axis.Max)
		}
	}
}

// newPlot has axes on which 1 is 200 units, so that x is at 200x and y is at 2000-200y.
func newPlot() *Plot { return &Plot{Height: 100, X: Axis{Max: 10}, Y: Axis{Max: 10}} }

var pathElement = regexp.MustCompile(`<path class="([^"]*)" d="([^"]*)"/>`)

// paths returns the class and the data of each path, in the order in which they are drawn.
func paths(p *Plot) []string {
	var all []string
	for _, match := range pathElement.FindAllStringSubmatch(p.SVG(), -1) {
		all = append(all, match[1]+": "+match[2])
	}
	return all
}

func TestStackedBarsStandOnEachOther(t *testing.T) {
	var under, over []Bar
	Stack(&under, &over, 1, 2, 3, 4)
	p := newPlot()
	p.Shade(5, 6)
	p.Bars(First, under)
	p.Bars(Retry, over)
	testkit.Equal(t, "paths", paths(p), []string{
		"bars shade: M1000 2000V0H1200V2000z",
		"bars first: M200 2000V1400H400V2000z",
		"bars retry: M200 1400V600H400V1400z",
	})
}

func TestNothingIsDrawnOutsideThePlotOrWithoutData(t *testing.T) {
	p := newPlot()
	p.Bars(First, []Bar{{From: 1, To: 2}, {From: 10, To: 11, High: 1}, {From: -2, To: 0, High: 1}})
	p.Line(First, nil)
	p.Dots(Good, []Point{{X: -5, Y: 50}})
	testkit.Equal(t, "paths", paths(p), []string{"dots good: M0 0h0"})

	flat := &Plot{}
	flat.Dots(Good, []Point{{X: 1, Y: 1}})
	testkit.Equal(t, "on axes of no length", paths(flat), []string{"dots good: M0 2000h0"})
}

func TestALineHasAGapWhereThereIsNoData(t *testing.T) {
	p := newPlot()
	p.Line(First, []Point{{0, 0}, {1, 5}, {2, math.NaN()}, {3, 10}})
	testkit.Equal(t, "paths", paths(p), []string{"line first: M0 2000h0L200 1000M600 0h0"})
}

func TestTextIsEscapedAndLabelsAreAtTheirTicks(t *testing.T) {
	const awkward = `</svg>"&`
	p := newPlot()
	p.Title = awkward
	p.Y.Ticks = []Tick{{At: 2.5, Label: awkward}}
	p.X.Ticks = []Tick{{At: 2.5, Label: awkward}}
	p.Dots(awkward, []Point{{}})

	type label struct {
		X    string `xml:"x,attr"`
		Y    string `xml:"y,attr"`
		Text string `xml:",chardata"`
	}
	var svg struct {
		Title  string  `xml:"title"`
		Labels []label `xml:"text"`
	}
	testkit.NoError(t, xml.Unmarshal([]byte(p.SVG()), &svg))
	testkit.Equal(t, "title", svg.Title, awkward)
	testkit.Equal(t, "labels", svg.Labels, []label{{"-6", "75.5", awkward}, {"25.00%", "116", awkward}})
}
