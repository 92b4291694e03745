package report

import (
	"encoding/xml"
	"image"
	"slices"
	"strconv"
	"testing"

	"stampede/internal/testkit"
)

func TestSVGShowsTheFindingAndEachRun(t *testing.T) {
	text := xmlText(t, render(t, writeSVG, fileOf(sampleRun("full"), emptyRun("idle"))))
	testkit.Contains(t, text, "This is the finding.", "Attempts per 100ms", "full 90.0% succeeded", "idle no call ended")
}

func TestSVGPanelsFitThePictureAndDoNotOverlap(t *testing.T) {
	type box struct {
		Class  string `xml:"class,attr"`
		X      string `xml:"x,attr"`
		Y      string `xml:"y,attr"`
		Width  string `xml:"width,attr"`
		Height string `xml:"height,attr"`
	}
	pixels := func(text string) int {
		n, _ := strconv.Atoi(text) // a missing attribute is zero
		return n
	}
	bounds := func(b box) image.Rectangle {
		return image.Rect(0, 0, pixels(b.Width), pixels(b.Height)).Add(image.Pt(pixels(b.X), pixels(b.Y)))
	}
	file := fileOf()
	for range 7 {
		file.Runs = append(file.Runs, emptyRun("full"))
		var picture struct {
			box
			Rects []box `xml:"rect"`
		}
		testkit.NoError(t, xml.Unmarshal([]byte(render(t, writeSVG, file)), &picture))
		var panels []image.Rectangle
		for _, rect := range picture.Rects {
			if rect.Class != "card" {
				continue
			}
			panel := bounds(rect)
			if !panel.In(bounds(picture.box)) || slices.ContainsFunc(panels, panel.Overlaps) {
				t.Errorf("of %d runs, one is at %v, after %v", len(file.Runs), panel, panels)
			}
			panels = append(panels, panel)
		}
		testkit.Equal(t, "panels", len(panels), len(file.Runs))
	}
}
