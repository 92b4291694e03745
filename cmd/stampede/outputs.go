package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"stampede/internal/outfile"
	"stampede/internal/report"
	"stampede/internal/result"
)

// outputs is the files that a command will write.
type outputs struct {
	paths   []string
	formats []report.Format
	log     *result.Log
	logFile *os.File
}

// openOutputs makes sure that every file can be written, and that none is one of inputs.
func openOutputs(paths []string, logPath string, inputs []string) (*outputs, error) {
	o := &outputs{paths: paths}
	taken := slices.Clone(inputs)
	claim := func(flag, path string) error {
		if slices.ContainsFunc(taken, func(other string) bool { return outfile.Same(path, other) }) {
			return fmt.Errorf("%s: this command already reads or writes %s; choose another name", flag, path)
		}
		taken = append(taken, path)
		if err := outfile.Check(path); err != nil {
			return fmt.Errorf("%s: %w", flag, err)
		}
		return nil
	}
	for _, path := range paths {
		if err := claim("--out", path); err != nil {
			return nil, err
		}
		format, err := report.FormatOf(path)
		if err != nil {
			return nil, fmt.Errorf("--out: %s: %w", path, err)
		}
		o.formats = append(o.formats, format)
	}
	if logPath == "" {
		return o, nil
	}
	err := claim("--log", logPath)
	if err == nil {
		o.logFile, err = os.Create(logPath)
		o.log = result.NewLog(o.logFile)
	}
	return o, err
}

// save writes every file, even if some fail.
func (o *outputs) save(file *result.File) error {
	var errs []error
	for i, path := range o.paths {
		errs = append(errs, outfile.Write(path, func(w io.Writer) error { return o.formats[i](w, file) }))
	}
	if o.log != nil {
		if err := cmp.Or(o.log.Err(), o.logFile.Close()); err != nil {
			errs = append(errs, fmt.Errorf("the log is incomplete: %w", err))
		}
	}
	return errors.Join(errs...)
}
