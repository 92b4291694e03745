package files

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
)

// Write replaces the file at path with what fill writes, and keeps its permissions. A reader sees either the old
// file or the whole new one, and a failure leaves the old one as it was. A pipe or a device is written directly.
func Write(path string, fill func(io.Writer) error) error {
	if IsStream(path) {
		return cannotWrite(path, writeDirectly(path, fill))
	}
	return cannotWrite(path, replace(followLinks(path), fill))
}

func writeDirectly(path string, fill func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(fill(file), file.Close())
}

// replace writes a temporary file, and renames it to path.
func replace(path string, fill func(io.Writer) error) error {
	temp, err := createReplacement(path)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(temp)
	err = cmp.Or(fill(buffered), buffered.Flush(), temp.Sync(), temp.Close()) // all four run, in order
	if err == nil {
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		_ = os.Remove(temp.Name())
	}
	return err
}

// followLinks resolves symbolic links, so that renaming replaces the file and not a link to it.
func followLinks(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// createReplacement creates a temporary file beside path, with the owner and permissions of any file that is there.
// It does not use os.CreateTemp, because a new output should get the usual permissions, and not be private.
func createReplacement(path string) (*os.File, error) {
	const createNew = os.O_WRONLY | os.O_CREATE | os.O_EXCL
	name := filepath.Join(filepath.Dir(path), ".stampede-"+rand.Text())
	old, err := os.Stat(path)
	if err != nil {
		return os.OpenFile(name, createNew, 0o666)
	}
	temp, err := os.OpenFile(name, createNew, 0o600) // private until it has the old file's owner
	if err != nil {
		return nil, err
	}
	keepOwner(temp, old)
	_ = temp.Chmod(old.Mode().Perm()) // some file systems have no permissions
	return temp, nil
}
