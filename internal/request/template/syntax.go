package template

import (
	"regexp"
	"strings"
)

// templatePattern matches {{name}}, {{name.more}} and {{name arguments}}, for the names that stampede fills in.
var templatePattern = regexp.MustCompile(
	`\{\{\s*(seq|time(?:\.\w+)?|(?:env|data)\.[^{}\r\n]+?|(?:uuid|random|choice)(?: [^{}\r\n]*?)?)\s*\}\}`)

// expression returns what is between the braces of a template.
func expression(template string) string {
	return strings.TrimSpace(template[len("{{") : len(template)-len("}}")])
}

// envName returns the NAME of a template, if it is {{env.NAME}}.
func envName(template string) (name string, isEnv bool) {
	return strings.CutPrefix(expression(template), "env.")
}

// matchesWhole reports whether the first match of a pattern is all of text.
func matchesWhole(pattern *regexp.Regexp, text string) bool {
	return text != "" && pattern.FindString(text) == text
}

// IsOne reports whether text is one template and nothing else.
func IsOne(text string) bool { return matchesWhole(templatePattern, text) }

// FindEnv returns the bounds and the NAME of the first template in text. found is false unless that one is {{env.NAME}}.
func FindEnv(text string) (start, end int, name string, found bool) {
	if !strings.Contains(text, "{{") {
		return 0, 0, "", false
	}
	match := templatePattern.FindStringIndex(text)
	if match == nil {
		return 0, 0, "", false
	}
	start, end = match[0], match[1]
	name, found = envName(text[start:end])
	return start, end, name, found
}

// EnvNames returns the NAME of each {{env.NAME}} in text, in order.
func EnvNames(text string) []string {
	var names []string
	for _, template := range templatePattern.FindAllString(text, -1) {
		if name, isEnv := envName(template); isEnv {
			names = append(names, name)
		}
	}
	return names
}

// ReplaceEnv replaces each {{env.NAME}} in text, and leaves other templates as they are.
func ReplaceEnv(text string, with func(name string) string) string {
	if !strings.Contains(text, "{{") {
		return text
	}
	return templatePattern.ReplaceAllStringFunc(text, func(template string) string {
		if name, isEnv := envName(template); isEnv {
			return with(name)
		}
		return template
	})
}

// ReplaceAround replaces the text before, between and after the templates in text, and leaves the templates as they are.
func ReplaceAround(text string, with func(literal string) string) string {
	var out strings.Builder
	done := 0
	for _, match := range templatePattern.FindAllStringIndex(text, -1) {
		start, end := match[0], match[1]
		out.WriteString(with(text[done:start]))
		out.WriteString(text[start:end])
		done = end
	}
	out.WriteString(with(text[done:]))
	return out.String()
}
