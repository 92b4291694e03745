package message

import (
	"bytes"
	"iter"
	"strings"
)

// Header names that stampede gives a meaning.
const (
	IdempotencyKey = "Idempotency-Key"
	// CallHeader is the same on all attempts of a call and on no other, so that
	// a server's log can tell retries from first tries.
	CallHeader = "Stampede-Call"
)

// HeaderValues yields the value of each of the "name: value" lines that has the given name, in any letter case.
func HeaderValues(lines []byte, name string) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for line := range bytes.Lines(lines) {
			named := len(line) > len(name) && line[len(name)] == ':' && strings.EqualFold(string(line[:len(name)]), name)
			if named && !yield(bytes.TrimSpace(line[len(name)+1:])) {
				return
			}
		}
	}
}

// HeaderValue returns the first of HeaderValues, or false if there is none.
func HeaderValue(lines []byte, name string) ([]byte, bool) {
	for value := range HeaderValues(lines, name) {
		return value, true
	}
	return nil, false
}

// AsksToClose reports whether header lines have "Connection: close". No other
// request may follow such a one on its connection (RFC 9112, 9.6).
func AsksToClose(lines []byte) bool {
	for value := range HeaderValues(lines, "Connection") {
		for token := range bytes.SplitSeq(value, []byte(",")) {
			if bytes.EqualFold(bytes.TrimSpace(token), []byte("close")) {
				return true
			}
		}
	}
	return false
}
