package transport

import (
	"bufio"
	"errors"
	"io"
	"os"
	"time"

	"stampede/internal/clock"
	"stampede/internal/message"
)

const (
	// idleCheckAfter is how long a connection may sit before it is checked for
	// a close. Back-to-back requests skip the check and its system call.
	idleCheckAfter = 2 * time.Millisecond
	readBufferSize = 4 << 10
)

// http1Conn is one HTTP/1.1 connection, for a Sender or a Relay.
type http1Conn struct {
	network *Network
	route   *route
	socket  *socket
	stream  io.ReadWriter // socket, or TLS over it
	in      *bufio.Reader

	responses int64 // how many it has carried
	idleSince time.Duration
}

// openHTTP1 returns a new connection, or the route's canary if that is due to be tried (see reuseGuard).
func (n *Network) openHTTP1(origin message.Origin, expiry time.Duration, response *message.Response) (*http1Conn, error) {
	route := n.route(origin, http1)
	if canary := route.reuse.takeCanary(); canary != nil && canary.check(clock.Now()) {
		return canary, nil
	}
	raw, err := n.dial(route, expiry, response)
	if err != nil {
		return nil, err
	}
	socket, err := newSocket(raw)
	c := &http1Conn{network: n, route: route, socket: socket, stream: socket}
	if err == nil && route.secure {
		socket.expireAt(expiry)
		c.stream, err = n.handshake(socket, route, response)
	}
	if err != nil {
		n.release(raw)
		return nil, err
	}
	c.in = bufio.NewReaderSize(c.stream, readBufferSize)
	c.idleSince = clock.Now()
	return c, nil
}

// needsCheck reports whether the server may well have closed the connection.
// A server that never keeps connections closes each one right after its first response.
func (c *http1Conn) needsCheck(now time.Duration) bool {
	return now-c.idleSince > idleCheckAfter || c.responses == 1 || c.socket.io.hungUp()
}

// check reports whether the connection can take a request, and closes it if not.
func (c *http1Conn) check(now time.Duration) bool {
	if c.responses == 1 {
		c.socket.io.watch(&c.network.hangups)
	}
	if c.isOpenAndSilent() {
		return true
	}
	c.close()
	if c.responses > 0 && now-c.idleSince < closesWithin {
		c.route.reuse.noteClose(c.responses, false)
	}
	return false
}

// isOpenAndSilent reports, without waiting, whether the server has neither closed nor sent
// anything. It reads through TLS, so that a session ticket does not count as data.
func (c *http1Conn) isOpenAndSilent() bool {
	c.socket.polling = true
	_, err := c.in.Peek(1)
	c.socket.polling = false
	return errors.Is(err, os.ErrDeadlineExceeded)
}

// keep is called after a complete response, if neither side asked to close. It reports
// whether the caller may use the connection again. If not, the caller must not close it.
func (c *http1Conn) keep(now time.Duration) bool {
	// Extra bytes after the response would be mistaken for the next request's response.
	if c.network.options.NoKeepAlive || c.in.Buffered() > 0 {
		c.close()
		return false
	}
	c.responses++
	c.idleSince = now
	return c.route.reuse.allow(c)
}

// fail closes a connection on which a request ended with err before any response came.
func (c *http1Conn) fail(err error, written bool) {
	c.close()
	if isHangUp(err) {
		c.route.reuse.noteClose(c.responses, written)
	}
}

func (c *http1Conn) close() {
	c.socket.io.unwatch(&c.network.hangups)
	c.network.release(c.socket.Conn)
}
