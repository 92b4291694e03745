package config

import (
	"slices"
	"strings"

	"stampede/internal/message"
	"stampede/internal/request"
	"stampede/internal/request/targets"
	"stampede/internal/spec"
)

// targetsFile is the file that --targets names.
type targetsFile struct {
	path string
	text string
}

func readTargetsFile(r *reader) targetsFile {
	if !r.has("targets") || r.has("requests") {
		return targetsFile{}
	}
	v := r.last("targets")
	return targetsFile{path: v.path(v.Text), text: r.fileText(v, targets.MaxFile)}
}

// parseTargets returns the requests of a targets file, and takes over its notes and its TLS files.
func (c *Config) parseTargets(r *reader, file targetsFile) []request.Request {
	keep := getAll(r, "har-keep", spec.OneOf(harKeepChoices...))
	replay := targets.Replay{
		Getenv: r.env.get,
		Target: r.last(Target).Text,
		Reroutes: func(origin message.Origin) bool {
			return replacesOrigins(r) || c.Transport.Reroutes(origin)
		},
		Hosts:        getAll(r, "har-host", func(host string) (string, error) { return strings.ToLower(host), nil }),
		Deletes:      slices.Contains(keep, "deletes"),
		Credentials:  slices.Contains(keep, "credentials"),
		Conditionals: slices.Contains(keep, "conditionals"),
	}
	if r.err != nil {
		return nil
	}
	parsed, err := targets.Parse(file.path, file.text, replay, r.read)
	if err != nil {
		r.setError(notTargets(file.path, file.text, err))
		return nil
	}
	c.FromTargets = true
	c.Notes = append(c.Notes, parsed.Notes...)
	c.Cautions = append(c.Cautions, parsed.Cautions...)
	r.files = append(r.files, parsed.Read...)
	readCurlTLS(r, &c.Transport, &parsed.TLS)
	return parsed.Requests
}
