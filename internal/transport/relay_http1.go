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

// http1Relayed is one relayed HTTP/1.1 request. It also serves as the body of the response.
type http1Relayed struct {
	conn     *http1Conn
	request  *http.Request
	response *http.Response
	body     io.Reader
	upload   *upload // nil if the request has no body
	uploaded *countingBody
	detach   func() bool // false if the client has left, which closed the connection
	complete bool        // the request's body and the response's have both been passed on in full
}

func (r *Relay) roundTripHTTP1(request *http.Request) (*http.Response, error) {
	conn, err := r.http1Conn(message.OriginOf(request.URL))
	if err != nil {
		return nil, r.network.asFailure(err, false)
	}
	request.Close = request.Close || r.network.options.NoKeepAlive
	relayed := &http1Relayed{
		conn:    conn,
		request: request,
		detach:  context.AfterFunc(request.Context(), conn.close),
	}
	if err := relayed.start(); err != nil {
		relayed.detach()
		conn.fail(err, true)
		return nil, r.network.asFailure(cmp.Or(request.Context().Err(), err), true)
	}
	response := relayed.response
	relayed.body = response.Body
	response.Body = relayed
	if relayed.upload != nil && !relayed.upload.ended() {
		flushImmediately(response)
	}
	if response.StatusCode == http.StatusSwitchingProtocols {
		relayed.detach()
		response.Body = switchedConn{conn}
	}
	return response, nil
}

// start sends the request, or begins to, and reads the status and header of its response.
func (r *http1Relayed) start() (err error) {
	r.conn.socket.expireAt(clock.Now() + forever) // the client decides how long to wait
	if err := r.startRequest(); err != nil {
		return err
	}
	// http.ReadResponse sets no limit of its own on the size of a header.
	r.conn.socket.limitReads(maxHeadSize)
	defer r.conn.socket.limitReads(math.MaxInt64)
	for {
		r.response, err = http.ReadResponse(r.conn.in, r.request)
		if err != nil || isFinal(r.response.StatusCode) {
			return err
		}
		forwardInterim(r.request, r.response)
	}
}

// http1Conn returns an idle connection that is still open, or else a new one.
func (r *Relay) http1Conn(origin message.Origin) (*http1Conn, error) {
	for {
		conn := r.network.idle.take(origin)
		now := clock.Now()
		if conn == nil {
			return r.network.openHTTP1(origin, now+r.network.connectLimit, new(message.Response))
		}
		if !conn.needsCheck(now) || conn.check(now) {
			return conn, nil
		}
	}
}

// startRequest writes the request, or if it has a body, starts to.
func (r *http1Relayed) startRequest() error {
	request := r.request
	route := r.conn.route
	write := request.Write
	if route.targetPrefix != "" {
		write = request.WriteProxy
		if route.proxy.User != nil {
			request.Header.Set("Proxy-Authorization", message.BasicAuth(route.proxy.User))
		}
	}
	if request.Body == nil {
		return write(r.conn.stream)
	}
	r.uploaded = &countingBody{ReadCloser: request.Body}
	request.Body = r.uploaded
	r.upload = r.conn.startUpload(func(w io.Writer) error {
		err := write(w)
		if r.uploaded.failed { // close, or the server would wait for the rest of the body for ever
			r.conn.close()
		}
		return err
	})
	return nil
}

// countingBody records how far it has been read, and whether a read has failed.
type countingBody struct {
	io.ReadCloser
	bytes  atomic.Int64
	failed bool
}

func (b *countingBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.bytes.Add(int64(n))
	b.failed = err != nil && !errors.Is(err, io.EOF)
	return n, err
}

// Read ends only once the upload has, so that a response that comes early does not cut it short.
func (r *http1Relayed) Read(p []byte) (int, error) {
	n, err := r.body.Read(p)
	switch {
	case !errors.Is(err, io.EOF):
		return n, err
	case r.upload == nil:
		r.complete = true
		return n, io.EOF
	case n > 0: // these bytes need not wait
		return n, nil
	}
	return 0, cmp.Or(r.finishUpload(), io.EOF)
}

// finishUpload waits for the upload for as long as it makes progress.
func (r *http1Relayed) finishUpload() (err error) {
	for {
		before := r.uploaded.bytes.Load()
		r.complete, err = r.upload.finish(r.response.StatusCode, r.response.Close, clock.Now()+relayStallLimit)
		if !errors.Is(err, errUploadTimeout) || r.uploaded.bytes.Load() == before {
			return err
		}
	}
}

// Close returns the connection to the idle pool if it can take another request.
func (r *http1Relayed) Close() error {
	conn := r.conn
	switch {
	case !r.detach(): // closed already
	case !r.complete || r.request.Close || r.response.Close:
		conn.close()
	case conn.keep(clock.Now()):
		conn.network.idle.put(conn)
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
