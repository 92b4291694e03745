package request

import (
	"strings"

	"stampede/internal/request/template"
	"stampede/internal/secret"
)

// Redactor returns one that knows the credentials in d's message, so that it can mask a server's echo of them.
func (s *Set) Redactor(d *Draft) *secret.Redactor {
	r := new(secret.Redactor)
	path, query, _ := strings.Cut(string(d.Target), "?")
	secret.ReplaceInPath(path, func(value string, _ bool) string {
		r.Add(value)
		return secret.Masked
	})
	for item := range strings.SplitSeq(query, "&") {
		if name, value := QueryItem(item); secret.MayBeCredential(name, value) {
			r.Add(value, strings.ReplaceAll(value, "+", " "))
		}
	}
	r.AddFrom(query)
	r.AddFrom(string(d.Body[:min(len(d.Body), searchedBody)]))
	for line := range strings.Lines(string(d.Header)) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
		r.AddHeader(name, value)
	}
	for _, field := range d.request.Header {
		// Whatever the header is called, the usual reason to fill it from a variable is that it is secret.
		for _, name := range template.EnvNames(field.Value) {
			if value := s.Variables[name]; len(value) >= 8 && !field.Is("Host") {
				r.Add(value)
			}
		}
	}
	for name, value := range s.Variables {
		if r.AddFrom(value); secret.MayBeCredential(name, value) {
			r.Add(value)
		}
	}
	for i, column := range s.Columns {
		if value := d.call.Row()[i]; secret.IsCredential(column, value) {
			r.Add(value)
		}
	}
	return r
}

// searchedBody is as much of a body as is searched for credentials. It is far more than is shown of any echo.
const searchedBody = 1 << 20

// QueryItem takes name=value apart. An item with no name, which may be a bare token, is all value.
func QueryItem(item string) (name, value string) {
	if name, value, _ = strings.Cut(item, "="); strings.Trim(value, "=") == "" && (value != "" || name == item || secret.LooksRandom(name)) {
		return "", item
	}
	return name, value
}
