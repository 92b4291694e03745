// Package files reads stampede's input files and writes its output files.
//
// ReadBytes and ReadText read an input, up to a size limit. Write replaces an output all at once, so that a
// failure never destroys an earlier file. A Stream writes an output while a run goes on. CheckWritable and
// Replaces find a bad output path before the run starts. Every error names the file and the cause.
package files

import (
	"errors"
	"fmt"
	"io/fs"
)

// stdinPath is the path that stands for standard input.
const stdinPath = "-"

func cannotRead(path string, err error) error { return fileError("read", path, err) }

func cannotWrite(path string, err error) error { return fileError("write", path, err) }

// fileError says which file could not be read or written, and why. It returns nil if err is nil.
func fileError(action, path string, err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err // its own text would repeat the path, or name a temporary file
	}
	return fmt.Errorf("cannot %s %s: %w", action, path, err)
}
