// Package files reads the files that users write, up to a limit, and writes
// outputs so that a failure never destroys an earlier file.
package files

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// CheckWritable reports whether path could be written now. It changes nothing.
func CheckWritable(path string) error {
	info, err := os.Stat(path)
	switch {
	case err == nil && info.IsDir():
		return fmt.Errorf("cannot write %s: it is a folder; name a file in it", path)
	case err == nil && !info.Mode().IsRegular():
		return nil // a device or a pipe, which opening could disturb
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return cannotWrite(path, err)
	case err == nil: // renaming would replace even a file that its owner has made read-only
		existing, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return cannotWrite(path, err)
		}
		_ = existing.Close()
	}
	temp, err := createBeside(target(path))
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot write %s: the folder %s does not exist; create it first", path, filepath.Dir(path))
	} else if err != nil {
		return cannotWrite(path, err)
	}
	return errors.Join(temp.Close(), os.Remove(temp.Name()))
}

// Write replaces path with what fill writes. A reader sees the old file or the
// new one, never a part, and a failure leaves the old one as it was. The new file has the old one's permissions.
func Write(path string, fill func(io.Writer) error) error {
	if IsStream(path) {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err == nil {
			err = errors.Join(fill(file), file.Close())
		}
		return cannotWrite(path, err)
	}
	temp, err := createBeside(target(path))
	if err != nil {
		return cannotWrite(path, err)
	}
	buffered := bufio.NewWriter(temp)
	err = cmp.Or(fill(buffered), buffered.Flush(), temp.Sync(), temp.Close())
	if err == nil {
		err = os.Rename(temp.Name(), target(path))
	}
	if err != nil {
		_ = os.Remove(temp.Name())
	}
	return cannotWrite(path, err)
}

// IsStream reports whether path is a pipe or a device, whose reader may keep a writer waiting.
func IsStream(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular()
}

// Replaces reports whether writing output would replace other, which need not
// exist yet. If other is "-", it is whatever file standard input comes from.
func Replaces(output, other string) bool {
	outputInfo, outputErr := os.Stat(output)
	otherInfo, otherErr := os.Stat(other)
	if other == "-" {
		if otherInfo, otherErr = os.Stdin.Stat(); otherErr != nil || !otherInfo.Mode().IsRegular() {
			return false
		}
	}
	if outputErr == nil && otherErr == nil {
		return os.SameFile(outputInfo, otherInfo)
	}
	outputFolder, outputErr := os.Stat(filepath.Dir(output))
	otherFolder, otherErr := os.Stat(filepath.Dir(other))
	return outputErr == nil && otherErr == nil && os.SameFile(outputFolder, otherFolder) && filepath.Base(output) == filepath.Base(other)
}

// target follows a link, so that renaming replaces the file and not the link.
func target(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// createBeside makes the file that will replace path. It is not os.CreateTemp,
// whose files only their owner can read.
func createBeside(path string) (*os.File, error) {
	name := filepath.Join(filepath.Dir(path), ".stampede-"+rand.Text())
	old, err := os.Stat(path)
	if err != nil {
		return os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	}
	temp, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		keepOwner(temp, old)
		_ = temp.Chmod(old.Mode().Perm()) // some file systems have no modes, and it is private meanwhile
	}
	return temp, err
}

func cannotWrite(path string, err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
