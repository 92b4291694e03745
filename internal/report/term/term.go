// Package term lays out text for an 80-column terminal.
//
// Text is always styled as it is laid out on a Page. Printing the page removes
// the styles that its Output cannot show.
package term

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"stampede/internal/human"
)

// Width is the number of columns that output keeps within.
const Width = 80

// The styles. Their colours are among the sixteen that follow the user's theme.
var (
	Bold  = ansi.Style{}.Bold().Styled
	Faint = ansi.Style{}.Faint().Styled
	Cool  = ansi.Style{}.ForegroundColor(ansi.Blue).Styled
	Warm  = ansi.Style{}.ForegroundColor(ansi.Yellow).Styled
	Good  = ansi.Style{}.ForegroundColor(ansi.Green).Styled
	Bad   = ansi.Style{}.ForegroundColor(ansi.Red).Styled
)

// Unstyled is the style that changes nothing.
func Unstyled(text string) string { return text }

// Wrap breaks untrusted text into lines of at most width columns. It breaks at
// spaces only, so that flags and policies stay whole, unless a word is longer than a line.
func Wrap(text string, width int) []string {
	var lines []string
	for word := range strings.FieldsSeq(human.Plain(text)) {
		last := len(lines) - 1
		if last >= 0 && ansi.StringWidth(lines[last])+1+ansi.StringWidth(word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, strings.Split(ansi.Hardwrap(word, width, false), "\n")...)
		}
	}
	return lines
}

// PadRight adds spaces after text until it is width columns wide.
func PadRight(text string, width int) string { return text + padding(text, width) }

// PadLeft adds spaces before text until it is width columns wide.
func PadLeft(text string, width int) string { return padding(text, width) + text }

func padding(text string, width int) string {
	return strings.Repeat(" ", max(0, width-ansi.StringWidth(text)))
}

// blocks[n] fills n eighths of a character's height.
var blocks = []rune(" ▁▂▃▄▅▆▇█")

// Block returns one character of a vertical bar. The bar fills share of a chart
// that is rows high, and row counts from 0 at the bottom. A bar above zero always shows.
func Block(share float64, row, rows int) string {
	eighths := int(share*float64(8*rows) + 0.5)
	if share > 0 {
		eighths = max(1, eighths)
	}
	return string(blocks[min(8, max(0, eighths-8*row))])
}
