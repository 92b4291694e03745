package main

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"stampede/internal/files"
	"stampede/internal/report"
)

// outputs is the files that a command will save a T in.
type outputs[T any] struct {
	formats report.Formats[T]
	paths   []string
	taken   []string
}

// checkOutputs makes sure that every file can be written, and that none is one of
// inputs. Every command saves through it, once it knows all the files that it reads.
func checkOutputs[T any](formats report.Formats[T], paths, inputs []string) (*outputs[T], error) {
	o := &outputs[T]{formats, paths, slices.Clone(inputs)}
	for _, path := range paths {
		if err := o.claim(path); err != nil {
			return nil, fmt.Errorf("--out: %w", err)
		}
		if _, err := formats.For(path); err != nil {
			return nil, fmt.Errorf("--out: %s: %w", path, err)
		}
	}
	return o, nil
}

func (o *outputs[T]) claim(path string) error {
	if slices.ContainsFunc(o.taken, func(other string) bool { return files.Replaces(path, other) }) {
		return fmt.Errorf("this command already reads or writes %s; choose another name", path)
	}
	o.taken = append(o.taken, path)
	return files.CheckWritable(path)
}

// save writes every file, even if some fail.
func (o *outputs[T]) save(value T) error {
	var errs []error
	for _, streams := range []bool{false, true} { // a pipe may keep its writer waiting, so files come first
		for _, path := range o.paths {
			if write, _ := o.formats.For(path); files.IsStream(path) == streams {
				errs = append(errs, files.Write(path, func(w io.Writer) error { return write(w, value) }))
			}
		}
	}
	return errors.Join(errs...)
}
