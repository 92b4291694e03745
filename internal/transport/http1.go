package transport

import (
	"io"
	"net"
	"time"

	"stampede/internal/clock"
	"stampede/internal/message"
)

// smallRequest fits a socket's send buffer, and one TLS record.
const smallRequest = 16 << 10

// http1Lane is one HTTP/1.1 connection, opened again whenever it is lost.
type http1Lane struct {
	network *Network
	conn    *http1Conn
	out     []byte
	limits  message.Limits
	body    message.BodyLimits // of the answer under way, if it has its own
	answer  answerReader
}

func (l *http1Lane) Prepare(origin message.Origin, expiry time.Duration) (err error) {
	l.conn, err = l.network.openHTTP1(origin, expiry, new(message.Response))
	return err
}

func (l *http1Lane) Send(m *message.Request, now time.Duration, limits message.Limits, reply *message.Response) {
	if l.conn == nil || l.conn.route.origin != m.Origin {
		previous := l.conn
		l.conn = l.network.parked.take(m.Origin)
		if previous != nil {
			l.network.parked.park(previous)
		}
	}
	if l.conn != nil && l.conn.needsCheck(now) {
		if !l.conn.check(now) {
			l.conn = nil
		}
		now = clock.Now()
	}
	l.limits = limits
	*reply = message.Response{Began: now, Sent: now}
	reused := l.conn != nil
	err := l.attempt(m, reply)
	if err != nil && reused && !reply.Written && reply.Done < limits.Expiry {
		// The connection had ended before any of the request left, so this is its first sending.
		err = l.attempt(m, reply)
	}
	if err != nil {
		l.network.fail(reply, err)
	}
}

// attempt leaves the lane with a connection only if that can take another request.
func (l *http1Lane) attempt(m *message.Request, reply *message.Response) (err error) {
	if l.conn == nil {
		if l.conn, err = l.network.openHTTP1(m.Origin, l.limits.Expiry, reply); err != nil {
			reply.Done = clock.Now()
			return err
		}
		reply.Sent = clock.Now()
	}
	conn, a := l.conn, &l.answer
	a.begin(m)
	whole, err := l.exchange(m)
	reply.Written = !conn.socket.unsent()
	if reply.Done = a.done; reply.Done == 0 {
		reply.Done = clock.Now()
	}
	switch {
	case err != nil && !a.heard:
		conn.fail(err, reply.Written)
		l.conn = nil
	case err != nil || !whole || a.closes || m.Close:
		l.Close()
	case !conn.keep(reply.Done):
		l.conn = nil
	}
	return a.finish(reply, err)
}

// exchange writes the request and reads its answer. whole is false if the server did not want all of the body.
func (l *http1Lane) exchange(m *message.Request) (whole bool, err error) {
	conn, route := l.conn, l.conn.route
	conn.socket.expireAt(l.limits.Expiry)
	l.out = append(append(l.out[:0], m.Method...), ' ')
	l.out = append(append(append(l.out, route.targetPrefix...), m.Target...), " HTTP/1.1\r\n"...)
	l.out = append(append(l.out, m.Header...), route.proxyLine...)
	if l.network.options.NoKeepAlive && !m.Close {
		l.out = append(l.out, "Connection: close\r\n"...)
	}
	l.out = append(l.out, "\r\n"...)
	if len(l.out)+len(m.Body) > smallRequest {
		return l.exchangeLarge(m)
	}
	l.out = append(l.out, m.Body...)
	conn.socket.hold()
	if _, err := conn.stream.Write(l.out); err != nil {
		return false, err
	}
	// Waiting here, and not deep in the parser, saves about 1% of the CPU: each
	// call that is under way during a system call is slow to return.
	if _, err := conn.in.Peek(1); err != nil {
		return false, err
	}
	return true, l.read()
}

// exchangeLarge reads while it writes, since a server may answer before it has taken all of a request.
func (l *http1Lane) exchangeLarge(m *message.Request) (whole bool, err error) {
	request := net.Buffers{l.out, m.Body}
	upload := l.conn.startUpload(func(w io.Writer) error {
		_, err := request.WriteTo(w)
		return err
	})
	defer upload.stop() // the buffers are about to be used again
	if err := l.read(); err != nil {
		return false, err
	}
	l.answer.done = 0 // the attempt lasts as long as its upload
	return upload.finish(l.answer.status, l.answer.closes, l.conn.socket.expiry)
}

func (l *http1Lane) read() error {
	a := &l.answer
	if err := a.readHead(l.conn.in); err != nil {
		return err
	}
	if body, own := a.limitBody(&l.limits); own {
		l.body = body
		l.conn.socket.expireAt(body.AfterHearing(clock.Now()))
		l.conn.socket.sliding = &l.body
	}
	return a.readBody()
}

func (l *http1Lane) Close() {
	if l.conn != nil {
		l.conn.close()
		l.conn = nil
	}
}
