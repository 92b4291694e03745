package template

import (
	"fmt"
	"strings"
)

// Context is the part of a request that a template is in, which decides how its values are escaped.
type Context int

// The contexts.
const (
	Text   Context = iota // a body of no known syntax
	Target                // a URL's path and query
	Header                // a header's value
	JSON                  // a JSON body
	Form                  // a URL-encoded body
	XML                   // an XML or HTML body
)

// Compiler compiles the templates of one scenario. It is not safe for concurrent use.
type Compiler struct {
	// Getenv looks up the variables that templates name. If it is nil, no variable is set.
	Getenv func(name string) string
	// Columns are the columns of the data file that templates have named, in order of first use.
	Columns []string
	// Variables are the variables that templates have named, with their values.
	Variables map[string]string

	randomTemplates int // how many {{random}} and {{choice}} have been compiled
}

// Compile finds the templates in text, and refuses text that looks like a mistyped one.
// Anything else in {{ }} is sent as it is.
func (c *Compiler) Compile(text string, context Context) (Template, error) {
	if err := Check(text, context); err != nil {
		return Template{}, err
	}
	b := builder{position: position{context: context}}
	if !strings.Contains(text, "{{") {
		return Literal(b.sendable(text)), nil
	}
	done := 0
	for _, match := range templatePattern.FindAllStringIndex(text, -1) {
		start, end := match[0], match[1]
		b.addText(text[done:start])
		alone := start == 0 && strings.TrimSpace(text[end:]) == ""
		if err := c.addTemplate(&b, text[start:end], alone); err != nil {
			return Template{}, err
		}
		done = end
	}
	b.addText(text[done:])
	return Template{parts: b.parts, tail: string(b.pending), unique: b.unique}, nil
}

// addTemplate compiles one template into b. alone says that the text has nothing else in it.
func (c *Compiler) addTemplate(b *builder, template string, alone bool) error {
	escape := b.escaper(alone)
	if name, isEnv := envName(template); isEnv {
		// A variable is the same for every call, so it becomes part of the fixed text.
		value, err := c.Env(name)
		if err != nil {
			return err
		}
		b.pending = escape(b.pending, []byte(value))
		return nil
	}
	name, _, _ := strings.Cut(expression(template), " ")
	value, plain, err := c.compileValue(expression(template))
	if err != nil { // it names no arguments, which may be secret
		return fmt.Errorf("{{%s}}: %w. %s", name, err, howToSendBraces)
	}
	if plain && !b.outsideJSONString() { // there, even a plain value may need quotes
		escape = nil
	}
	b.addValue(value, escape)
	b.unique = b.unique || name == "uuid"
	return nil
}

// Env returns a variable's value, and adds it to Variables. An empty value is refused like a missing one,
// because that is how CI systems pass a secret that was never set.
func (c *Compiler) Env(name string) (string, error) {
	var value string
	if c.Getenv != nil {
		value = strings.TrimRight(c.Getenv(name), "\r\n")
	}
	if value == "" {
		return "", fmt.Errorf("the variable %s is unset or empty; export it first", name)
	}
	if c.Variables == nil {
		c.Variables = map[string]string{}
	}
	c.Variables[name] = value
	return value, nil
}

// builder collects the parts of a Template.
type builder struct {
	position
	parts   []part
	pending []byte // the fixed text since the last value
	unique  bool   // a UUID has been added
}

func (b *builder) addText(text string) {
	text = unescapeBraces(text)
	b.advance(text)
	b.pending = append(b.pending, b.sendable(text)...)
}

func (b *builder) addValue(value appendFunc, escape escaper) {
	b.parts = append(b.parts, part{text: string(b.pending), value: value, escape: escape})
	b.pending = b.pending[:0]
}

// sendable returns fixed text as it goes on the wire.
func (b *builder) sendable(text string) string {
	if b.context == Target {
		return EscapeUnsendable(text)
	}
	return text
}
