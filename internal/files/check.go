package files

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// CheckWritable returns an error if path cannot be written at this moment. It changes nothing.
func CheckWritable(path string) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return checkFolderWritable(path)
	case err != nil:
		return cannotWrite(path, err)
	case info.IsDir():
		return fmt.Errorf("cannot write %s: it is a folder; name a file in it", path)
	case !info.Mode().IsRegular():
		return nil // opening a device or a pipe could disturb its reader
	}
	// Write renames a new file over the old, which would succeed even if the owner had made the old one read-only.
	existing, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return cannotWrite(path, err)
	}
	_ = existing.Close()
	return checkFolderWritable(path)
}

// checkFolderWritable creates and removes the temporary file that Write would need.
func checkFolderWritable(path string) error {
	temp, err := createReplacement(followLinks(path))
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot write %s: the folder %s does not exist; create it first", path, filepath.Dir(path))
	}
	if err != nil {
		return cannotWrite(path, err)
	}
	return errors.Join(temp.Close(), os.Remove(temp.Name()))
}

// IsStream reports whether path exists and is not a regular file. Writing to a pipe or a device may block on its reader.
func IsStream(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular()
}

// Replaces reports whether writing output would replace other. Neither needs to exist yet.
// If other is "-", it stands for the file that standard input is redirected from, if any.
func Replaces(output, other string) bool {
	outputInfo, outputErr := os.Stat(output)
	otherInfo, otherErr := os.Stat(other)
	if other == stdinPath {
		otherInfo, otherErr = os.Stdin.Stat()
		if otherErr != nil || !otherInfo.Mode().IsRegular() {
			return false
		}
	}
	if outputErr == nil && otherErr == nil {
		return os.SameFile(outputInfo, otherInfo)
	}
	return filepath.Base(output) == filepath.Base(other) && inSameFolder(output, other)
}

func inSameFolder(a, b string) bool {
	folderA, errA := os.Stat(filepath.Dir(a))
	folderB, errB := os.Stat(filepath.Dir(b))
	return errA == nil && errB == nil && os.SameFile(folderA, folderB)
}
