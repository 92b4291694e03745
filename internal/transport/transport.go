// Package transport makes one attempt: it writes one request and reads its
// answer. It never sends anything a second time.
package transport

import (
	"net/url"
	"time"

	"stampede/internal/outcome"
)

// Origin is a server that requests go to.
type Origin struct {
	TLS  bool
	Host string // a name or an address, without brackets
	Port string
}

// Message is one request, ready to send.
type Message struct {
	Origin Origin
	Method string
	Target []byte // the path and the query
	Header []byte // whole lines, each ending in CRLF, Host first
	Body   []byte
}

// Reply is what became of a Message. Its times are readings of clock.Now.
type Reply struct {
	Outcome outcome.Outcome
	// Err explains an error class. It never quotes the request or the answer,
	// either of which may hold a secret.
	Err error

	Began     time.Duration
	Sent      time.Duration // after any connecting; Began if nothing was sent
	FirstByte time.Duration // of the body; zero if there was none
	Done      time.Duration

	Connect, Handshake time.Duration // lengths; zero on a reused connection

	Written    bool // the server may have seen the request
	Heard      bool // the server sent a status line
	BodyBytes  int64
	RetryAfter []byte // valid until the lane's next attempt
}

// Lane carries one attempt at a time, and keeps what it can for the next.
type Lane interface {
	// Prepare connects ahead of the first attempt.
	Prepare(origin Origin, expiry time.Duration) error
	// Send makes an attempt that starts now and may last until expiry.
	Send(m *Message, now, expiry time.Duration, reply *Reply)
	Close()
}

// OriginOf returns the server that an http or https URL names.
func OriginOf(u *url.URL) Origin {
	origin := Origin{TLS: u.Scheme == "https", Host: u.Hostname(), Port: u.Port()}
	switch {
	case origin.Port != "":
	case origin.TLS:
		origin.Port = "443"
	default:
		origin.Port = "80"
	}
	return origin
}
