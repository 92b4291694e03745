package human

import (
	"strings"
	"unicode"
)

// Plural writes a count and its noun: 1 call, 2 calls, 2 retries, 2 keys. It knows no irregular nouns.
func Plural[N ~int | ~int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	stem, endsInY := strings.CutSuffix(noun, "y")
	followsConsonant := strings.TrimRight(stem, "aeiou") == stem
	if endsInY && followsConsonant {
		return Count(n) + " " + stem + "ies"
	}
	return Count(n) + " " + noun + "s"
}

// List joins items as a sentence does: a, b and c.
func List(items []string) string { return join(items, "and") }

// Alternatives joins items to choose from: a, b or c.
func Alternatives(items []string) string { return join(items, "or") }

func join(items []string, conjunction string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	last := len(items) - 1
	return strings.Join(items[:last], ", ") + " " + conjunction + " " + items[last]
}

// Plain replaces control characters, so that text from a user or a server
// cannot move a terminal's cursor, start a new line or make XML invalid.
func Plain(text string) string {
	return strings.Map(func(r rune) rune {
		invalidInXML := r == 0xfffe || r == 0xffff
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r), invalidInXML:
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
