package report

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"stampede/internal/result"
)

// Format writes a result as one kind of file.
type Format func(io.Writer, *result.File) error

var formats = map[string]Format{
	".json": writeJSON,
}

// FormatOf picks a format by a file's extension.
func FormatOf(path string) (Format, error) {
	format, known := formats[strings.ToLower(filepath.Ext(path))]
	if !known {
		return nil, fmt.Errorf("the extension picks the format; use %s", strings.Join(slices.Sorted(maps.Keys(formats)), ", "))
	}
	return format, nil
}

func writeJSON(out io.Writer, file *result.File) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", " ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(file)
}
