package result

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"stampede/internal/human"
)

// MaxFileSize is the size, in bytes, of the largest result file that should be read.
const MaxFileSize = 512 << 20

// IsJSON reports whether path is named as a result file is.
func IsJSON(path string) bool { return strings.EqualFold(filepath.Ext(path), ".json") }

// WriteJSON writes any value in the style of a result file.
func WriteJSON(out io.Writer, value any) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", " ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// Parse reads a result file of any format up to Format, and checks that it is whole. What it returns is in Format.
func Parse(data []byte) (*File, error) {
	var saved struct {
		File
		Requires []string `json:"requires"`
	}
	if err := json.Unmarshal(data, &saved); err != nil {
		return nil, explainMisfit(data, err)
	}
	if err := (header{saved.Format, saved.Requires}).check(); err != nil {
		return nil, err
	}
	file := &saved.File
	if err := file.check(); err != nil {
		return nil, damaged(err)
	}
	if file.Format == 1 {
		migrateFormat1(file)
	}
	for _, run := range file.Runs {
		if err := run.checkReasons(); err != nil {
			return nil, damaged(err)
		}
		run.Summarize() // so that reports show the same percentiles that gates take from the histograms
	}
	return file, nil
}

// header is the part of a result file that has the same shape in every format.
type header struct {
	Format   int      `json:"format"`
	Requires []string `json:"requires"`
}

func (h header) check() error {
	switch {
	case h.Format > Format:
		return fmt.Errorf("it has format %d, and this stampede reads up to format %d; use a newer stampede", h.Format, Format)
	case h.Format < 1:
		return errors.New("this is not a result file; make one with stampede run -o FILE.json")
	case len(h.Requires) > 0:
		return fmt.Errorf("it uses %s, which this stampede cannot judge; use a newer stampede", human.List(h.Requires))
	}
	return nil
}

// explainMisfit says why data does not fit a File. A file of a later format may not fit at all, and is not damaged.
func explainMisfit(data []byte, misfit error) error {
	var h header
	if json.Unmarshal(data, &h) != nil {
		return errors.New("this is not a result file, or it is cut short or damaged: it does not parse as one")
	}
	if err := h.check(); err != nil {
		return err
	}
	return damaged(misfit)
}

func damaged(cause error) error { return fmt.Errorf("the result file is damaged: %w", cause) }
