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
// small request back until the answer is asked for, so that one step of the
// wire can send it and wait.
type socket struct {
	net.Conn
	wire wire

	holding bool // Write adds to held
	held    []byte
	started bool // some of the current attempt's bytes have left
	probing bool // Read does not wait
	// readsLeft is how many more bytes may be read. It bounds a head for a parser that does not.
	readsLeft int64

	sliding *message.BodyLimits // set while each read earns more time
	expiry  time.Duration       // of the current attempt
	armed   time.Duration       // the deadline that Conn has
}

func newSocket(conn net.Conn) (*socket, error) {
	s := &socket{Conn: conn, readsLeft: math.MaxInt64}
	return s, s.wire.attach(conn)
}

// unsent reports whether a request was held, and none of it has left.
func (s *socket) unsent() bool { return s.holding && !s.started }

// hold makes the next request wait for the read of its answer.
func (s *socket) hold() { s.holding, s.started = true, false }

func (s *socket) limitReads(bytes int64) { s.readsLeft = bytes }

// expireAt limits the reads that follow. Moving a deadline costs a timer
// update, so an earlier one is left in place and renewed only if it fires.
func (s *socket) expireAt(expiry time.Duration) {
	s.expiry, s.sliding = expiry, nil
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

func (s *socket) Read(p []byte) (int, error) {
	if s.probing {
		s.armed = 0 // the portable wire uses the deadline
		return s.wire.poll(p)
	}
	for {
		sent, n, err := s.wire.exchange(s.held, p)
		s.started = s.started || sent > 0
		s.held = s.held[:copy(s.held, s.held[sent:])]
		if len(s.held) > 0 && err == nil {
			err = s.sendRest()
		}
		switch {
		case int64(n) > s.readsLeft:
			return 0, errHeadTooLarge
		case n > 0:
			s.readsLeft -= int64(n)
			if s.sliding != nil {
				s.expiry = s.sliding.AfterHearing(clock.Now())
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
