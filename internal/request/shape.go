package request

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var credentialName = regexp.MustCompile(`(?i)auth|token|key|secret|passw|sig|cookie|session|credential|jwt|csrf|^host$`)

// Shape is a text that is the same for requests that ask for the same work,
// whatever their origin and their credentials.
func (r *Request) Shape() string {
	var parts []string
	add := func(name, value string) {
		if !credentialName.MatchString(name) {
			parts = append(parts, name+"="+value)
		}
	}
	for item := range strings.SplitSeq(r.URL.RawQuery, "&") {
		name, value, _ := strings.Cut(item, "=")
		add("?"+name, value)
	}
	for _, field := range r.Header {
		add(strings.ToLower(field.Name), field.Value)
	}
	slices.Sort(parts)
	return fmt.Sprintf("%s /%s %q %x", r.Method, strings.TrimPrefix(r.URL.EscapedPath(), "/"), parts, sha256.Sum256(r.Body))
}
