package term

import (
	"io"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Page collects lines of styled text. The zero value is ready to use.
type Page struct{ strings.Builder }

// Print writes the page to out, with only the styles that out can show.
func (p *Page) Print(out io.Writer) error {
	_, err := io.WriteString(styled(out), p.String())
	return err
}

// Line adds one line without wrapping it. The caller must have passed any untrusted part through human.Plain.
func (p *Page) Line(text string) {
	p.WriteString(strings.TrimRight(text, " "))
	p.WriteByte('\n')
}

// Text adds a wrapped paragraph of untrusted text, in the given style.
func (p *Page) Text(text string, style func(string) string) {
	for _, line := range Wrap(text, Width) {
		p.Line(style(line))
	}
}

// Field adds a label in a column of the given width, and wraps untrusted text
// beside it. A label that does not fit gets a line of its own.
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

// Table adds rows, the first of which is the heading. The first leftColumns columns are aligned
// left, and the rest right. The caller must have passed untrusted cells through human.Plain.
func (p *Page) Table(leftColumns int, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	widths := columnWidths(rows)
	gap := columnGap(widths)
	for n, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			if i < leftColumns {
				cells[i] = PadRight(cell, widths[i])
			} else {
				cells[i] = PadLeft(cell, widths[i])
			}
		}
		line := strings.TrimRight(strings.Join(cells, gap), " ")
		if n == 0 {
			line = Faint(line)
		}
		p.Line(line)
	}
}

func columnWidths(rows [][]string) []int {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], ansi.StringWidth(cell))
		}
	}
	return widths
}

// columnGap is two spaces, or one if two would make the table too wide.
func columnGap(widths []int) string {
	total := 2 * (len(widths) - 1)
	for _, width := range widths {
		total += width
	}
	if total > Width {
		return " "
	}
	return "  "
}
