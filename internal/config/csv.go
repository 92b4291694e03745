package config

import (
	"encoding/csv"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// parseCSV returns, for each row of text, the values of the wanted columns.
func parseCSV(path, text string, wanted []string) ([][]string, error) {
	if strings.Contains(text, "\x00") || strings.HasPrefix(text, "PK\x03\x04") {
		return nil, fmt.Errorf("%s is not text; save it as CSV in UTF-8", path)
	}
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	h, err := findHeader(path, text, wanted)
	if err != nil {
		return nil, err
	}
	for i, at := range h.columns {
		if slices.Contains(h.names[at+1:], h.names[at]) {
			return nil, fmt.Errorf("%s:%d: two columns are named %q; rename one", path, h.line, wanted[i])
		}
	}
	return h.rows(path, text)
}

// fence matches a line that starts or ends a block of Markdown.
var fence = regexp.MustCompile("(?m)^[ \t]*(?:```|~~~)[`~]*[ \t]*\\w*[ \t\r]*$")

// tableEnd is where the rows end: at the fence that closes one above the header, or else with the text.
func (h *csvHeader) tableEnd(path, text string) (int, error) {
	if !fence.MatchString(text[:h.end]) {
		return len(text), nil
	}
	fences := fence.FindAllStringIndex(text[h.end:], 2)
	switch len(fences) {
	case 0:
		return len(text), nil
	case 1:
		return h.end + fences[0][0], nil
	}
	line := 1 + strings.Count(text[:h.end+fences[1][0]], "\n")
	return 0, fmt.Errorf("%s:%d: the file has more than one Markdown block; keep only the table, without its fences", path, line)
}

func (h *csvHeader) rows(path, text string) ([][]string, error) {
	end, err := h.tableEnd(path, text)
	if err != nil {
		return nil, err
	}
	reader := newCSVReader(text[h.end:end], h.separator)
	reader.TrimLeadingSpace = h.spaced
	reader.ReuseRecord = true
	linesAbove := strings.Count(text[:h.end], "\n")
	var rows [][]string
	for {
		record, err := reader.Read()
		if parse, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, fmt.Errorf("%s:%d: %w; put such a value in quotes, and double any quote inside it",
				path, linesAbove+parse.StartLine, parse.Err)
		}
		if err != nil { // which can only be the end of the text
			break
		}
		if width(record) == 0 {
			continue
		}
		row, err := h.pick(record)
		if len(rows) == 0 && isRule(record) {
			err = errors.New("a line under the header shows that this is a Markdown or SQL table, and not CSV; save it as CSV")
		}
		if err != nil {
			line, _ := reader.FieldPos(0)
			return nil, fmt.Errorf("%s:%d: %w", path, linesAbove+line, err)
		}
		rows = append(rows, row)
	}
	if len(rows) == 0 {
		return nil, fmt.Errorf("%s has no rows under its header", path)
	}
	return rows, nil
}

func newCSVReader(text string, separator rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma = separator
	reader.FieldsPerRecord = -1 // pick checks the width, and explains it better
	return reader
}

// width is the number of cells up to the last that holds something.
func width(record []string) int {
	n := len(record)
	for n > 0 && strings.TrimSpace(record[n-1]) == "" {
		n--
	}
	return n
}

var (
	// rule matches what Markdown and database shells draw under a header.
	rule = regexp.MustCompile(`^[ :+=|-]*(---|===)[ :+=|-]*$`)
	// rowCount matches what those shells print after a table.
	rowCount = regexp.MustCompile(`^\(\d+ rows?( affected)?\)$`)
)

func isRule(record []string) bool { return rule.MatchString(strings.Join(record, "")) }

// isNote reports whether a row is text around the table, which would pass for a value of its first column.
func (h *csvHeader) isNote(record []string) bool {
	if len(record) == 1 && width(h.names) > 1 {
		return true
	}
	if width(record) != 1 {
		return false
	}
	isFence := fence.FindString(record[0]) == record[0]
	return isFence || rowCount.MatchString(record[0])
}

// pick returns the wanted columns of a record, or says why the record is not a row of data.
func (h *csvHeader) pick(record []string) ([]string, error) {
	if len(record) <= slices.Max(h.columns) || width(record) > len(h.names) {
		return nil, fmt.Errorf("the row has %d values and the header on line %d has %d; "+
			"quote a value that holds %q, or delete a row that is not data", len(record), h.line, len(h.names), h.separator)
	}
	if h.isNote(record) {
		return nil, fmt.Errorf("this looks like a note, not a row under the header on line %d; "+
			"delete it, or give it a value for each column", h.line)
	}
	if h.isRepeatedBy(record) {
		return nil, errors.New("the header comes a second time; remove that row")
	}
	row := make([]string, len(h.columns))
	for i, at := range h.columns {
		row[i] = record[at]
		if !utf8.ValidString(row[i]) {
			return nil, errors.New("the text is not UTF-8; save the file as CSV UTF-8")
		}
	}
	return row, nil
}

func (h *csvHeader) isRepeatedBy(record []string) bool {
	for i, cell := range record[:min(len(record), len(h.names))] {
		if fold(cell) != h.names[i] {
			return false
		}
	}
	return len(record) > 1
}
