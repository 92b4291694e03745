package secret

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// After a segment with one of these words, as in /reset/abc123def, an opaque
// segment is a credential. After one of the doubtful, it may also be an id.
var (
	pathHints         = strings.Fields("token accesstoken apikey secret password reset verify confirm invite invitation")
	doubtfulPathHints = strings.Fields("key session hook webhook")
)

// ReplaceInPath is Replace for the path of a URL, where a token has no name.
func ReplaceInPath(path string, with Replacer) string {
	segments := strings.Split(path, "/")
	previous := ""
	for i, written := range segments {
		segment := Replace(written, with)
		own := segment[:indexOrEnd(segment, ";")] // less its parameters
		switch opaque := isOpaque(own) && !strings.ContainsAny(own, "{*"); {
		case opaque && hasAnyWord(previous, pathHints):
			segment = with(own, true) + segment[len(own):]
		case opaque && hasAnyWord(previous, doubtfulPathHints) && !isNumberedName(own):
			segment = with(own, false) + segment[len(own):]
		case len(segment) >= shortestToken:
			segment = piece.ReplaceAllStringFunc(segment, func(value string) string {
				if LooksRandom(value) {
					return with(value, false)
				}
				return value
			})
		}
		segments[i], previous = segment, written[:indexOrEnd(written, ";")]
	}
	return strings.Join(segments, "/")
}

// hasAnyWord reports whether a segment has one of words or its plural, as reset-password and apiTokens do.
func hasAnyWord(segment string, words []string) bool {
	return slices.ContainsFunc(append(strings.FieldsFunc(segment, func(r rune) bool { return !unicode.IsLetter(r) }), lastWord(segment)), func(word string) bool {
		return slices.Contains(words, strings.TrimSuffix(strings.ToLower(word), "s"))
	})
}

// isNumberedName reports whether text is a word and then a number, as keynote2024 is.
func isNumberedName(text string) bool { return isProse(strings.TrimRight(text, "0123456789-_")) }

// piece is a part of a segment that could be a token by itself, as in bot123:TOKEN
// or TOKEN.ics. It matches a template whole, so that nothing inside is taken for one.
var piece = regexp.MustCompile(`\{\{.*?\}\}|[\w~+=-]{16,}`)

// MaskPath returns the path of a URL with all that may be a credential masked.
func MaskPath(path string) string { return ReplaceInPath(path, mask) }
