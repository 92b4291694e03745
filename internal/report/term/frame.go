package term

import (
	"io"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Frame is a few lines at the end of a terminal's output that are redrawn in place. It leaves
// the terminal's modes and input alone, so Ctrl-C works as usual and there is nothing to restore.
// It is not safe for concurrent use.
type Frame struct {
	out   *Output
	lines int // how many are on the screen
}

// NewFrame returns a frame that starts at the cursor. out.Size must not be nil.
func NewFrame(out *Output) *Frame { return &Frame{out: out} }

// Draw replaces what the frame shows. It cuts the page to the size of the terminal,
// because a line that has wrapped or has scrolled off the top cannot be drawn over.
func (f *Frame) Draw(p *Page) {
	columns, rows := f.out.Size()
	var text strings.Builder
	if f.lines > 0 {
		text.WriteString("\r" + ansi.CursorUp(f.lines))
	}
	f.lines = 0
	for line := range strings.Lines(p.String()) {
		if f.lines >= rows-1 { // the cursor needs the last row
			break
		}
		text.WriteString(ansi.Truncate(strings.TrimSuffix(line, "\n"), columns-1, "") + ansi.EraseLineRight + "\n")
		f.lines++
	}
	text.WriteString(ansi.EraseScreenBelow)
	_, _ = io.WriteString(styled(f.out), text.String()) // a terminal that has gone is no reason to stop a test
}

// Clear erases the frame, and leaves the cursor where the frame began.
func (f *Frame) Clear() { f.Draw(new(Page)) }
