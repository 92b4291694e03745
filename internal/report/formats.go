package report

import (
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"stampede/internal/diff"
	"stampede/internal/human"
	"stampede/internal/result"
)

// ResultFormats are the formats that a result can be saved in.
var ResultFormats = Formats[*result.File]{
	".csv":  writeCSV,
	".hlog": writeHistogramLog,
	".html": writeHTML,
	".json": WriteJSON[*result.File],
	".md":   writeMarkdown,
	".svg":  writeSVG,
	".xml":  writeJUnit,
}

// DiffFormats are the formats that a diff can be saved in.
var DiffFormats = Formats[*diff.Diff]{
	".json": WriteJSON[*diff.Diff],
	".md":   writeDiffMarkdown,
}

// Formats maps a file extension, in lower case, to the function that writes a T in that format.
type Formats[T any] map[string]func(io.Writer, T) error

// For returns the function that writes the format which path's extension names.
func (f Formats[T]) For(path string) (func(io.Writer, T) error, error) {
	write, known := f[strings.ToLower(filepath.Ext(path))]
	if !known {
		return nil, fmt.Errorf("the extension picks the format, so the name must end in %s", f.Extensions())
	}
	return write, nil
}

// Extensions lists the formats for a help text or an error: ".html, .json or .md".
func (f Formats[T]) Extensions() string {
	return human.Alternatives(slices.Sorted(maps.Keys(f)))
}

// WriteJSON is the ".json" entry of any Formats.
func WriteJSON[T any](out io.Writer, value T) error { return result.WriteJSON(out, value) }
