package config

import (
	"errors"
	"slices"

	"stampede/internal/result"
	"stampede/internal/spec"
)

// Output says where a test's results and progress go.
type Output struct {
	Out     []string // the files in which to save the result
	Log     string   // the file in which to log each attempt; empty for none
	Metrics string   // the address at which to serve Prometheus metrics; empty for none
	Quiet   bool     // show neither the plan nor the progress
}

// SavesJSON reports whether the result is saved in the format that can later be compared or merged.
func (o Output) SavesJSON() bool { return slices.ContainsFunc(o.Out, result.IsJSON) }

func readOutput(r *reader) Output {
	return Output{
		Out:     getAll(r, "out", parsePath),
		Log:     get(r, "log", "", parsePath),
		Metrics: get(r, "metrics", "", notEmpty("address")),
		Quiet:   get(r, "quiet", false, spec.Bool),
	}
}

var parsePath = notEmpty("file name")

// notEmpty returns a parser that refuses only empty text, which is what a shell makes of a variable that is not set.
func notEmpty(what string) func(string) (string, error) {
	return func(text string) (string, error) {
		if text == "" {
			return "", errors.New("the " + what + " is empty; is a variable unset?")
		}
		return text, nil
	}
}
