package transport

import (
	"bytes"
	"strconv"
)

// hasPrefixFold reports whether text starts with prefix, ignoring ASCII case. prefix must be in lower case.
func hasPrefixFold(text []byte, prefix string) bool {
	if len(text) < len(prefix) {
		return false
	}
	for i := range len(prefix) {
		if c := text[i]; c != prefix[i] && toLower(c) != prefix[i] {
			return false
		}
	}
	return true
}

func toLower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}

// hasToken reports whether a comma-separated list contains token, ignoring case.
func hasToken(list []byte, token string) bool {
	for item := range bytes.SplitSeq(list, []byte(",")) {
		item = trimSpace(item)
		if len(item) == len(token) && bytes.EqualFold(item, []byte(token)) {
			return true
		}
	}
	return false
}

// parseLength reads a Content-Length. The header may be repeated if every value is the same.
func parseLength(list []byte) (int64, bool) {
	length := int64(-1)
	for item := range bytes.SplitSeq(list, []byte(",")) {
		n, ok := parseUint(trimSpace(item), 10)
		if !ok || length >= 0 && n != length {
			return 0, false
		}
		length = n
	}
	return length, true
}

func parseUint(digits []byte, base int) (int64, bool) {
	n, err := strconv.ParseUint(string(digits), base, 63)
	return int64(n), err == nil
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isSpace(c byte) bool { return c == ' ' || c == '\t' }

// trimSpace removes only spaces and tabs, which are all that HTTP allows around a value.
func trimSpace(b []byte) []byte {
	for len(b) > 0 && isSpace(b[0]) {
		b = b[1:]
	}
	for len(b) > 0 && isSpace(b[len(b)-1]) {
		b = b[:len(b)-1]
	}
	return b
}
