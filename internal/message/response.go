package message

import (
	"time"

	"stampede/internal/outcome"
)

// MaxKept is the most of a body that a Response holds.
const MaxKept = 16 << 20

// Response is what became of a Request. Its times are readings of clock.Now.
type Response struct {
	Outcome outcome.Outcome
	// Err explains an error class. It never quotes the request or the response,
	// either of which may hold a secret.
	Err error

	Began     time.Duration
	Sent      time.Duration // after any connecting; Began if nothing was sent
	FirstByte time.Duration // of the body; zero if there was none
	Done      time.Duration

	Connect, Handshake time.Duration // lengths; zero on a reused connection
	StreamWait         time.Duration // for a free HTTP/2 stream, before Began

	Written   bool  // the server may have seen the request
	Heard     bool  // the server sent a status line
	Resent    int32 // times that the server said it had not processed the request
	BodyBytes int64

	// These say how far a response got that failed after its head.
	Status outcome.Outcome
	Stream bool
	Reset  bool // the connection was reset, not closed

	// These are valid until the sender's next attempt.
	Location, Encoding []byte
	Header             []byte // "name: value" lines, each ending in LF; of a 2xx, only if kept
	Body               []byte
}

// Emptied readies a buffer for reuse. One huge response should not leave every worker holding its own.
func Emptied(buffer []byte) []byte {
	if cap(buffer) > 256<<10 {
		return nil
	}
	return buffer[:0]
}
