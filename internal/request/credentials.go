package request

import (
	"cmp"
	"strings"

	"stampede/internal/secret"
)

// dropCredentials takes the recorded credentials out of a request, and reports whether it had any.
// The Request that r pointed to is not changed.
func (r *compiled) dropCredentials() bool {
	var remover credentialRemover
	cleaned := *r.Request
	cleaned.Header = remover.fromHeader(r.Header)
	cleaned.Body = remover.fromText(r.Body)
	r.Request = &cleaned
	r.pathAndQuery = remover.fromURL(r.pathAndQuery)
	if r.url.User != nil {
		// The user and password are all that moveTo takes from the old server.
		r.server = nil
		return true
	}
	return remover.found
}

// asWritten returns the request with any recorded credentials still in it,
// so that its name and its fingerprint do not depend on which host it is sent to.
func (r *compiled) asWritten() *compiled { return cmp.Or(r.recorded, r) }

// credentialRemover replaces credentials with secret.Blank, and remembers whether it found any.
type credentialRemover struct{ found bool }

func (c *credentialRemover) blank(string, bool) string {
	c.found = true
	return secret.Blank
}

// blankIfCertain is for paths. A doubtful value there is usually an id, without which the request would ask for something else.
func (c *credentialRemover) blankIfCertain(value string, certain bool) string {
	if !certain {
		return value
	}
	return c.blank(value, certain)
}

func (c *credentialRemover) fromText(text string) string { return secret.Replace(text, c.blank) }

func (c *credentialRemover) fromURL(text string) string {
	pathEnd := strings.IndexAny(text+"?", "?#")
	path, rest := text[:pathEnd], text[pathEnd:]
	if rest != "" && isBareToken(rest[1:]) {
		rest = rest[:1] + c.blank(rest[1:], false)
	}
	return secret.ReplaceInPath(path, c.blankIfCertain) + c.fromText(rest)
}

// isBareToken reports whether a whole query or fragment is one random value with no name.
func isBareToken(query string) bool {
	hasName := strings.Contains(strings.TrimRight(query, "="), "=")
	return !hasName && secret.LooksRandom(query)
}

// fromHeader leaves out the recorded headers that are credentials, and blanks the credentials within the others.
func (c *credentialRemover) fromHeader(header []Field) []Field {
	var kept []Field
	for _, field := range header {
		givenByUser := !field.Literal
		switch {
		case givenByUser || field.Is("Host"):
		case secret.MayBeCredentialHeader(field.Name, field.Value):
			c.found = true
			continue
		case field.Is("Referer"):
			field.Value = c.fromText(c.fromURL(field.Value)) // fromText finds a password before the host
		default:
			field.Value = c.fromText(field.Value)
		}
		kept = append(kept, field)
	}
	return kept
}
