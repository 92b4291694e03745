package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"stampede/internal/spec"
)

// titleRows is how many rows are searched for the header, since exports put titles above it.
const titleRows = 20

// csvHeader is a candidate for the header: a row near the top, split at one separator.
type csvHeader struct {
	separator rune
	spaced    bool     // spaces after a separator are layout
	names     []string // folded
	line      int
	end       int   // where the text after it starts
	columns   []int // where each wanted column is, or -1
	found     int   // how many of them it names
	plain     bool  // it spells them all as the templates do, and does not start with a title's label
}

// fold makes "User ID", "user_id" and "userId" one name.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '_' || r == '-' || r == '\ufeff' {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// findHeader returns the row that names all the wanted columns, under whichever separator makes it so.
func findHeader(path, text string, wanted []string) (*csvHeader, error) {
	var all []*csvHeader
	for _, separator := range ",;\t|" {
		all = append(all, topRows(text, separator, wanted)...)
	}
	slices.SortStableFunc(all, func(a, b *csvHeader) int {
		return cmp.Or(b.found-a.found, a.line-b.line, len(b.names)-len(a.names))
	})
	if len(all) == 0 || all[0].found < len(wanted) {
		return nil, missingColumn(path, all, wanted)
	}
	candidates := slices.DeleteFunc(all, func(h *csvHeader) bool { return h.found < len(wanted) })
	candidates = slices.CompactFunc(candidates, func(a, b *csvHeader) bool { return a.line == b.line })
	return chooseHeader(path, candidates, wanted[0])
}

// chooseHeader picks among rows that each name the wanted columns. A title may
// do so by chance, as "Owner,User" does, and so may a row of data.
func chooseHeader(path string, candidates []*csvHeader, column string) (*csvHeader, error) {
	chosen := candidates[0]
	for _, later := range candidates[1:] {
		isWider := later.separator == chosen.separator && len(later.names) > len(chosen.names)
		switch {
		case isWider && later.holdsOnlyNames():
			chosen = later // a title is often narrower than its table, and a header never is
		case chosen.mayBeTitleOf(later, candidates):
			return nil, fmt.Errorf("%s:%d: this row and the one on line %d both name the column %q, "+
				"so either could be the header; delete the rows above the header or, if this row is data, rename the column",
				path, later.line, chosen.line, column)
		}
	}
	return chosen, nil
}

// mayBeTitleOf reports whether h could be only a title, with a later row as the real header.
func (h *csvHeader) mayBeTitleOf(later *csvHeader, candidates []*csvHeader) bool {
	switch {
	case h.plain && width(h.names) > 1: // h is clearly a header
		return false
	case !later.holdsOnlyNames() || h.isRepeatedBy(later.names): // later is data, or only a copy of h
		return false
	case len(later.names) == 1 && len(h.names) == 1: // a list of names, where only the top is in doubt
		return later.line == h.line+1
	}
	// A word that keeps coming in one column is a value, as the role "user" is.
	return !slices.ContainsFunc(candidates, func(other *csvHeader) bool {
		return other != h && other != later && slices.Equal(other.columns, later.columns)
	})
}

// looksLikeValue matches the cells that are hardly ever a column's name: a number, an address, a URL.
var looksLikeValue = regexp.MustCompile(`^\PL*\d\PL*$|.@|://`)

func (h *csvHeader) holdsOnlyNames() bool {
	return !slices.ContainsFunc(h.names, looksLikeValue.MatchString)
}

// byline matches the label that exports put above a table, as in "Exported by,User".
var byline = regexp.MustCompile(`^(exported|generated|printed|prepared|downloaded)(by|for):?$`)

// topRows reads each of the first rows as a candidate for the header.
func topRows(text string, separator rune, wanted []string) []*csvHeader {
	reader := newCSVReader(text, separator)
	reader.TrimLeadingSpace = separator != '\t'
	var rows []*csvHeader
	for range titleRows {
		start := reader.InputOffset()
		record, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			continue // a title need not be valid CSV
		}
		h := &csvHeader{separator: separator, end: int(reader.InputOffset())}
		h.line, _ = reader.FieldPos(0)
		h.spaced = separator != '\t' && strings.Contains(text[start:h.end], string(separator)+" ")
		for _, name := range record {
			h.names = append(h.names, fold(name))
		}
		if width(record) <= 2 && byline.MatchString(h.names[0]) {
			continue
		}
		h.plain = !strings.ContainsAny(record[0], " :")
		for _, name := range wanted {
			h.plain = h.plain && slices.Contains(record, name)
			at := slices.Index(h.names, fold(name))
			h.columns = append(h.columns, at)
			if at >= 0 {
				h.found++
			}
		}
		rows = append(rows, h)
	}
	return rows
}

// missingColumn offers the nearest name. It lists none: in a file with no header they would be data.
func missingColumn(path string, rows []*csvHeader, wanted []string) error {
	line := 1
	name := wanted[0]
	advice := "the first row must name the columns"
	if len(rows) > 0 {
		best := slices.MaxFunc(rows, func(a, b *csvHeader) int { return cmp.Or(a.found-b.found, len(a.names)-len(b.names)) })
		line = best.line
		name = wanted[slices.Index(best.columns, -1)]
		if near := spec.Nearest(fold(name), best.names); near != "" {
			advice = "did you mean " + near + "?"
		}
	}
	return fmt.Errorf("%s:%d: there is no column %q; %s", path, line, name, advice)
}
