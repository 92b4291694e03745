package main

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"stampede/internal/outfile"
	"stampede/internal/report"
)

// outputs is the files that a command will save a T in.
type outputs[T any] struct {
	formats report.Formats[T]
	paths   []string
	taken   []string
}

// checkOutputs makes sure that every file can be written, and that none is one of inputs.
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
	if slices.ContainsFunc(o.taken, func(other string) bool { return outfile.Same(path, other) }) {
		return fmt.Errorf("this command already reads or writes %s; choose another name", path)
	}
	o.taken = append(o.taken, path)
	return outfile.Check(path)
}

// save writes every file, even if some fail.
func (o *outputs[T]) save(value T) error {
	var errs []error
	for _, path := range o.paths {
		write, _ := o.formats.For(path)
		errs = append(errs, outfile.Write(path, func(w io.Writer) error { return write(w, value) }))
	}
	return errors.Join(errs...)
}
