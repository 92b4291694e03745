// Package term lays out text for an 80-column terminal. It always styles; a
// Writer takes the colour out again where it is not wanted.
package term

import (
	"cmp"
	"io"
	"os"
	"strings"

	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"
	xterm "github.com/charmbracelet/x/term"

	"stampede/internal/human"
)

// Width is the number of columns that output keeps within.
const Width = 80

// Styles, from the sixteen colours that follow the user's theme.
var (
	Bold  = ansi.Style{}.Bold().Styled
	Faint = ansi.Style{}.Faint().Styled
	Cool  = ansi.Style{}.ForegroundColor(ansi.Blue).Styled
	Warm  = ansi.Style{}.ForegroundColor(ansi.Yellow).Styled
	Good  = ansi.Style{}.ForegroundColor(ansi.Green).Styled
	Bad   = ansi.Style{}.ForegroundColor(ansi.Red).Styled
)

// Writer drops styles when out is no terminal, and colour under NO_COLOR.
func Writer(out io.Writer) io.Writer { return colorprofile.NewWriter(out, os.Environ()) }

// HasColour reports whether a Writer on out keeps colour.
func HasColour(out io.Writer) bool {
	return colorprofile.Detect(out, os.Environ()) > colorprofile.ASCII
}

// Size returns the columns and rows of out, or false if it is no terminal.
func Size(out io.Writer) (width, height int, ok bool) {
	file, ok := out.(*os.File)
	if !ok {
		return 0, 0, false
	}
	width, height, err := xterm.GetSize(file.Fd())
	return cmp.Or(width, Width), cmp.Or(height, 24), err == nil
}

// Page gathers lines.
type Page struct {
	strings.Builder
	Colour bool // the reader will see it, so a key may rely on it
}

// Line adds text as it is.
func (p *Page) Line(text string) {
	p.WriteString(strings.TrimRight(text, " "))
	p.WriteByte('\n')
}

// Text adds a paragraph of untrusted text, each line in the given style.
func (p *Page) Text(text string, style func(string) string) {
	for _, line := range Wrap(text, Width) {
		p.Line(style(line))
	}
}

// Unstyled is the style that changes nothing.
func Unstyled(text string) string { return text }

// Field adds untrusted text beside a label that is width columns wide.
func (p *Page) Field(label string, width int, text string) {
	if ansi.StringWidth(strings.TrimRight(label, " ")) >= width {
		p.Line(label)
		label = ""
	}
	for _, line := range Wrap(text, Width-width) {
		p.Line(PadRight(label, width) + line)
		label = ""
	}
}

// Wrap breaks only at spaces where it can, so that flags and policies stay whole.
func Wrap(text string, width int) []string {
	var lines []string
	for word := range strings.FieldsSeq(human.Plain(text)) {
		if last := len(lines) - 1; last >= 0 && ansi.StringWidth(lines[last])+1+ansi.StringWidth(word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, strings.Split(ansi.Hardwrap(word, width, false), "\n")...)
		}
	}
	return lines
}

// Table adds rows, the first of them a heading. The first left columns are
// aligned left and the rest right.
func (p *Page) Table(left int, rows [][]string) {
	widths := make([]int, len(rows[0]))
	total := 0
	for i := range widths {
		for _, row := range rows {
			widths[i] = max(widths[i], ansi.StringWidth(row[i]))
		}
		total += widths[i]
	}
	gap := "  "
	if total+2*(len(widths)-1) > Width {
		gap = " "
	}
	for n, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			if cells[i] = PadLeft(cell, widths[i]); i < left {
				cells[i] = PadRight(cell, widths[i])
			}
		}
		line := strings.TrimRight(strings.Join(cells, gap), " ")
		if n == 0 {
			line = Faint(line)
		}
		p.Line(line)
	}
}

// PadRight fills text with spaces to width columns.
func PadRight(text string, width int) string {
	return text + strings.Repeat(" ", max(0, width-ansi.StringWidth(text)))
}

// PadLeft aligns text to the right of width columns.
func PadLeft(text string, width int) string {
	return strings.Repeat(" ", max(0, width-ansi.StringWidth(text))) + text
}

var blocks = []rune(" ▁▂▃▄▅▆▇█")

// Block is the character, in row (from 0 at the bottom) of rows, of a bar that
// fills share of them. A bar above zero always shows.
func Block(share float64, row, rows int) string {
	eighths := int(share*float64(8*rows) + 0.5)
	if share > 0 {
		eighths = max(1, eighths)
	}
	return string(blocks[min(8, max(0, eighths-8*row))])
}
