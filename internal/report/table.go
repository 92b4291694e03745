package report

import (
	"slices"

	"stampede/internal/human"
)

// Table is rows of plain text, all of one length. The first row is the heading. No format shows a nil Table.
type Table [][]string

// orNil returns nil for a table that has only its heading.
func (t Table) orNil() Table {
	if len(t) < 2 {
		return nil
	}
	return t
}

// fileNameWidth is the longest name of a request that a table in a file shows in full.
const fileNameWidth = 100

// shortName cuts the middle out of a name that is longer than width, since the end of a path says the most.
func shortName(text string, width int) string {
	name := []rune(human.Plain(text))
	if len(name) <= width {
		return string(name)
	}
	head := width / 3
	tail := width - head - 1
	return string(slices.Concat(name[:head], []rune("…"), name[len(name)-tail:]))
}
