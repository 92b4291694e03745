package transport

import (
	"errors"
	"math"
	"net"
	"os"
	"time"

	"stampede/internal/clock"
	"stampede/internal/message"
)

// longAgo is a deadline that interrupts whatever is waiting.
var longAgo = time.Unix(1, 0)

// socket is the connection beneath HTTP/1.1, and beneath its TLS. It holds a
// small request back until the first read of the response, so that socketIO can
// send the request and wait for the response in one step.
type socket struct {
	net.Conn
	io socketIO

	holding bool // Write adds to held
	held    []byte
	started bool // some of the current attempt's bytes have left
	polling bool // Read does not wait
	// bytesLeft is how many more bytes may be read. It limits a header for a parser that has no limit.
	bytesLeft int64

	bodyLimits *message.BodyLimits // if set, each successful read renews expiry
	expiry     time.Duration       // of the current attempt
	armed      time.Duration       // the deadline that Conn has
}

func newSocket(conn net.Conn) (*socket, error) {
	s := &socket{Conn: conn, bytesLeft: math.MaxInt64}
	return s, s.io.attach(conn)
}

// unsent reports whether a request was held, and none of it has left.
func (s *socket) unsent() bool { return s.holding && !s.started }

// hold makes the next request wait for the read of its response.
func (s *socket) hold() {
	s.holding = true
	s.started = false
}

func (s *socket) limitReads(bytes int64) { s.bytesLeft = bytes }

// expireAt limits the reads that follow. Moving a deadline costs a timer
// update, so an earlier one is left in place and renewed only if it fires.
func (s *socket) expireAt(expiry time.Duration) {
	s.expiry = expiry
	s.bodyLimits = nil
	if s.armed == 0 || expiry < s.armed {
		s.arm(expiry)
	}
}

func (s *socket) arm(at time.Duration) {
	s.armed = at
	_ = s.SetReadDeadline(clock.Time(at)) // fails only when closed, as the next read will say
}

func (s *socket) Write(p []byte) (int, error) {
	if !s.holding {
		return s.Conn.Write(p)
	}
	s.held = append(s.held, p...)
	return len(p), nil
}

// Read sends any request that is held, and then waits for data until expiry.
func (s *socket) Read(p []byte) (int, error) {
	if s.polling {
		s.armed = 0 // the portable socketIO overwrites the deadline
		return s.io.poll(p)
	}
	for {
		sent, n, err := s.io.sendAndReceive(s.held, p)
		s.started = s.started || sent > 0
		s.held = s.held[:copy(s.held, s.held[sent:])]
		if len(s.held) > 0 && err == nil {
			err = s.sendRest()
		}
		switch {
		case int64(n) > s.bytesLeft:
			return 0, errHeadTooLarge
		case n > 0:
			s.bytesLeft -= int64(n)
			if s.bodyLimits != nil {
				s.expiry = s.bodyLimits.AfterHearing(clock.Now())
			}
			return n, nil
		case errors.Is(err, os.ErrDeadlineExceeded) && clock.Now() < s.expiry:
			s.arm(s.expiry)
		case err != nil:
			return 0, err
		}
	}
}

// sendRest waits for room in the kernel's buffer, which a small request
// needs only when the server has stopped reading.
func (s *socket) sendRest() error {
	_ = s.SetWriteDeadline(clock.Time(s.expiry))
	sent, err := s.Conn.Write(s.held)
	s.started = s.started || sent > 0
	_ = s.SetWriteDeadline(time.Time{})
	s.held = s.held[:0]
	return err
}
