package main

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"stampede/internal/files"
	"stampede/internal/report"
)

// outputs are the files that a command will save a T in.
type outputs[T any] struct {
	files []outputFile[T]
	taken []string // every path that the command reads or writes
}

type outputFile[T any] struct {
	path  string
	write func(io.Writer, T) error
}

// checkOutputs makes sure that each of paths has a known format, can be written, and is not one of
// inputs. A command calls it before it sends any load, as soon as it knows all the files that it reads.
func checkOutputs[T any](formats report.Formats[T], paths, inputs []string) (*outputs[T], error) {
	o := &outputs[T]{taken: slices.Clone(inputs)}
	for _, path := range paths {
		if err := o.claim(path); err != nil {
			return nil, fmt.Errorf("--out: %w", err)
		}
		write, err := formats.For(path)
		if err != nil {
			return nil, fmt.Errorf("--out: %s: %w", path, err)
		}
		o.files = append(o.files, outputFile[T]{path, write})
	}
	return o, nil
}

// claim makes sure that path can be written, and that the command has no other use for it.
func (o *outputs[T]) claim(path string) error {
	if slices.ContainsFunc(o.taken, func(other string) bool { return files.Replaces(path, other) }) {
		return fmt.Errorf("this command already reads or writes %s; choose another name", path)
	}
	o.taken = append(o.taken, path)
	return files.CheckWritable(path)
}

// save writes every file, even if some fail. Regular files come first, since a pipe may keep its writer waiting.
func (o *outputs[T]) save(value T) error {
	var regular, streams []outputFile[T]
	for _, file := range o.files {
		if files.IsStream(file.path) {
			streams = append(streams, file)
		} else {
			regular = append(regular, file)
		}
	}
	var errs []error
	for _, file := range slices.Concat(regular, streams) {
		errs = append(errs, files.Write(file.path, func(w io.Writer) error { return file.write(w, value) }))
	}
	return errors.Join(errs...)
}

// outHelp is the help of --out, for a command that saves what in those formats.
func outHelp[T any](what string, formats report.Formats[T]) string {
	return "save the " + what + " in a `FILE` whose name ends in " + formats.Extensions()
}
