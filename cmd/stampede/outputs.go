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
	logPath string
	log     *result.Log
	logFile *os.File
}

// checkOutputs makes sure that every file can be written, and that none is one of inputs.
func checkOutputs(paths []string, logPath string, inputs []string) (*outputs, error) {
	o := &outputs{paths: paths, logPath: logPath}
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
	return o, claim("--log", logPath)
}

func (o *outputs) openLog() (err error) {
	if o.logPath != "" {
		o.logFile, err = os.Create(o.logPath)
		o.log = result.NewLog(o.logFile)
	}
	return err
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
