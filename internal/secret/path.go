package secret

import (
	"regexp"
	"strings"
)

// After a segment that holds one of these, as in /reset/abc123def, an opaque segment is a credential.
var pathHints = strings.Fields("token key secret session password reset verify confirm invite hook")

// ReplaceInPath is Replace for the path of a URL, where a token has no name.
// with is also told whether the value is certainly a credential, or may be an id.
func ReplaceInPath(path string, with func(value string, certain bool) string) string {
	path = Replace(path, func(value string) string { return with(value, true) })
	segments := strings.Split(path, "/")
	for i, previous := 0, ""; i < len(segments); i++ {
		segment := segments[i]
		own := segment[:indexOrEnd(segment, ";")] // less its parameters
		if isOpaque(own) && !strings.ContainsAny(own, "{*") && holdsAny(strings.ToLower(previous), pathHints) {
			segments[i] = with(own, endsInAny(fold(previous), credentialEndings)) + segment[len(own):]
		} else if len(segment) >= shortestToken {
			segments[i] = piece.ReplaceAllStringFunc(segment, func(value string) string {
				if LooksRandom(value) {
					return with(value, false)
				}
				return value
			})
		}
		previous = segment
	}
	return strings.Join(segments, "/")
}

// piece is a part of a segment that could be a token by itself, as in bot123:TOKEN
// or TOKEN.ics. It matches a template whole, so that nothing inside is taken for one.
var piece = regexp.MustCompile(`\{\{.*?\}\}|[\w~+=-]{16,}`)

// MaskPath returns the path of a URL with all that may be a credential masked.
func MaskPath(path string) string {
	return ReplaceInPath(path, func(value string, _ bool) string { return maskValue(value) })
}
