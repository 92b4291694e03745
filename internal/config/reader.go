package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"stampede/internal/files"
)

// reader parses the values of an Input. It keeps the first error, so that its callers need not check after every value.
type reader struct {
	in   Input
	env  Environment
	read files.Reader

	err   error
	files []string // the paths of those that were read
}

// nested returns a reader of other settings, such as one entry of requests. Give it to absorb when done.
func (r *reader) nested(in Input) *reader {
	return &reader{in: in, env: r.env, read: r.read}
}

// absorb takes over the error of a nested reader, and its list of files.
func (r *reader) absorb(nested *reader) {
	r.setError(nested.err)
	r.files = append(r.files, nested.files...)
}

func (r *reader) has(name string) bool { return r.in.has(name) }

// last returns the value that counts for an option that does not repeat.
func (r *reader) last(name string) Value {
	if !r.has(name) {
		return Value{Place: "--" + name}
	}
	return r.in[name][len(r.in[name])-1]
}

// setError records err as it is, unless an earlier error is recorded. A nil err changes nothing.
func (r *reader) setError(err error) {
	if r.err == nil {
		r.err = err
	}
}

// fail records err, if it is not nil, after the place where v was written.
func (r *reader) fail(v Value, err error) {
	if err != nil {
		r.setError(fmt.Errorf("%s: %w", v.Place, err))
	}
}

// refuse records an error about an option.
func (r *reader) refuse(name, format string, args ...any) {
	r.fail(r.last(name), fmt.Errorf(format, args...))
}

func (r *reader) refuseIfGiven(name, reason string) {
	if r.has(name) {
		r.refuse(name, "%s", reason)
	}
}

// fileBytes reads a file whose name was written in v.
func (r *reader) fileBytes(v Value, name string, limit int64) []byte {
	data, err := r.read(r.noteFile(v, name), limit)
	r.fail(v, err)
	return data
}

// fileText reads the text file that v names.
func (r *reader) fileText(v Value, limit int64) string {
	text, err := r.read.Text(r.noteFile(v, v.Text), limit)
	// The user may have given the content in place of a file's name. That may be secret, so the error must not quote it.
	if err != nil && strings.ContainsAny(v.Text, "={\n") {
		err = errors.New("this takes the name of a file; to send a body, use --body")
	}
	r.fail(v, err)
	return text
}

// noteFile adds a file whose name was written in v to those that were read, and returns its path.
func (r *reader) noteFile(v Value, name string) string {
	if name == stdinName && slices.Contains(r.files, name) {
		r.fail(v, errors.New("another setting already reads standard input; give this one a file"))
	}
	path := v.path(name)
	r.files = append(r.files, path)
	return path
}

// get parses an option that does not repeat. It returns fallback if the option is absent or wrong.
func get[T any](r *reader, name string, fallback T, parse func(string) (T, error)) T {
	if !r.has(name) {
		return fallback
	}
	value, err := parse(strings.TrimSpace(r.last(name).Text))
	if err != nil {
		r.fail(r.last(name), err)
		return fallback
	}
	return value
}

// getAll parses every value of an option that repeats, and leaves out those that are wrong.
func getAll[T any](r *reader, name string, parse func(string) (T, error)) []T {
	var values []T
	for _, v := range r.in[name] {
		value, err := parse(strings.TrimSpace(v.Text))
		if err != nil {
			r.fail(v, err)
			continue
		}
		values = append(values, value)
	}
	return values
}

// quoting makes a parser's errors say which of several values was wrong. Use it only for text that holds no secret.
func quoting[T any](parse func(string) (T, error)) func(string) (T, error) {
	return func(text string) (T, error) {
		value, err := parse(text)
		if err != nil && strings.ContainsAny(text, ":,") {
			err = fmt.Errorf("in %s: %w", text, err)
		}
		return value, err
	}
}
