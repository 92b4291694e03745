package config

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"stampede/internal/request"
	"stampede/internal/spec"
)

// notRepeated are the options that say where one run's output went, or which part of it this was.
var notRepeated = []string{"name", "description", "seed", "out", "log", "metrics", "quiet", "shard", "start-at"}

// repeatCommand writes in as a command, with variables in place of the values that a saved file must not hold.
func (s *Config) repeatCommand(in Input, mode Mode) []string {
	seed := []string{"--seed", strconv.FormatUint(s.Seed, 10)}
	all, withheld := s.flagsFor(in, func(Value) bool { return true })
	given, withheldOfGiven := s.flagsFor(in, func(v Value) bool { return v.Dir == "" })
	// Flags stand without the scenario, but cannot say a list of requests, or a URL and its replacement.
	switch needsScenario := len(in["requests"]) > 0 || len(in["url"]) > 0 && len(in[Target]) > 0 || withheld > withheldOfGiven; {
	case needsScenario && len(in[source]) > 0:
		return slices.Concat([]string{"stampede", string(mode), "-f", in[source][0].Text}, given, seed)
	case needsScenario && len(in[demo]) > 0:
		return slices.Concat([]string{"stampede", "demo", in[demo][0].Text}, given, seed)
	}
	return slices.Concat([]string{"stampede", string(mode)}, all, seed)
}

// flagsFor writes the wanted values of in as arguments, and says how many variables that took.
func (s *Config) flagsFor(in Input, wanted func(Value) bool) (arguments []string, withheld int) {
	r := &reader{in: in}
	sent := request.Request{Header: getAll(r, "header", request.ParseField), Body: r.last("body").Text}
	w := withholder{taken: slices.Collect(maps.Keys(s.Requests.Variables))}
	for _, option := range append([]Option{{Name: Target}}, Options...) {
		for _, v := range in[option.Name] {
			if wanted(v) && v.Keys == nil && !slices.Contains(notRepeated, option.Name) {
				arguments = append(arguments, w.arguments(option, v, &sent)...)
			}
		}
	}
	return arguments, len(w.taken) - len(s.Requests.Variables)
}

// arguments writes one flag as it is to be repeated.
func (w *withholder) arguments(option Option, v Value, sent *request.Request) []string {
	flag, text := "--"+option.Name, strings.TrimSpace(v.Text)
	switch {
	case option.Name == Target || option.Name == "url":
		return []string{w.url(text)}
	case option.Name == "header":
		return []string{flag, w.header(text)}
	case option.Name == "check":
		return []string{flag, w.check(text)}
	case option.Name == "body" && strings.HasPrefix(v.Text, "@"):
		return []string{flag, "@" + v.path(v.Text[1:])}
	case option.Name == "body":
		body := w.body(v.Text, sent.BodyContext())
		typed := slices.ContainsFunc(sent.Header, func(f request.Field) bool { return f.Is("Content-Type") })
		if kind := request.GuessType(v.Text); !typed && request.GuessType(body) != kind {
			return []string{flag, body, "--header", "Content-Type: " + kind}
		}
		return []string{flag, body}
	case option.Value == "FILE" || option.Value == "PATH":
		return []string{flag, v.path(text)}
	case option.Value != "":
		return []string{flag, text}
	}
	if on, _ := spec.Bool(text); !on { // it may turn off what the scenario turns on
		return []string{flag + "=false"}
	}
	return []string{flag}
}
