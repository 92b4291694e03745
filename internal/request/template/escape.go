package template

import (
	"encoding/json"
	"html"
	"strings"
)

// escaper appends a value so that it cannot be read as syntax. Each is written
// to append, since the standard library's would allocate on every call.
type escaper func(out, value []byte) []byte

// place follows a template's text, to know where in it the next value lands.
type place struct {
	context           Context
	inString, escaped bool // of JSON
}

func (p *place) pass(text string) {
	for i := 0; p.context == JSON && i < len(text); i++ {
		switch {
		case p.escaped:
			p.escaped = false
		case text[i] == '\\':
			p.escaped = p.inString
		case text[i] == '"':
			p.inString = !p.inString
		}
	}
}

func (p *place) bareJSON() bool { return p.context == JSON && !p.inString }

// escaper picks the escaping for a value. One that is a whole body has nothing to break out of.
func (p *place) escaper(alone bool) escaper {
	switch {
	case p.context == Header:
		return appendHeaderValue
	case p.context == Target:
		return appendPercentEncoded
	case p.context == Text || alone:
		return func(out, value []byte) []byte { return append(out, value...) }
	case p.context == Form:
		return appendPercentEncoded
	case p.context == XML:
		return func(out, value []byte) []byte { return append(out, html.EscapeString(string(value))...) }
	case p.inString:
		return appendJSONText
	}
	return appendJSONValue
}

const hexDigits = "0123456789ABCDEF"

// appendPercentEncoded is safe in a path segment, a query and a form alike.
func appendPercentEncoded(out, value []byte) []byte {
	climbs := string(value) == "." || string(value) == ".."
	for _, c := range value {
		if 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '-' || c == '_' || c == '~' || c == '.' && !climbs {
			out = append(out, c)
		} else {
			out = append(out, '%', hexDigits[c>>4], hexDigits[c&15])
		}
	}
	return out
}

func appendHeaderValue(out, value []byte) []byte {
	for _, c := range value {
		if c < ' ' || c == 0x7f {
			c = ' '
		}
		out = append(out, c)
	}
	return out
}

func appendJSONText(out, value []byte) []byte {
	for _, c := range value {
		switch {
		case c == '"' || c == '\\':
			out = append(out, '\\', c)
		case c < ' ':
			out = append(out, '\\', 'u', '0', '0', hexDigits[c>>4], hexDigits[c&15])
		default:
			out = append(out, c)
		}
	}
	return out
}

// appendJSONValue writes a number, true, false or null as it is, and anything else as a string.
func appendJSONValue(out, value []byte) []byte {
	if len(value) > 0 && strings.IndexByte("-0123456789tfn", value[0]) >= 0 && json.Valid(value) {
		return append(out, value...)
	}
	return append(appendJSONText(append(out, '"'), value), '"')
}

// EscapeUnsendable encodes only the bytes that a request line cannot hold, so
// that a signed URL arrives as it was written.
func EscapeUnsendable(text string) string {
	unsendable := func(r rune) bool { return r <= ' ' || r >= 0x7f }
	if !strings.ContainsFunc(text, unsendable) {
		return text
	}
	var out []byte
	for _, c := range []byte(text) {
		if unsendable(rune(c)) {
			out = appendPercentEncoded(out, []byte{c})
		} else {
			out = append(out, c)
		}
	}
	return string(out)
}

// EscapeAround percent-encodes text, and leaves the templates in it as they are.
func EscapeAround(text string) string {
	return ReplaceAround(text, func(literal string) string {
		return string(appendPercentEncoded(nil, []byte(unescapeBraces(literal))))
	})
}
