package template

import (
	"regexp"
	"strings"
)

const howToSendBraces = "To send it as it is, write its first { as {{lbrace}}"

// escapedBrace stands for a brace that is no part of a template. It is a word
// because a backslash or a quote would need escaping again in JSON and in YAML.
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
func IsBrace(text string) bool { return text != "" && escapedBrace.FindString(text) == text }

// Canonical gives one spelling to texts that send the same. It writes escaped
// braces as braces, unless that would make a template of them.
func Canonical(text string) string {
	plain := unescapeBraces(text)
	if plain == text || len(ours.FindAllStringIndex(plain, -1)) == len(ours.FindAllStringIndex(text, -1)) {
		return plain
	}
	return text
}

// placeholder matches a name in braces, as most template languages write one.
var placeholder = regexp.MustCompile(`\{\{\s*[$.]?[A-Za-z_][\w.-]{0,60}\s*\}\}`)

// IsPlaceholder reports whether text is one name in braces, which may or may not be a template.
func IsPlaceholder(text string) bool { return text != "" && placeholder.FindString(text) == text }

// Unfilled returns the names in braces that text sends as they are.
func Unfilled(text string) []string {
	var found []string
	for _, literal := range ours.Split(text, -1) {
		found = append(found, placeholder.FindAllString(unescapeBraces(literal), -1)...)
	}
	return found
}
