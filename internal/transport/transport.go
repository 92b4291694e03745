// Package transport makes one attempt: it writes one request and reads its
// answer. It sends a request again only if the server says that it did not
// process it, and counts that.
package transport

import (
	"bytes"
	"time"

	"stampede/internal/message"
)

// AsksToClose reports whether header lines have "Connection: close". No other
// request may follow such a one on its connection (RFC 9112, 9.6).
func AsksToClose(header []byte) bool {
	const name = "connection:"
	for line := range bytes.Lines(header) {
		if isName(line, name) && hasToken(bytes.TrimSpace(line[len(name):]), "close") {
			return true
		}
	}
	return false
}

// Lane carries one attempt at a time, and keeps what it can for the next.
type Lane interface {
	// Prepare connects ahead of the first attempt.
	Prepare(origin message.Origin, expiry time.Duration) error
	// Send makes an attempt that starts now.
	Send(m *message.Request, now time.Duration, limits message.Limits, reply *message.Response)
	Close()
}
