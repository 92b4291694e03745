package secret

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	// An opaque segment is a credential if the segment before it has one of these words, as in /reset/abc123def.
	pathHints = strings.Fields("token accesstoken apikey secret password reset verify confirm invite invitation")
	// After one of these, it may be either a credential or an id.
	doubtfulPathHints = strings.Fields("key session hook webhook")
)

// MaskPath returns the path of a URL with everything that may be a credential masked.
func MaskPath(path string) string { return ReplaceInPath(path, mask) }

// ReplaceInPath is Replace for the path of a URL, where a token has no name.
func ReplaceInPath(path string, with Replacer) string {
	segments := strings.Split(path, "/")
	previous := ""
	for i, segment := range segments {
		segments[i] = replaceInSegment(segment, previous, with)
		previous = prefixBefore(segment, ";")
	}
	return strings.Join(segments, "/")
}

func replaceInSegment(segment, previous string, with Replacer) string {
	segment = Replace(segment, with)
	value := prefixBefore(segment, ";")
	parameters := segment[len(value):]
	opaque := isOpaque(value) && !strings.ContainsAny(value, "{*") // not a template, and not masked already
	switch {
	case opaque && hasAnyWord(previous, pathHints):
		return with(value, true) + parameters
	case opaque && hasAnyWord(previous, doubtfulPathHints) && !isNumberedName(value):
		return with(value, false) + parameters
	case len(segment) < minTokenLength:
		return segment
	}
	return tokenCandidate.ReplaceAllStringFunc(segment, func(candidate string) string {
		if LooksRandom(candidate) {
			return with(candidate, false)
		}
		return candidate
	})
}

// tokenCandidate matches a part of a segment that could be a token by itself, as in bot123:TOKEN or TOKEN.ics.
// It matches a template as a whole, so that nothing inside one is taken for a token.
var tokenCandidate = regexp.MustCompile(`\{\{.*?\}\}|[\w~+=-]{16,}`)

// hasAnyWord reports whether a segment has one of the wanted words or its plural, as reset-password and apiTokens do.
func hasAnyWord(segment string, wanted []string) bool {
	words := strings.FieldsFunc(segment, func(r rune) bool { return !unicode.IsLetter(r) })
	words = append(words, lastWord(segment))
	return slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains(wanted, strings.TrimSuffix(strings.ToLower(word), "s"))
	})
}

// isNumberedName reports whether text is a word followed by a number, as keynote2024 is.
func isNumberedName(text string) bool { return isProse(strings.TrimRight(text, "0123456789-_")) }

var absoluteURL = regexp.MustCompile(`(https?://[^/\s"'<>]+)(/[^?#\s"'<>]*)`)

// maskURLPaths applies MaskPath to each absolute URL in text.
func maskURLPaths(text string) string {
	return absoluteURL.ReplaceAllStringFunc(text, func(found string) string {
		parts := absoluteURL.FindStringSubmatch(found)
		return parts[1] + MaskPath(parts[2])
	})
}
