package transport

import (
	"bufio"
	"errors"
	"net"
	"os"
	"time"

	"stampede/internal/clock"
)

const (
	// idleCheckAfter is how long a connection may sit before it is checked for
	// a close. Back-to-back requests skip the check and its system call.
	idleCheckAfter = 2 * time.Millisecond
	// smallRequest fits a socket's send buffer, and one TLS record.
	smallRequest = 16 << 10
	readBuffer   = 4 << 10
)

// http1Lane is one HTTP/1.1 connection, opened again whenever it is lost.
type http1Lane struct {
	network *Network
	conn    *http1Conn
	out     []byte
	limits  Limits
	answer  answerReader
}

type http1Conn struct {
	origin    Origin
	route     *route
	socket    *socket
	stream    net.Conn // socket, or TLS over it
	in        *bufio.Reader
	idleSince time.Duration
}

func (l *http1Lane) Prepare(origin Origin, expiry time.Duration) error {
	return l.connect(origin, expiry, new(Reply))
}

func (l *http1Lane) Send(m *Message, now time.Duration, limits Limits, reply *Reply) {
	if l.conn == nil || l.conn.origin != m.Origin {
		l.conn = l.network.parked.swap(l.conn, m.Origin)
	}
	if l.conn != nil && now-l.conn.idleSince > idleCheckAfter {
		if !l.conn.usable() {
			l.Close()
		}
		now = clock.Now()
	}
	l.limits = limits
	*reply = Reply{Began: now, Sent: now}
	reusable, err := l.attempt(m, limits.Expiry, reply)
	if reply.Done == 0 {
		reply.Done = clock.Now()
	}
	if err != nil {
		l.network.fail(reply, err)
	}
	if reusable && !l.network.options.NoKeepAlive {
		l.conn.idleSince = reply.Done
	} else {
		l.Close()
	}
}

func (l *http1Lane) attempt(m *Message, expiry time.Duration, reply *Reply) (reusable bool, err error) {
	if l.conn == nil {
		if err := l.connect(m.Origin, expiry, reply); err != nil {
			return false, err
		}
		reply.Sent = l.conn.idleSince
	}
	l.conn.socket.expireAt(expiry)
	l.out = append(append(l.out[:0], m.Method...), ' ')
	l.out = append(append(append(l.out, l.conn.route.targetPrefix...), m.Target...), " HTTP/1.1\r\n"...)
	l.out = append(append(l.out, m.Header...), l.conn.route.lastLines...)
	reply.Written = true
	if len(l.out)+len(m.Body) > smallRequest {
		return l.upload(m, reply)
	}
	l.out = append(l.out, m.Body...)
	if _, err := l.conn.stream.Write(l.out); err != nil {
		return false, err
	}
	return l.read(m, reply)
}

// upload reads while it writes, since a server may answer a large request
// without taking all of it.
func (l *http1Lane) upload(m *Message, reply *Reply) (reusable bool, err error) {
	conn := l.conn
	conn.socket.holding = false
	written := make(chan error, 1)
	go func(request net.Buffers) {
		_, err := request.WriteTo(conn.stream)
		written <- err
	}(net.Buffers{l.out, m.Body})
	reusable, err = l.read(m, reply)
	_ = conn.socket.SetWriteDeadline(time.Unix(1, 0))
	reusable = <-written == nil && reusable
	_ = conn.socket.SetWriteDeadline(time.Time{})
	conn.socket.holding = true
	return reusable, err
}

func (l *http1Lane) read(m *Message, reply *Reply) (reusable bool, err error) {
	a := &l.answer
	a.begin(m)
	if err = a.readHead(l.conn.in); err == nil {
		if socket := l.conn.socket; a.stream {
			socket.expireAt(l.limits.afterHearing(clock.Now()))
			socket.sliding = &l.limits
		}
		err = a.readBody()
	}
	reply.Done = a.done
	if err = a.finish(reply, err); err != nil {
		return false, err
	}
	// Bytes past the end would be taken for the next request's answer.
	return !a.closes && l.conn.in.Buffered() == 0, nil
}

func (l *http1Lane) connect(origin Origin, expiry time.Duration, reply *Reply) error {
	route := l.network.route(origin, http1)
	raw, err := l.network.dial(route, expiry, reply)
	if err != nil {
		return err
	}
	socket, err := newSocket(raw)
	conn := &http1Conn{origin: origin, route: route, socket: socket, stream: socket}
	if err == nil && route.secure {
		socket.expireAt(expiry)
		conn.stream, err = l.network.handshake(socket, route, reply)
	}
	if err != nil {
		l.network.release(raw)
		return err
	}
	socket.holding = true
	conn.in, conn.idleSince = bufio.NewReaderSize(conn.stream, readBuffer), clock.Now()
	l.conn = conn
	return nil
}

// usable reports whether an idle connection is open and silent. It reads
// through TLS, where a session ticket is no sign of trouble.
func (c *http1Conn) usable() bool {
	c.socket.probing = true
	_, err := c.in.Peek(1)
	c.socket.probing = false
	return errors.Is(err, os.ErrDeadlineExceeded)
}

func (l *http1Lane) Close() {
	if l.conn != nil {
		l.network.release(l.conn.socket.Conn)
		l.conn = nil
	}
}
