package template

import (
	"encoding/json"
	"html"
	"strings"
)

// escaper appends a value to out, escaped so that it cannot be read as syntax.
// The escapers are written here because those of the standard library allocate on every call.
type escaper func(out, value []byte) []byte

// position follows the fixed text of a template, to know what syntax surrounds the next value.
type position struct {
	context Context
	// These are kept only for JSON.
	inString       bool
	afterBackslash bool
}

// advance moves past some fixed text.
func (p *position) advance(text string) {
	if p.context != JSON {
		return
	}
	for i := range len(text) {
		switch {
		case p.afterBackslash:
			p.afterBackslash = false
		case text[i] == '\\':
			p.afterBackslash = p.inString
		case text[i] == '"':
			p.inString = !p.inString
		}
	}
}

func (p *position) outsideJSONString() bool { return p.context == JSON && !p.inString }

// escaper returns the escaper for the next value. A value that is alone in a body has no syntax around it to protect.
func (p *position) escaper(alone bool) escaper {
	switch {
	case p.context == Header:
		return appendHeaderValue
	case p.context == Target:
		return appendPercentEncoded
	case p.context == Text || alone:
		return appendUnescaped
	case p.context == Form:
		return appendPercentEncoded
	case p.context == XML:
		return appendXMLText
	case p.inString:
		return appendJSONText
	}
	return appendJSONValue
}

const hexDigits = "0123456789ABCDEF"

func appendUnescaped(out, value []byte) []byte { return append(out, value...) }

func appendXMLText(out, value []byte) []byte { return append(out, html.EscapeString(string(value))...) }

// appendPercentEncoded is safe in a path segment, a query and a form alike.
func appendPercentEncoded(out, value []byte) []byte {
	isDotSegment := string(value) == "." || string(value) == ".." // in a path, these would name another folder
	for _, c := range value {
		if isUnreserved(c) && !isDotSegment {
			out = append(out, c)
		} else {
			out = append(out, '%', hexDigits[c>>4], hexDigits[c&15])
		}
	}
	return out
}

// isUnreserved reports whether a URL can hold c anywhere without encoding it (RFC 3986, 2.3).
func isUnreserved(c byte) bool {
	lower := c | 0x20
	return 'a' <= lower && lower <= 'z' || '0' <= c && c <= '9' || c == '-' || c == '_' || c == '~' || c == '.'
}

// appendHeaderValue replaces control characters with spaces, so that a value cannot start another header.
func appendHeaderValue(out, value []byte) []byte {
	for _, c := range value {
		if c < ' ' || c == 0x7f {
			c = ' '
		}
		out = append(out, c)
	}
	return out
}

// appendJSONText escapes a value for the inside of a JSON string.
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
	mayBeScalar := len(value) > 0 && strings.IndexByte("-0123456789tfn", value[0]) >= 0
	if mayBeScalar && json.Valid(value) {
		return append(out, value...)
	}
	out = append(out, '"')
	out = appendJSONText(out, value)
	return append(out, '"')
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
