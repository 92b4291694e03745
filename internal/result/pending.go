package result

import (
	"fmt"

	"stampede/internal/files"
)

// Capped is Run.Stopped when the user's limit on attempts ended the run.
const Capped = "it reached --max-attempts"

// Read opens a saved result.
func Read(path string) (*File, error) {
	text, err := files.ReadText(path, MaxFileSize)
	if err != nil {
		return nil, err
	}
	file, err := Parse([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return file, nil
}
