// Package datafile reads the CSV whose columns fill templates.
package datafile

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"stampede/internal/spec"
)

// titleRows is how far down the header may be.
const titleRows = 20

// Parse returns, for each row of text, the values of the wanted columns. The
// header is the first row that names them all, under whichever separator makes it so.
func Parse(path, text string, wanted []string) ([][]string, error) {
	if strings.Contains(text, "\x00") || strings.HasPrefix(text, "PK\x03\x04") {
		return nil, fmt.Errorf("%s is not text; save it as CSV in UTF-8", path)
	}
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	var best *table
	for _, separator := range ",;\t|" {
		if t := findHeader(text, separator, wanted); best == nil || t.betterThan(best) {
			best = t
		}
	}
	if missing := slices.Index(best.columns, -1); missing >= 0 {
		return nil, best.missing(path, wanted[missing])
	}
	return best.rows(path, wanted)
}

// table is text under one separator, read as far as its header.
type table struct {
	reader  *csv.Reader
	header  []string // folded
	line    int
	columns []int // where each wanted column is, or -1
	found   int
}

func (t *table) betterThan(other *table) bool {
	return t.found > other.found || t.found == other.found && len(t.header) > len(other.header)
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

func findHeader(text string, separator rune, wanted []string) *table {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord = separator, -1
	best := &table{reader: reader, columns: slices.Repeat([]int{-1}, len(wanted))}
	for range titleRows {
		reader.TrimLeadingSpace = separator != '\t'
		record, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			continue // a title need not be valid CSV
		}
		t := &table{reader: reader}
		t.line, _ = reader.FieldPos(0)
		for _, name := range record {
			t.header = append(t.header, fold(name))
		}
		for _, name := range wanted {
			if t.columns = append(t.columns, slices.Index(t.header, fold(name))); slices.Contains(t.header, fold(name)) {
				t.found++
			}
		}
		if t.betterThan(best) {
			best = t
		}
		if best.found == len(wanted) {
			// Spaces after the separator are layout only if the header has them too.
			line := strings.SplitN(text, "\n", t.line+1)[t.line-1]
			reader.TrimLeadingSpace = separator != '\t' && strings.Contains(line, string(separator)+" ")
			break
		}
	}
	return best
}

// missing offers the nearest name. It lists none: in a file with no header they would be data.
func (t *table) missing(path, name string) error {
	advice := "the first row must name the columns"
	if near := spec.Nearest(fold(name), t.header); near != "" {
		advice = "did you mean " + near + "?"
	}
	return fmt.Errorf("%s:%d: there is no column %q; %s", path, max(1, t.line), name, advice)
}

func (t *table) rows(path string, wanted []string) ([][]string, error) {
	for i, at := range t.columns {
		if slices.Contains(t.header[at+1:], t.header[at]) {
			return nil, fmt.Errorf("%s:%d: two columns are named %q; rename one", path, t.line, wanted[i])
		}
	}
	t.reader.ReuseRecord = true
	var rows [][]string
	for {
		record, err := t.reader.Read()
		if parse, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, fmt.Errorf("%s:%d: %w; put such a value in quotes, and double any quote inside it", path, parse.StartLine, parse.Err)
		} else if err != nil {
			break
		}
		if !slices.ContainsFunc(record, filled) {
			continue
		}
		row, err := t.pick(record)
		if err != nil {
			line, _ := t.reader.FieldPos(0)
			return nil, fmt.Errorf("%s:%d: %w", path, line, err)
		}
		rows = append(rows, row)
	}
	if len(rows) == 0 {
		return nil, fmt.Errorf("%s has no rows under its header", path)
	}
	return rows, nil
}

func filled(cell string) bool { return strings.TrimSpace(cell) != "" }

func (t *table) pick(record []string) ([]string, error) {
	if len(record) <= slices.Max(t.columns) || len(record) > len(t.header) && slices.ContainsFunc(record[len(t.header):], filled) {
		return nil, fmt.Errorf("the row has %d values and the header on line %d has %d; quote a value that holds %q", len(record), t.line, len(t.header), t.reader.Comma)
	}
	row, repeatsHeader := make([]string, len(t.columns)), len(record) > 1
	for i, cell := range record[:min(len(record), len(t.header))] {
		repeatsHeader = repeatsHeader && fold(cell) == t.header[i]
	}
	if repeatsHeader {
		return nil, errors.New("the header comes a second time; remove that row")
	}
	for i, at := range t.columns {
		if row[i] = record[at]; !utf8.ValidString(row[i]) {
			return nil, errors.New("the text is not UTF-8; save the file as CSV UTF-8")
		}
	}
	return row, nil
}
