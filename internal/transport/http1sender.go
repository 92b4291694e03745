package transport

import (
	"io"
	"net"
	"time"

	"stampede/internal/clock"
	"stampede/internal/message"
)

// smallRequest is the size of request that fits in a socket's send buffer, and in one TLS record.
const smallRequest = 16 << 10

// http1Sender is a Sender with one HTTP/1.1 connection, which it opens again whenever it is lost.
type http1Sender struct {
	network    *Network
	conn       *http1Conn // nil if there is none
	out        []byte     // the request, as it is written
	limits     message.Limits
	bodyLimits message.BodyLimits // of the current response, if its body has limits of its own
	reader     responseReader
}

func (s *http1Sender) Prepare(origin message.Origin, expiry time.Duration) (err error) {
	s.conn, err = s.network.openHTTP1(origin, expiry, new(message.Response))
	return err
}

func (s *http1Sender) Send(request *message.Request, now time.Duration, limits message.Limits, response *message.Response) {
	if s.conn == nil || s.conn.route.origin != request.Origin {
		previous := s.conn
		s.conn = s.network.idle.take(request.Origin)
		if previous != nil {
			s.network.idle.put(previous)
		}
	}
	if s.conn != nil && s.conn.needsCheck(now) {
		if !s.conn.check(now) {
			s.conn = nil
		}
		now = clock.Now()
	}
	s.limits = limits
	*response = message.Response{Began: now, Sent: now}
	reused := s.conn != nil
	err := s.attempt(request, response)
	foundClosed := err != nil && reused && !response.Written
	if foundClosed && response.Done < limits.Expiry {
		// None of the request had been written, so trying a new connection does not send it twice.
		err = s.attempt(request, response)
	}
	if err != nil {
		s.network.fail(response, err)
	}
}

// attempt connects if necessary and makes the request. It keeps the connection only if that can take another.
func (s *http1Sender) attempt(request *message.Request, response *message.Response) (err error) {
	if s.conn == nil {
		s.conn, err = s.network.openHTTP1(request.Origin, s.limits.Expiry, response)
		if err != nil {
			response.Done = clock.Now()
			return err
		}
		response.Sent = clock.Now()
	}
	conn := s.conn
	reader := &s.reader
	reader.begin(request)
	sentAll, err := s.roundTrip(request)
	response.Written = !conn.socket.unsent()
	response.Done = reader.done
	if response.Done == 0 {
		response.Done = clock.Now()
	}
	switch {
	case err != nil && !reader.heard:
		conn.fail(err, response.Written)
		s.conn = nil
	case err != nil, !sentAll, reader.closes, request.Close:
		s.Close()
	case !conn.keep(response.Done):
		s.conn = nil
	}
	return reader.finish(response, err)
}

// roundTrip writes the request and reads its response. sentAll is false if the server did not want all of the body.
func (s *http1Sender) roundTrip(request *message.Request) (sentAll bool, err error) {
	conn := s.conn
	conn.socket.expireAt(s.limits.Expiry)
	out := s.out[:0]
	out = append(out, request.Method...)
	out = append(out, ' ')
	out = append(out, conn.route.targetPrefix...)
	out = append(out, request.Target...)
	out = append(out, " HTTP/1.1\r\n"...)
	out = append(out, request.Header...)
	out = append(out, conn.route.proxyLine...)
	if s.network.options.NoKeepAlive && !request.Close {
		out = append(out, "Connection: close\r\n"...)
	}
	out = append(out, "\r\n"...)
	s.out = out
	if len(s.out)+len(request.Body) > smallRequest {
		return s.roundTripLarge(request)
	}
	s.out = append(s.out, request.Body...)
	conn.socket.hold()
	if _, err := conn.stream.Write(s.out); err != nil {
		return false, err
	}
	// Waiting here, and not deep in the parser, saves about 1% of the CPU: every
	// function that is on the stack during a system call is slow to return from.
	if _, err := conn.in.Peek(1); err != nil {
		return false, err
	}
	return true, s.readResponse()
}

// roundTripLarge reads while it writes, because a server may respond before it has read all of a request.
func (s *http1Sender) roundTripLarge(request *message.Request) (sentAll bool, err error) {
	buffers := net.Buffers{s.out, request.Body}
	upload := s.conn.startUpload(func(w io.Writer) error {
		_, err := buffers.WriteTo(w)
		return err
	})
	defer upload.stop() // the next attempt reuses the buffers
	if err := s.readResponse(); err != nil {
		return false, err
	}
	s.reader.done = 0 // the attempt lasts as long as its upload
	return upload.finish(s.reader.status, s.reader.closes, s.conn.socket.expiry)
}

func (s *http1Sender) readResponse() error {
	reader := &s.reader
	if err := reader.readHead(s.conn.in); err != nil {
		return err
	}
	if limits, apply := reader.limitBody(&s.limits); apply {
		s.bodyLimits = limits
		s.conn.socket.expireAt(limits.AfterHearing(clock.Now()))
		s.conn.socket.bodyLimits = &s.bodyLimits
	}
	return reader.readBody()
}

func (s *http1Sender) Close() {
	if s.conn != nil {
		s.conn.close()
		s.conn = nil
	}
}
