package config

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"stampede/internal/request/check"
	"stampede/internal/threshold"
)

// Input is settings as a user wrote them, by option name. Flags and files both
// become an Input, so each setting is read and checked in one place.
type Input map[string][]Value

// Keys of an Input that are not options.
const (
	// Target is the URL on the command line. It replaces the origin of a file's URLs.
	Target      = "target"
	sourceKey   = "source"   // the path of the scenario file
	demoKey     = "demo"     // the name of the demo, if the scenario is one
	replacedKey = "replaced" // the file's checks and gates that flags replaced
)

// Value is the text of a setting, and where it was written.
type Value struct {
	Text  string
	Place string // "--rate", or "load.yaml:3: rate"
	Dir   string // the folder that a path in Text is relative to; empty for a flag
	Keys  Input  // set in place of Text for an entry of requests
}

// isFlag reports whether v was given on the command line, and not in a scenario file.
func (v Value) isFlag() bool { return v.Dir == "" }

// path resolves a file name that was written in v.
func (v Value) path(name string) string {
	if name == stdinName || filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(v.Dir, name)
}

// stdinName is the file name that stands for standard input.
const stdinName = "-"

func (in Input) has(name string) bool { return len(in[name]) > 0 }

// Texts returns what was written for an option.
func (in Input) Texts(name string) []string {
	var texts []string
	for _, v := range in[name] {
		texts = append(texts, v.Text)
	}
	return texts
}

// Without returns a copy of in that lacks the named options.
func (in Input) Without(names ...string) Input {
	rest := maps.Clone(in)
	for _, name := range names {
		delete(rest, name)
	}
	return rest
}

// Override returns a copy of in, with the settings of over in place of its own. Headers, checks and gates
// are added to those of in instead, and replace only one that is about the same header or figure.
func (in Input) Override(over Input) Input {
	merged := Input{}
	maps.Copy(merged, in)
	if over.has("rate") || over.has("ramp") { // both set the rate, so either replaces the other
		merged = merged.Without("rate", "ramp")
	}
	if over.has("targets") {
		merged = merged.Without("requests")
	}
	maps.Copy(merged, over)
	for _, option := range additiveOptions {
		var kept []Value
		for _, old := range in[option.name] {
			replacesOld := func(v Value) bool { return option.replaces(v.Text, old.Text) }
			switch {
			case !slices.ContainsFunc(over[option.name], replacesOld):
				kept = append(kept, old)
			case option.warns:
				merged[replacedKey] = append(merged[replacedKey], old)
			}
		}
		merged[option.name] = append(kept, over[option.name]...)
	}
	return merged
}

// additiveOptions are those whose flags add to a file's values.
var additiveOptions = []struct {
	name     string
	replaces func(later, earlier string) bool
	warns    bool // when a value is replaced, since that may let a test pass
}{
	{name: "header", replaces: sameHeader},
	{name: "check", replaces: check.Replaces, warns: true},
	{name: "threshold", replaces: threshold.Replaces, warns: true},
	{name: "abort-if", replaces: threshold.Replaces, warns: true},
}

func sameHeader(a, b string) bool {
	nameA, _, _ := strings.Cut(a, ":")
	nameB, _, _ := strings.Cut(b, ":")
	return strings.EqualFold(strings.TrimSpace(nameA), strings.TrimSpace(nameB))
}
