package result

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"stampede/internal/files"
)

const maxFile = 512 * files.MiB

// WriteJSON writes any value in the style of a result file.
func WriteJSON(out io.Writer, value any) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", " ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// Read opens a saved result.
func Read(path string) (*File, error) {
	text, err := files.ReadText(path, maxFile)
	if err != nil {
		return nil, err
	}
	file, err := Parse([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return file, nil
}

// Parse reads the text of a result file, and checks that it is whole.
func Parse(data []byte) (*File, error) {
	file := new(File)
	err := json.Unmarshal(data, file)
	if err != nil { // a later format may not fit these types at all
		var header struct{ Format int }
		if json.Unmarshal(data, &header) != nil {
			return nil, errors.New("this is not a result file, or it is cut short or damaged: it is not whole JSON")
		}
		file.Format = header.Format
	}
	switch {
	case file.Format > Format:
		return nil, fmt.Errorf("it has format %d, and this stampede reads up to %d; use a newer stampede", file.Format, Format)
	case file.Format < 1:
		return nil, errors.New("this is not a result file; make one with stampede run -o FILE.json")
	case err == nil:
		err = file.check()
	}
	if err != nil {
		return nil, fmt.Errorf("the result file is damaged: %w", err)
	}
	file.refresh()
	return file, nil
}

// IsJSON reports whether path is named as a result file is.
func IsJSON(path string) bool { return strings.EqualFold(filepath.Ext(path), ".json") }

// RequestNames returns those of a file's requests, which are the same in each of its runs.
func (f *File) RequestNames() []string {
	var names []string
	for _, request := range f.Runs[0].Requests {
		names = append(names, request.Name)
	}
	return names
}

// refresh derives a file's percentiles and success anew from its counts, since
// an earlier stampede may have rounded a rank down or counted calls that it cut off.
func (f *File) refresh() {
	for _, run := range f.Runs {
		run.Summarize()
		run.Analysis.Success = run.Counted(run.Calls).Success()
	}
	if len(f.Scenario.Thresholds) == 0 { // the earliest files list them only in their runs
		for _, j := range f.Runs[0].Thresholds {
			f.Scenario.Thresholds = append(f.Scenario.Thresholds, j.Threshold)
		}
	}
}
