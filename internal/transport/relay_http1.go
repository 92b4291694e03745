package transport

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"net/http"
	"sync/atomic"

	"stampede/internal/clock"
	"stampede/internal/message"
)

// http1Relayed is one relayed HTTP/1.1 exchange, and the body of its response.
type http1Relayed struct {
	conn     *http1Conn
	request  *http.Request
	response *http.Response
	body     io.Reader
	upload   *upload // nil if the request has no body
	uploaded *watchedBody
	detach   func() bool // false if the client has left, which closed the connection
	whole    bool        // both bodies have gone to their ends
}

func (r *Relay) roundTripHTTP1(request *http.Request) (*http.Response, error) {
	conn, err := r.http1Conn(message.OriginOf(request.URL))
	if err != nil {
		return nil, r.network.explain(err, false)
	}
	request.Close = request.Close || r.network.options.NoKeepAlive
	e := &http1Relayed{conn: conn, request: request, detach: context.AfterFunc(request.Context(), conn.close)}
	if err := e.exchange(); err != nil {
		e.detach()
		conn.fail(err, true)
		return nil, r.network.explain(cmp.Or(request.Context().Err(), err), true)
	}
	e.body, e.response.Body = e.response.Body, e
	if e.upload != nil && !e.upload.ended() {
		passOnAtOnce(e.response)
	}
	if e.response.StatusCode == http.StatusSwitchingProtocols {
		e.detach()
		e.response.Body = switchedConn{conn}
	}
	return e.response, nil
}

// http1Conn returns an idle connection that is still open, or else a new one.
func (r *Relay) http1Conn(origin message.Origin) (*http1Conn, error) {
	for {
		conn, now := r.network.parked.take(origin), clock.Now()
		if conn == nil {
			return r.network.openHTTP1(origin, now+r.network.connectLimit, new(message.Response))
		}
		if !conn.needsCheck(now) || conn.check(now) {
			return conn, nil
		}
	}
}

// exchange starts the request, and reads the head of its response.
func (e *http1Relayed) exchange() (err error) {
	e.conn.socket.expireAt(clock.Now() + forever) // the client decides how long to wait
	if err := e.startRequest(); err != nil {
		return err
	}
	// http.ReadResponse sets no limit of its own on a head.
	e.conn.socket.limitReads(maxHead)
	defer e.conn.socket.limitReads(math.MaxInt64)
	for {
		if e.response, err = http.ReadResponse(e.conn.in, e.request); err != nil {
			return err
		}
		if status := e.response.StatusCode; status >= http.StatusOK || status == http.StatusSwitchingProtocols {
			return nil
		}
		passInterim(e.request, e.response)
	}
}

// startRequest writes the request, or if it has a body, starts to.
func (e *http1Relayed) startRequest() error {
	request, route := e.request, e.conn.route
	write := request.Write
	if route.targetPrefix != "" {
		write = request.WriteProxy
		if route.proxy.User != nil {
			request.Header.Set("Proxy-Authorization", message.BasicAuth(route.proxy.User))
		}
	}
	if request.Body == nil {
		return write(e.conn.stream)
	}
	e.uploaded = &watchedBody{ReadCloser: request.Body}
	request.Body = e.uploaded
	e.upload = e.conn.startUpload(func(w io.Writer) error {
		err := write(w)
		if e.uploaded.failed { // or the server would wait for the rest, and the client for the server
			e.conn.close()
		}
		return err
	})
	return nil
}

// watchedBody notes how far it has been read, and whether a read has failed.
type watchedBody struct {
	io.ReadCloser
	bytes  atomic.Int64
	failed bool
}

func (b *watchedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.bytes.Add(int64(n))
	b.failed = err != nil && !errors.Is(err, io.EOF)
	return n, err
}

// Read ends only once the upload has, so that a response that comes early does not cut it short.
func (e *http1Relayed) Read(p []byte) (int, error) {
	n, err := e.body.Read(p)
	switch {
	case !errors.Is(err, io.EOF):
		return n, err
	case e.upload == nil:
		e.whole = true
		return n, io.EOF
	case n > 0: // these bytes need not wait
		return n, nil
	}
	return 0, cmp.Or(e.finishUpload(), io.EOF)
}

func (e *http1Relayed) finishUpload() (err error) {
	for {
		before := e.uploaded.bytes.Load()
		e.whole, err = e.upload.finish(e.response.StatusCode, e.response.Close, clock.Now()+relayStallLimit)
		if !errors.Is(err, errUploadTimeout) || e.uploaded.bytes.Load() == before {
			return err
		}
	}
}

// Close parks the connection if it can take another request.
func (e *http1Relayed) Close() error {
	conn := e.conn
	switch {
	case !e.detach(): // closed already
	case !e.whole || e.request.Close || e.response.Close:
		conn.close()
	case conn.keep(clock.Now()):
		conn.network.parked.park(conn)
	}
	return nil
}

// switchedConn is a connection that has left HTTP, as for a WebSocket.
type switchedConn struct{ conn *http1Conn }

func (c switchedConn) Read(p []byte) (int, error)  { return c.conn.in.Read(p) }
func (c switchedConn) Write(p []byte) (int, error) { return c.conn.stream.Write(p) }

func (c switchedConn) Close() error {
	c.conn.close()
	return nil
}
