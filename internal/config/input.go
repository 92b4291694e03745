package config

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"stampede/internal/files"
	"stampede/internal/request/check"
	"stampede/internal/threshold"
)

// Input is settings as a user wrote them, by option name. Flags and files both
// become an Input, so each setting is read and checked in one place.
type Input map[string][]Value

// Keys of an Input that are not options.
const (
	// Target is the URL on the command line. It replaces the origin of a file's URLs.
	Target   = "target"
	source   = "source"   // the scenario file itself
	demo     = "demo"     // the name of the demo that it is
	replaced = "replaced" // the gates of the file that flags took the place of
)

// Value is the text of a setting, and where it was written.
type Value struct {
	Text  string
	Place string // "--rate", or "load.yaml:3: rate"
	Dir   string // what a path in it is relative to; empty for a flag
	Keys  Input  // in place of Text, for an entry of requests
}

// path resolves a file name that was written in v.
func (v Value) path(name string) string {
	if name == "-" || filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(v.Dir, name)
}

// Override returns in, with the settings of over in place of its own. Headers,
// checks and gates add up instead, and replace only one on the same thing.
func (in Input) Override(over Input) Input {
	merged := Input{}
	maps.Copy(merged, in)
	if len(over["rate"])+len(over["ramp"]) > 0 { // two ways to say one thing
		delete(merged, "rate")
		delete(merged, "ramp")
	}
	if len(over["targets"]) > 0 {
		delete(merged, "requests")
	}
	maps.Copy(merged, over)
	for _, list := range additive {
		merged[list.name] = nil
		for _, old := range in[list.name] {
			if !slices.ContainsFunc(over[list.name], func(v Value) bool { return list.replaces(v.Text, old.Text) }) {
				merged[list.name] = append(merged[list.name], old)
			} else if list.name != "header" {
				merged[replaced] = append(merged[replaced], old)
			}
		}
		merged[list.name] = append(merged[list.name], over[list.name]...)
	}
	return merged
}

// additive lists the options whose flags add to a file's values.
var additive = []struct {
	name     string
	replaces func(later, earlier string) bool
}{{"header", sameHeader}, {"check", check.Replaces}, {"threshold", threshold.Replaces}, {"abort-if", threshold.Replaces}}

// Texts returns what was written for an option.
func (in Input) Texts(name string) []string {
	var texts []string
	for _, v := range in[name] {
		texts = append(texts, v.Text)
	}
	return texts
}

// Without returns in, less the named options.
func (in Input) Without(names ...string) Input {
	rest := maps.Clone(in)
	maps.DeleteFunc(rest, func(name string, _ []Value) bool { return slices.Contains(names, name) })
	return rest
}

func sameHeader(a, b string) bool {
	nameA, _, _ := strings.Cut(a, ":")
	nameB, _, _ := strings.Cut(b, ":")
	return strings.EqualFold(strings.TrimSpace(nameA), strings.TrimSpace(nameB))
}

// reader reads an Input, and keeps the first thing wrong with it.
type reader struct {
	in    Input
	err   error
	read  files.Reader
	files []string // that were read
}

func (r *reader) has(name string) bool { return len(r.in[name]) > 0 }

// last returns the value that counts for an option that does not repeat.
func (r *reader) last(name string) Value {
	if !r.has(name) {
		return Value{Place: "--" + name}
	}
	return r.in[name][len(r.in[name])-1]
}

func (r *reader) fail(v Value, err error) {
	if r.err == nil && err != nil {
		r.err = fmt.Errorf("%s: %w", v.Place, err)
	}
}

func (r *reader) refuse(name, format string, args ...any) {
	r.fail(r.last(name), fmt.Errorf(format, args...))
}

func (r *reader) refuseIfGiven(name, reason string) {
	if r.has(name) {
		r.refuse(name, "%s", reason)
	}
}

// bytes reads a file that v names.
func (r *reader) bytes(v Value, name string, limit int64) []byte {
	data, err := r.read(r.claim(v, name), limit)
	r.fail(v, err)
	return data
}

// text reads a text file that v names.
func (r *reader) text(v Value, name string, limit int64) string {
	text, err := r.read.Text(r.claim(v, name), limit)
	// What names no file may be the content itself, given by mistake, and secret.
	if err != nil && strings.ContainsAny(name, "={\n") {
		err = errors.New("this takes the name of a file; to send a body, use --body")
	}
	r.fail(v, err)
	return text
}

func (r *reader) claim(v Value, name string) string {
	if name == "-" && slices.Contains(r.files, name) {
		r.fail(v, errors.New("standard input can be read only once"))
	}
	r.files = append(r.files, v.path(name))
	return v.path(name)
}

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

func getAll[T any](r *reader, name string, parse func(string) (T, error)) []T {
	var values []T
	for _, v := range r.in[name] {
		value, err := parse(strings.TrimSpace(v.Text))
		if r.fail(v, err); err == nil {
			values = append(values, value)
		}
	}
	return values
}

// quoting makes a parser's errors say which of several values was wrong. It is
// only for text that holds no secret.
func quoting[T any](parse func(string) (T, error)) func(string) (T, error) {
	return func(text string) (T, error) {
		value, err := parse(text)
		if err != nil && strings.ContainsAny(text, ":,") {
			err = fmt.Errorf("in %s: %w", text, err)
		}
		return value, err
	}
}
