package transport

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/http2/hpack"

	"stampede/internal/clock"
	"stampede/internal/message"
)

// maxInterim bounds the 1xx responses that wait to be passed on.
const maxInterim = 100

// http2Relayed is one relayed HTTP/2 stream, and the body of its response. Its connection's lock guards it.
type http2Relayed struct {
	conn    *http2Conn
	stream  http2Stream
	changed sync.Cond
	request *http.Request

	heads    []*http.Response // that have come, and not been passed on
	response *http.Response
	trailer  http.Header
	unread   bytes.Buffer

	receivedBefore uint64 // the connection's frames before this request
	detach         func() bool
	closed         bool
}

// roundTripHTTP2 sends a request again only if a GOAWAY crossed it on the
// wire. Healthy servers send one every so many requests, and ignore those after it.
func (r *Relay) roundTripHTTP2(request *http.Request) (*http.Response, error) {
	pool, w := r.network.http2Pool(message.OriginOf(request.URL)), newWaiter(request.Context().Done())
	defer w.timer.Stop()
	head, body := headOf(request), &replayableBody{source: request.Body}
	for first := true; ; first = false {
		conn, err := pool.lockStream(&w, clock.Now()+forever, new(message.Response))
		if err != nil {
			return nil, r.network.explain(err, false)
		}
		if !first {
			r.resent.Add(1)
		}
		e := startRelayed(conn, request, head, &replay{body: body})
		conn.mu.Unlock()
		response, err := e.awaitResponse(r.timeout)
		if err == nil {
			return response, nil
		}
		_ = e.Close()
		if errors.Is(err, errPastGoAway) && body.canReplay() {
			continue
		}
		return nil, r.network.explain(err, !isUnprocessed(err))
	}
}

func headOf(request *http.Request) *http2Head {
	head := &http2Head{
		method: request.Method, scheme: request.URL.Scheme,
		authority: cmp.Or(request.Host, request.URL.Host), path: request.URL.RequestURI(),
	}
	for name, values := range request.Header {
		name = strings.ToLower(name)
		for _, value := range values {
			// An empty User-Agent is net/http's way to ask for none.
			if name != "content-length" && (name != "user-agent" || value != "") {
				head.fields = append(head.fields, hpack.HeaderField{Name: name, Value: value})
			}
		}
	}
	if request.ContentLength > 0 || request.Header.Get("Content-Length") == "0" {
		length := strconv.FormatInt(request.ContentLength, 10)
		head.fields = append(head.fields, hpack.HeaderField{Name: "content-length", Value: length})
	}
	return head
}

// startRelayed opens a stream on a connection that is locked.
func startRelayed(conn *http2Conn, request *http.Request, head *http2Head, body io.Reader) *http2Relayed {
	e := &http2Relayed{conn: conn, request: request, receivedBefore: conn.framesReceived}
	e.changed.L, e.stream.receiver = &conn.mu, e
	conn.open(&e.stream, head, request.Body != nil)
	// A gRPC client may keep its side open until it has seen the response end.
	e.stream.endsWithResponse = strings.HasPrefix(request.Header.Get("Content-Type"), "application/grpc")
	e.detach = context.AfterFunc(request.Context(), e.abandon)
	if request.Body != nil {
		go e.upload(body)
	}
	return e
}

func (e *http2Relayed) upload(body io.Reader) {
	buffer := make([]byte, initialFrameSize)
	for {
		n, err := body.Read(buffer)
		if err != nil && err != io.EOF {
			e.abandon()
			return
		}
		if more := e.send(buffer[:n], err == io.EOF); !more {
			return
		}
	}
}

// send waits until part is queued, and reports whether the stream takes more.
func (e *http2Relayed) send(part []byte, last bool) (more bool) {
	e.conn.mu.Lock()
	defer e.conn.mu.Unlock()
	for {
		part = e.conn.upload(&e.stream, part, last)
		if !e.stream.uploading || len(part) == 0 && !last {
			return e.stream.uploading
		}
		e.awaitRoom()
	}
}

func (e *http2Relayed) awaitRoom() {
	if e.stream.responded {
		stalled := time.AfterFunc(relayStallLimit, e.abandon)
		defer stalled.Stop()
	}
	e.changed.Wait()
}

// abandon ends the stream because its client has left.
func (e *http2Relayed) abandon() {
	e.conn.mu.Lock()
	defer e.conn.mu.Unlock()
	if e.stream.done == 0 {
		e.conn.cancel(&e.stream, context.Canceled)
		e.conn.probeIfSilent(e.receivedBefore, 0)
	}
}

// awaitResponse probes a silent connection when a lane with this timeout would.
func (e *http2Relayed) awaitResponse(timeout time.Duration) (*http.Response, error) {
	halfway := time.AfterFunc(timeout/2, func() {
		e.conn.mu.Lock()
		defer e.conn.mu.Unlock()
		e.conn.probeIfSilent(e.receivedBefore, timeout/4)
	})
	defer halfway.Stop()
	for {
		head, err := e.nextHead()
		if err != nil || head.StatusCode >= http.StatusOK {
			return head, err
		}
		passInterim(e.request, head)
	}
}

func (e *http2Relayed) nextHead() (*http.Response, error) {
	e.conn.mu.Lock()
	defer e.conn.mu.Unlock()
	for len(e.heads) == 0 {
		if e.stream.done != 0 {
			return nil, e.stream.err
		}
		e.changed.Wait()
	}
	e.response, e.heads = e.heads[0], e.heads[1:]
	switch s := &e.stream; {
	case s.uploading:
		passOnAtOnce(e.response)
	case s.done != 0 && s.err == nil && s.length < 0 && s.bodyLength == 0:
		// gRPC clients need a head that ended its stream to do so again, so it must not be flushed by itself.
		e.response.ContentLength = 0
	}
	return e.response, nil
}

func (e *http2Relayed) signal() { e.changed.Broadcast() }

func (e *http2Relayed) onHead(status int, fields []hpack.HeaderField) {
	if status < http.StatusOK && len(e.heads) >= maxInterim {
		return
	}
	header := headerOf(fields)
	e.heads = append(e.heads, &http.Response{
		StatusCode: status, Proto: "HTTP/2.0", ProtoMajor: 2, Header: header, Trailer: announcedTrailers(header),
		ContentLength: e.stream.length, Body: e, Request: e.request,
	})
	e.signal()
}

// announcedTrailers has the names, and no values yet, as net/http gives them.
func announcedTrailers(header http.Header) http.Header {
	trailer := http.Header{}
	for _, names := range header["Trailer"] {
		for name := range strings.SplitSeq(names, ",") {
			trailer[http.CanonicalHeaderKey(strings.TrimSpace(name))] = nil
		}
	}
	return trailer
}

func (e *http2Relayed) onData(part []byte) (consumed bool) {
	if e.unread.Len()+len(part) > relayWindow {
		e.conn.cancel(&e.stream, errBadHTTP2)
		return false
	}
	e.unread.Write(part)
	e.signal()
	return false
}

func (e *http2Relayed) onTrailers(fields []hpack.HeaderField) { e.trailer = headerOf(fields) }

func headerOf(fields []hpack.HeaderField) http.Header {
	header := make(http.Header, len(fields))
	for _, field := range fields {
		header.Add(field.Name, field.Value)
	}
	return header
}

// Read ends only once the upload has, so that a response that comes early does not cut it short.
func (e *http2Relayed) Read(p []byte) (int, error) {
	e.conn.mu.Lock()
	defer e.conn.mu.Unlock()
	for e.unread.Len() == 0 {
		if e.stream.done != 0 {
			maps.Copy(e.response.Trailer, e.trailer)
			return 0, cmp.Or(e.stream.err, io.EOF)
		}
		e.changed.Wait()
	}
	n, _ := e.unread.Read(p)
	if e.stream.done == 0 {
		e.conn.acknowledge(&e.stream, uint32(n))
	}
	return n, nil
}

func (e *http2Relayed) Close() error {
	if !e.closed {
		e.closed = true
		e.detach()
		e.abandon()
		e.conn.pool.release(e.conn)
	}
	return nil
}
