package report

import (
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"stampede/internal/result"
)

// Formats maps a file's extension to the function that writes a T in that form.
type Formats[T any] map[string]func(io.Writer, T) error

// ResultFormats are the files that a result can be saved as.
var ResultFormats = Formats[*result.File]{
	".json": func(out io.Writer, file *result.File) error { return result.WriteJSON(out, file) },
	".html": writeHTML,
	".svg":  writeSVG,
	".md":   writeMarkdown,
	".csv":  writeCSV,
	".xml":  writeJUnit,
	".hlog": writeHistogramLog,
}

// For picks the format of a file.
func (f Formats[T]) For(path string) (func(io.Writer, T) error, error) {
	write, known := f[strings.ToLower(filepath.Ext(path))]
	if !known {
		return nil, fmt.Errorf("the extension picks the format; use %s", strings.Join(slices.Sorted(maps.Keys(f)), ", "))
	}
	return write, nil
}
