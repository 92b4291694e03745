package transport

import (
	"bufio"
	"errors"
	"net"
	"net/http"
	"os"
	"time"

	"stampede/internal/clock"
	"stampede/internal/outcome"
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
	answer  answerReader
}

type http1Conn struct {
	origin    Origin
	socket    *socket
	stream    net.Conn // socket, or TLS over it
	in        *bufio.Reader
	idleSince time.Duration
}

func (l *http1Lane) Prepare(origin Origin, expiry time.Duration) error {
	return l.connect(origin, expiry, new(Reply))
}

func (l *http1Lane) Send(m *Message, now, expiry time.Duration, reply *Reply) {
	if l.conn != nil && (l.conn.origin != m.Origin || now-l.conn.idleSince > idleCheckAfter) {
		if l.conn.origin != m.Origin || !l.conn.usable() {
			l.Close()
		}
		now = clock.Now()
	}
	*reply = Reply{Began: now, Sent: now}
	reusable, err := l.attempt(m, expiry, reply)
	if reply.Done == 0 {
		reply.Done = clock.Now()
	}
	if err != nil {
		l.network.fail(reply, err)
	}
	if reusable {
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
	l.out = append(append(l.out, m.Target...), " HTTP/1.1\r\n"...)
	l.out = append(append(l.out, m.Header...), "\r\n"...)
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
	err = a.read(l.conn.in, m.Method == http.MethodHead)
	reply.Heard, reply.BodyBytes, reply.FirstByte, reply.Done = a.heard, a.bodyBytes, a.firstByte, a.done
	if err != nil {
		return false, err
	}
	reply.Outcome, reply.RetryAfter = outcome.Outcome(a.status), a.fields[retryAfter].value
	// Bytes past the end would be taken for the next request's answer.
	return !a.closes && l.conn.in.Buffered() == 0, nil
}

func (l *http1Lane) connect(origin Origin, expiry time.Duration, reply *Reply) error {
	raw, err := l.network.dial(origin, expiry, reply)
	if err != nil {
		return err
	}
	socket, err := newSocket(raw)
	conn := &http1Conn{origin: origin, socket: socket, stream: socket}
	if err == nil && origin.TLS {
		socket.expireAt(expiry)
		conn.stream, err = l.network.handshake(socket, origin, http1, reply)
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
