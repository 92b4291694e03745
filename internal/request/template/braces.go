package template

import (
	"regexp"
	"strings"
)

const howToSendBraces = "To send the text as it is, write its first { as {{lbrace}}"

// escapedBrace matches {{lbrace}} and {{rbrace}}, which send a brace that is not part of a template.
// The escape is a word because a backslash or a quote would need escaping again in JSON and in YAML.
var escapedBrace = regexp.MustCompile(`\{\{\s*[lr]brace\s*\}\}`)

func unescapeBraces(text string) string {
	if !strings.Contains(text, "{{") {
		return text
	}
	return escapedBrace.ReplaceAllStringFunc(text, func(found string) string {
		if strings.Contains(found, "lbrace") {
			return "{"
		}
		return "}"
	})
}

// IsBrace reports whether text is {{lbrace}} or {{rbrace}}.
func IsBrace(text string) bool { return matchesWhole(escapedBrace, text) }

// Canonical returns text in a standard spelling, so that texts that send the same bytes compare as equal.
// It replaces {{lbrace}} and {{rbrace}} with braces, unless that would create a template.
func Canonical(text string) string {
	unescaped := unescapeBraces(text)
	if unescaped == text || countTemplates(unescaped) == countTemplates(text) {
		return unescaped
	}
	return text
}

func countTemplates(text string) int { return len(templatePattern.FindAllStringIndex(text, -1)) }

// placeholder matches a name in braces, as most template languages write one.
var placeholder = regexp.MustCompile(`\{\{\s*[$.]?[A-Za-z_][\w.-]{0,60}\s*\}\}`)

// IsPlaceholder reports whether text is one name in braces, which may or may not be a template.
func IsPlaceholder(text string) bool { return matchesWhole(placeholder, text) }

// Unfilled returns the names in braces that are not templates, and so are sent as they are.
func Unfilled(text string) []string {
	var found []string
	for _, literal := range templatePattern.Split(text, -1) {
		found = append(found, placeholder.FindAllString(unescapeBraces(literal), -1)...)
	}
	return found
}
