// Package secret tells credentials from other text, so that they can be masked, withheld or left out
// of a fingerprint. It goes by a value's name and by its shape. It is pure.
package secret

import (
	"regexp"
	"strings"
)

const (
	// Masked stands in for a secret in everything that stampede shows or saves.
	Masked = "***"
	// Blank stands in for a credential in a request. It is valid both as a string and as a number.
	Blank = "0"
)

// Replacer returns the text to put in place of a value. certain is false if the value only may be a credential.
type Replacer func(value string, certain bool) string

// Replace returns text with each credential in it replaced. It finds named values in
// a URL, a form, JSON, XML, HTML or a header line, and well-known kinds of token anywhere.
func Replace(text string, with Replacer) string {
	var out strings.Builder
	copied := 0
	f := finder{text: text}
	for next := 0; next < len(text); {
		f.readWord(next)
		found := f.credential()
		if found.empty() {
			next = max(f.word.end, next+1)
			continue
		}
		value := found.in(text)
		replacement := with(value, found.certain)
		if replacement == value {
			next = max(f.word.end, found.start) // a phrase that is kept may still hold a token
			continue
		}
		out.WriteString(text[copied:found.start])
		out.WriteString(replacement)
		copied = found.end
		next = found.end
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}

// Mask returns text with its credentials masked.
func Mask(text string) string { return Replace(text, mask) }

func mask(value string, _ bool) string { return maskValue(value) }

// maskValue masks a value, unless it is only a template, which names a secret but does not hold it.
func maskValue(value string) string {
	if onlyTemplate.MatchString(value) {
		return value
	}
	return Masked
}

var onlyTemplate = regexp.MustCompile(`^\{\{\s*(env|data)\.[^{}]+\}\}$`)
