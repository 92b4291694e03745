package config

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"

	"stampede/internal/request/template"
)

// appendJSON writes a body that was given as keys or a list.
// Saved fingerprints depend on its spacing and its escapes, so neither may change.
func appendJSON(out []byte, n *node) ([]byte, error) {
	switch n.kind {
	case nullNode:
		return append(out, "null"...), nil
	case listNode:
		return appendJSONArray(out, n.items)
	case mappingNode:
		return appendJSONObject(out, n.entries(exactKey))
	case plainNode:
		if bare, ok := bareJSON(n.text); ok {
			return append(out, bare...), nil
		}
	case stringNode:
	}
	return appendJSONString(out, n.text, n.line)
}

func appendJSONArray(out []byte, items []*node) (_ []byte, err error) {
	out = append(out, '[')
	for i, item := range items {
		if i > 0 {
			out = append(out, ", "...)
		}
		out, err = appendJSON(out, item)
		if err != nil {
			return nil, err
		}
	}
	return append(out, ']'), nil
}

func appendJSONObject(out []byte, entries []pair) (_ []byte, err error) {
	out = append(out, '{')
	for i, entry := range entries {
		if i > 0 {
			out = append(out, ", "...)
		}
		out, err = appendJSONString(out, entry.key, entry.line)
		if err != nil {
			return nil, err
		}
		out = append(out, ": "...)
		out, err = appendJSON(out, entry.value)
		if err != nil {
			return nil, err
		}
	}
	return append(out, '}'), nil
}

var jsonNumber = regexp.MustCompile(`^-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?$`)

// bareJSON returns a plain scalar as JSON holds it without quotes, if it can. A
// template may stand there too, and each of its values then decides its own type.
func bareJSON(text string) (string, bool) {
	switch text {
	case "true", "True", "TRUE", "false", "False", "FALSE":
		return strings.ToLower(text), true
	}
	return text, jsonNumber.MatchString(text) || template.IsOne(text)
}

// appendJSONString leaves templates as they are, since their values are escaped as they are filled in.
func appendJSONString(out []byte, text string, line int) ([]byte, error) {
	// A template that is not closed here would end in a later string, and take the JSON between with it.
	if err := template.Check(text, template.JSON); err != nil {
		return nil, errorAt(line, "body: %w", err)
	}
	return append(out, `"`+template.ReplaceAround(text, escapeJSON)+`"`...), nil
}

var shortEscapes = map[rune]string{'"': `\"`, '\\': `\\`, '\b': `\b`, '\f': `\f`, '\n': `\n`, '\r': `\r`, '\t': `\t`}

// escapeJSON escapes quotes, backslashes and characters that cannot be seen. Package template and encoding/json
// spell some of these differently, as \u000a for \n or \u003c for <, so using either would change fingerprints.
func escapeJSON(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch short := shortEscapes[r]; {
		case short != "":
			out.WriteString(short)
		case strconv.IsPrint(r):
			out.WriteRune(r)
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(&out, `\u%04x`, unit)
			}
		}
	}
	return out.String()
}
