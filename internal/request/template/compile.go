package template

import (
	"fmt"
	"os"
	"regexp"
	"strings"
)

// Context is where a template's text will stand, which decides how its values are escaped.
type Context int

// The contexts.
const (
	Text   Context = iota // a body of no known syntax
	Target                // a URL's path and query
	Header
	JSON
	Form
	XML
)

// Compiler compiles the templates of one scenario.
type Compiler struct {
	// Getenv looks up the variables that templates name.
	Getenv func(name string) string
	// Columns are the columns of the data file that templates name, in the order met.
	Columns []string
	// Variables are those of the environment that they name.
	Variables map[string]string
	draws     int
}

// Compile finds the templates in text, and refuses a near miss. Anything else in {{ }} stays as it is.
func (c *Compiler) Compile(text string, context Context) (Template, error) {
	if err := Check(text, context); err != nil {
		return Template{}, err
	}
	if !strings.Contains(text, "{{") {
		if context == Target {
			text = EscapeUnsendable(text)
		}
		return Literal(text), nil
	}
	var t Template
	var pending []byte
	where := place{context: context}
	literal := func(text string) {
		text = unescapeBraces(text)
		if where.pass(text); context == Target {
			text = EscapeUnsendable(text)
		}
		pending = append(pending, text...)
	}
	done := 0
	for _, match := range ours.FindAllStringSubmatchIndex(text, -1) {
		literal(text[done:match[0]])
		done = match[1]
		inside := strings.TrimSpace(text[match[2]:match[3]])
		escape := where.escaper(match[0] == 0 && strings.TrimSpace(text[done:]) == "")
		if name, isEnv := strings.CutPrefix(inside, "env."); isEnv {
			value, err := c.Env(name)
			if err != nil {
				return t, err
			}
			pending = escape(pending, []byte(value))
			continue
		}
		value, plain, err := c.value(inside)
		if err != nil {
			return t, fmt.Errorf("{{%s}}: %w. %s", firstWord(inside), err, howToSendBraces)
		}
		if plain && !where.bareJSON() {
			escape = nil
		}
		t.parts, pending = append(t.parts, part{string(pending), value, escape}), pending[:0]
	}
	literal(text[done:])
	t.tail = string(pending)
	return t, nil
}

// ours matches {{name}}, {{name.more}} and {{name arguments}} for the names that are templates.
var ours = regexp.MustCompile(`\{\{\s*(seq|time(?:\.\w+)?|(?:env|data)\.[^{}\r\n]+?|(?:uuid|random|choice)(?: [^{}\r\n]*?)?)\s*\}\}`)

// IsOne reports whether text is one template and nothing else.
func IsOne(text string) bool { return text != "" && ours.FindString(text) == text }

func firstWord(text string) string {
	word, _, _ := strings.Cut(text, " ")
	return word
}

// Env returns a variable's value. An empty one is refused too, since that is
// how CI systems pass a secret that was never set.
func (c *Compiler) Env(name string) (string, error) {
	value := strings.TrimRight(os.Getenv(name), "\r\n")
	if value == "" {
		return "", fmt.Errorf("the variable %s is unset or empty; export it first", name)
	}
	if c.Variables == nil {
		c.Variables = map[string]string{}
	}
	c.Variables[name] = value
	return value, nil
}

// FindEnv returns where the first {{env.NAME}} in text starts and ends, and the name.
func FindEnv(text string) (start, end int, name string, found bool) {
	if !strings.Contains(text, "{{") {
		return 0, 0, "", false
	}
	match := ours.FindStringSubmatchIndex(text)
	if match == nil {
		return 0, 0, "", false
	}
	name, found = strings.CutPrefix(strings.TrimSpace(text[match[2]:match[3]]), "env.")
	return match[0], match[1], name, found
}

// ReplaceAround replaces each stretch of text between its templates, and leaves those as they are.
func ReplaceAround(text string, with func(literal string) string) string {
	var out strings.Builder
	done := 0
	for _, match := range ours.FindAllStringIndex(text, -1) {
		out.WriteString(with(text[done:match[0]]) + text[match[0]:match[1]])
		done = match[1]
	}
	return out.String() + with(text[done:])
}

// EnvNames returns the NAME of each {{env.NAME}} in text, in order.
func EnvNames(text string) (names []string) {
	for _, found := range ours.FindAllString(text, -1) {
		if _, _, name, isEnv := FindEnv(found); isEnv {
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
	return ours.ReplaceAllStringFunc(text, func(found string) string {
		if _, _, name, isEnv := FindEnv(found); isEnv {
			return with(name)
		}
		return found
	})
}
