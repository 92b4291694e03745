package config

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"stampede/internal/request"
	"stampede/internal/spec"
)

// notRepeated are the options that a repeat of the test leaves out: they say where one run's output went, or which
// shard it was. The seed is among them because it is always written last, whether or not the user gave it.
var notRepeated = []string{"name", "description", "seed", "out", "log", "metrics", "quiet", "shard", "start-at"}

// repeatCommand writes in as a command, with variables in place of the values that a saved file must not hold.
func (c *Config) repeatCommand(in Input, mode Mode) []string {
	seed := []string{"--seed", strconv.FormatUint(c.Seed, 10)}
	all, variablesInAll := c.flagsFor(in, func(Value) bool { return true })
	given, variablesInGiven := c.flagsFor(in, Value.isFlag)

	// A command of flags alone is best, since it works without the scenario file. But flags cannot express a list of
	// requests, or a URL and the origin that replaces it, and naming the file saves setting variables for its secrets.
	replacesOrigin := in.has("url") && in.has(Target)
	needsFile := in.has("requests") || replacesOrigin || variablesInAll > variablesInGiven
	switch {
	case needsFile && in.has(sourceKey):
		return slices.Concat([]string{"stampede", string(mode), "-f", in[sourceKey][0].Text}, given, seed)
	case needsFile && in.has(demoKey):
		return slices.Concat([]string{"stampede", "demo", in[demoKey][0].Text}, given, seed)
	}
	return slices.Concat([]string{"stampede", string(mode)}, all, seed)
}

// flagsFor writes the wanted values of in as arguments, and counts the variables that it put in place of secrets.
func (c *Config) flagsFor(in Input, wanted func(Value) bool) (arguments []string, variables int) {
	r := &reader{in: in}
	sent := request.Request{
		Header: getAll(r, "header", request.ParseField),
		Body:   r.last("body").Text,
	}
	w := withholder{taken: slices.Collect(maps.Keys(c.Requests.Variables))}
	for _, option := range append([]Option{{Name: Target}}, Options...) {
		if slices.Contains(notRepeated, option.Name) {
			continue
		}
		for _, v := range in[option.Name] {
			if wanted(v) && v.Keys == nil {
				arguments = append(arguments, w.arguments(option, v, &sent)...)
			}
		}
	}
	return arguments, len(w.taken) - len(c.Requests.Variables)
}

// arguments writes one flag as it is to be repeated.
func (w *withholder) arguments(option Option, v Value, sent *request.Request) []string {
	flag := "--" + option.Name
	text := strings.TrimSpace(v.Text)
	switch {
	case option.Name == Target || option.Name == "url":
		return []string{w.url(text)}
	case option.Name == "header":
		return []string{flag, w.header(text)}
	case option.Name == "check":
		return []string{flag, w.check(text)}
	case option.Name == "body":
		return w.bodyArguments(v, sent)
	case option.Value == "FILE" || option.Value == "PATH":
		return []string{flag, v.path(text)}
	case !option.IsSwitch():
		return []string{flag, text}
	}
	if on, _ := spec.Bool(text); !on { // it may turn off what the scenario file turns on
		return []string{flag + "=false"}
	}
	return []string{flag}
}

func (w *withholder) bodyArguments(v Value, sent *request.Request) []string {
	if name, isFile := strings.CutPrefix(v.Text, "@"); isFile {
		return []string{"--body", "@" + v.path(name)}
	}
	body := w.body(v.Text, sent.BodyContext())
	hasContentType := slices.ContainsFunc(sent.Header, func(f request.Field) bool { return f.Is("Content-Type") })
	// A variable in place of the body may hide what its type was guessed from.
	if guessed := request.GuessType(v.Text); !hasContentType && request.GuessType(body) != guessed {
		return []string{"--body", body, "--header", "Content-Type: " + guessed}
	}
	return []string{"--body", body}
}
