package scenario

import (
	"strconv"
	"strings"

	"stampede/internal/check"
	"stampede/internal/request"
	"stampede/internal/spec"
)

// repeatCommand writes in as a command, with placeholders for its secrets.
func (s *Scenario) repeatCommand(in Input, mode Mode) []string {
	command := []string{"stampede", string(mode)}
	// Flags cannot say a list of requests, or a URL and its replacement, so then the file is named.
	needsFile := len(in["requests"]) > 0 || len(in["url"]) > 0 && len(in[Target]) > 0
	if needsFile = needsFile && len(in[source]) > 0; needsFile {
		command = append(command, "-f", in[source][0].Text)
	}
	for _, option := range append([]Option{{Name: Target}}, Options...) {
		for _, v := range in[option.Name] {
			if !needsFile || v.Dir == "" && v.Keys == nil {
				command = append(command, arguments(option, v)...)
			}
		}
	}
	return append(command, "--seed", strconv.FormatUint(s.Seed, 10))
}

func arguments(option Option, v Value) []string {
	text := strings.TrimSpace(v.Text)
	switch option.Name {
	case "name", "description", "seed", "out", "log", "metrics", "quiet", "shard", "start-at":
		return nil
	case Target, "url":
		return []string{request.MaskText(text)}
	case "header":
		if field, _ := request.ParseField(text); field.Value != "" {
			text = field.Name + ": " + request.Masked
		}
	case "check":
		c, _ := check.Parse(text, func(value string) (string, error) { return value, nil })
		text = c.String()
	case "body":
		if name, isFile := strings.CutPrefix(text, "@"); isFile {
			text = "@" + v.path(name)
		} else {
			text = request.Masked
		}
	}
	switch on, _ := spec.Bool(text); {
	case option.Value == "FILE" || option.Value == "PATH":
		return []string{"--" + option.Name, v.path(text)}
	case option.Value != "":
		return []string{"--" + option.Name, text}
	case on:
		return []string{"--" + option.Name}
	}
	return nil
}
