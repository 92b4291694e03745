//go:build !portable && !386

package transport

import (
	"errors"
	"io"
	"net"
	"os"
	"sync/atomic"
	"syscall"
	"unsafe"
)

// socketIO sends a request and receives its response in two system calls. A plain
// Write and Read take three, because the first read always finds nothing yet.
type socketIO struct {
	raw  syscall.RawConn
	step func(fd uintptr) bool // s.advance, bound once so that no request allocates
	conn net.Conn
	// watched says that closed will be set, and any wait interrupted, once the server has closed its side.
	watched bool
	key     int32 // identifies it to the hangupWatcher
	closed  atomic.Bool

	// These are the arguments and results of advance.
	out, in        []byte
	sent, received int
	errno          syscall.Errno
}

func (s *socketIO) attach(conn net.Conn) (err error) {
	system, ok := conn.(syscall.Conn)
	if !ok {
		return errors.ErrUnsupported
	}
	s.conn = conn
	s.step = s.advance
	s.raw, err = system.SyscallConn()
	return err
}

// sendAndReceive sends out, then waits to receive into in. If the kernel takes only
// part of out, it returns at once with nothing received.
func (s *socketIO) sendAndReceive(out, in []byte) (sent, received int, err error) {
	s.out = out
	s.in = in
	s.sent = 0
	s.received = 0
	s.errno = 0
	err = s.raw.Read(s.step)
	bufferFull := s.sent < len(out) && (s.errno == 0 || s.errno == syscall.EAGAIN)
	if err == nil && bufferFull {
		return s.sent, 0, nil
	}
	return s.sent, s.received, s.result(err)
}

// advance runs inside the poller's read. The request must be sent from here: the poller
// forgets earlier wake-ups on entry, so it could miss a response to a request sent before.
func (s *socketIO) advance(fd uintptr) (done bool) {
	if len(s.out) > 0 {
		s.sent, s.errno = transfer(syscall.SYS_SENDTO, fd, s.out, syscall.MSG_NOSIGNAL)
		partial := s.sent < len(s.out)
		s.out = nil
		if partial {
			return true
		}
		// Whatever arrived before the request will not wake the poller again: the greeting of
		// a server that speaks first, or a close right behind the last response. So it is safe
		// to wait without reading only if the watcher would have reported such a close.
		if s.watched && !s.closed.Load() {
			return false
		}
	}
	s.received, s.errno = transfer(syscall.SYS_RECVFROM, fd, s.in, 0)
	return s.errno != syscall.EAGAIN
}

// watch lets later requests skip the read that would only check for a close.
func (s *socketIO) watch(watcher *hangupWatcher) {
	if !s.watched {
		s.watched = watcher.add(s)
	}
}

func (s *socketIO) unwatch(watcher *hangupWatcher) {
	if s.watched {
		watcher.remove(s)
	}
}

// hungUp reports whether the server is known to have closed its side.
func (s *socketIO) hungUp() bool { return s.closed.Load() }

// poll receives what has already arrived, or reports a timeout.
func (s *socketIO) poll(in []byte) (int, error) {
	s.out = nil
	s.in = in
	s.received = 0
	err := s.raw.Control(s.pollOnce)
	if s.errno == syscall.EAGAIN {
		return 0, os.ErrDeadlineExceeded
	}
	return s.received, s.result(err)
}

func (s *socketIO) pollOnce(fd uintptr) { s.advance(fd) }

func (s *socketIO) result(err error) error {
	switch {
	case err != nil:
		return err
	case s.errno != 0:
		return s.errno
	case s.received == 0:
		return io.EOF
	}
	return nil
}

// transfer makes a raw system call, which skips the Go scheduler's bookkeeping. That is safe because it cannot block.
func transfer(call, fd uintptr, p []byte, flags uintptr) (int, syscall.Errno) {
	n, _, errno := syscall.RawSyscall6(call, fd, uintptr(unsafe.Pointer(&p[0])), uintptr(len(p)), flags, 0, 0)
	return max(0, int(n)), errno
}
