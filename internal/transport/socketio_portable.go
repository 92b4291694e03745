//go:build !linux || portable || 386

package transport

import (
	"net"
	"time"
)

// socketIO receives with plain calls of Read.
type socketIO struct{ conn net.Conn }

func (s *socketIO) attach(conn net.Conn) error {
	s.conn = conn
	return nil
}

// sendAndReceive waits to receive into in. If out is not empty, it returns at once, and its caller sends out.
func (s *socketIO) sendAndReceive(out, in []byte) (sent, received int, err error) {
	if len(out) > 0 {
		return 0, 0, nil
	}
	received, err = s.conn.Read(in)
	return 0, received, err
}

// poll receives what has already arrived, or reports a timeout. The deadline
// must lie ahead, or Read would give up without looking.
func (s *socketIO) poll(in []byte) (int, error) {
	if err := s.conn.SetReadDeadline(time.Now().Add(200 * time.Microsecond)); err != nil {
		return 0, err
	}
	return s.conn.Read(in)
}

// hangupWatcher has nothing to do here: every request reads before it waits, and so finds a close.
type hangupWatcher struct{}

func (*hangupWatcher) close() {}

func (*socketIO) watch(*hangupWatcher)   {}
func (*socketIO) unwatch(*hangupWatcher) {}
func (*socketIO) hungUp() bool           { return false }
