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
	readBuffer     = 4 << 10
)

// http1Conn is one HTTP/1.1 connection, for a lane or for a Relay.
type http1Conn struct {
	network *Network
	route   *route
	socket  *socket
	stream  io.ReadWriter // socket, or TLS over it
	in      *bufio.Reader

	responses int64
	idleSince time.Duration
}

// openHTTP1 returns a new connection, or the one that is due to show whether reuse works again.
func (n *Network) openHTTP1(origin message.Origin, expiry time.Duration, reply *message.Response) (*http1Conn, error) {
	route := n.route(origin, http1)
	if trial := route.reuse.takeTrial(); trial != nil && trial.check(clock.Now()) {
		return trial, nil
	}
	raw, err := n.dial(route, expiry, reply)
	if err != nil {
		return nil, err
	}
	socket, err := newSocket(raw)
	c := &http1Conn{network: n, route: route, socket: socket, stream: socket}
	if err == nil && route.secure {
		socket.expireAt(expiry)
		c.stream, err = n.handshake(socket, route, reply)
	}
	if err != nil {
		n.release(raw)
		return nil, err
	}
	c.in, c.idleSince = bufio.NewReaderSize(c.stream, readBuffer), clock.Now()
	return c, nil
}

// needsCheck reports whether the server may well have closed the connection.
// One that never keeps connections does so right after its first response.
func (c *http1Conn) needsCheck(now time.Duration) bool {
	return now-c.idleSince > idleCheckAfter || c.responses == 1 || c.socket.wire.hungUp()
}

// check reports whether the connection can take a request, and closes it if not.
func (c *http1Conn) check(now time.Duration) bool {
	if c.responses == 1 {
		c.socket.wire.watch(&c.network.hangups)
	}
	if c.quiet() {
		return true
	}
	c.close()
	if c.responses > 0 && now-c.idleSince < closesWithin {
		c.route.reuse.noteClose(c.responses, false)
	}
	return false
}

// quiet reports whether the connection is open and silent. It reads
// through TLS, where a session ticket is no sign of trouble.
func (c *http1Conn) quiet() bool {
	c.socket.probing = true
	_, err := c.in.Peek(1)
	c.socket.probing = false
	return errors.Is(err, os.ErrDeadlineExceeded)
}

// keep takes in a whole exchange in which neither side asked to close. It
// reports whether the caller is to keep the connection, which is otherwise disposed of.
func (c *http1Conn) keep(now time.Duration) bool {
	// Bytes past the end would be taken for the next request's answer.
	if c.network.options.NoKeepAlive || c.in.Buffered() > 0 {
		c.close()
		return false
	}
	c.responses++
	c.idleSince = now
	return c.route.reuse.allow(c)
}

// fail closes a connection on which a request met err, and no response.
func (c *http1Conn) fail(err error, written bool) {
	c.close()
	if isHangUp(err) {
		c.route.reuse.noteClose(c.responses, written)
	}
}

func (c *http1Conn) close() {
	c.socket.wire.unwatch(&c.network.hangups)
	c.network.release(c.socket.Conn)
}
