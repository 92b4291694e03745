package request

import (
	"strings"

	"stampede/internal/request/template"
	"stampede/internal/secret"
)

const (
	// maxSearchedBody is how much of a body is searched for credentials. It is far more than is shown of any response.
	maxSearchedBody = 1 << 20
	// minSecretVariable is the length from which any variable in a header is taken for a secret.
	minSecretVariable = 8
)

// Redactor returns a redactor that knows the credentials in d's message, and so can mask them if a server echoes them.
func (s *Set) Redactor(d *Draft) *secret.Redactor {
	r := new(secret.Redactor)
	addTargetSecrets(r, string(d.Target))
	r.AddFrom(string(d.Body[:min(len(d.Body), maxSearchedBody)]))
	for line := range strings.Lines(string(d.Header)) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
		r.AddHeader(name, value)
	}
	s.addVariableSecrets(r, d.request.Header)
	for i, column := range s.Columns {
		if value := d.call.Row()[i]; secret.IsCredential(column, value) {
			r.Add(value)
		}
	}
	return r
}

func addTargetSecrets(r *secret.Redactor, target string) {
	path, query, _ := strings.Cut(target, "?")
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
}

func (s *Set) addVariableSecrets(r *secret.Redactor, header []Field) {
	// Whatever a header is called, the usual reason to fill it from a variable is that its value is secret.
	for _, field := range header {
		if field.Is("Host") {
			continue
		}
		for _, name := range template.EnvNames(field.Value) {
			if value := s.Variables[name]; len(value) >= minSecretVariable {
				r.Add(value)
			}
		}
	}
	for name, value := range s.Variables {
		r.AddFrom(value)
		if secret.MayBeCredential(name, value) {
			r.Add(value)
		}
	}
}
