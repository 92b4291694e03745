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

// http2Relayed is one relayed HTTP/2 request. It also serves as the body of the response.
// It is guarded by its connection's lock.
type http2Relayed struct {
	conn    *http2Conn
	stream  http2Stream
	changed sync.Cond
	request *http.Request

	heads    []*http.Response // that have come, and not been passed on
	response *http.Response
	trailer  http.Header
	unread   bytes.Buffer

	receivedBefore uint64 // conn.framesReceived when the request was sent
	detach         func() bool
	closed         bool
}

// roundTripHTTP2 sends a request again only if a GOAWAY crossed it on the
// wire. Healthy servers send one every so many requests, and ignore those after it.
func (r *Relay) roundTripHTTP2(request *http.Request) (*http.Response, error) {
	pool := r.network.http2Pool(message.OriginOf(request.URL))
	w := newWaiter(request.Context().Done())
	defer w.timer.Stop()
	head := headOf(request)
	body := &replayableBody{source: request.Body}
	for first := true; ; first = false {
		conn, err := pool.lockStream(&w, clock.Now()+forever, new(message.Response))
		if err != nil {
			return nil, r.network.asFailure(err, false)
		}
		if !first {
			r.resent.Add(1)
		}
		relayed := startRelayed(conn, request, head, &replay{body: body})
		conn.mu.Unlock()
		response, err := relayed.awaitResponse(r.timeout)
		if err == nil {
			return response, nil
		}
		_ = relayed.Close()
		if errors.Is(err, errPastGoAway) && body.canReplay() {
			continue
		}
		return nil, r.network.asFailure(err, !isUnprocessed(err))
	}
}

func headOf(request *http.Request) *http2Head {
	head := &http2Head{
		method:    request.Method,
		scheme:    request.URL.Scheme,
		authority: cmp.Or(request.Host, request.URL.Host),
		path:      request.URL.RequestURI(),
	}
	for name, values := range request.Header {
		name = strings.ToLower(name)
		for _, value := range values {
			suppressed := name == "user-agent" && value == "" // which is how net/http asks for none
			if name != "content-length" && !suppressed {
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

// startRelayed opens a stream, and starts its upload. The caller must hold conn.mu.
func startRelayed(conn *http2Conn, request *http.Request, head *http2Head, body io.Reader) *http2Relayed {
	r := &http2Relayed{conn: conn, request: request, receivedBefore: conn.framesReceived}
	r.changed.L = &conn.mu
	r.stream.handler = r
	conn.open(&r.stream, head, request.Body != nil)
	// A gRPC client may keep its side open until it has seen the response end.
	r.stream.endsWithResponse = strings.HasPrefix(request.Header.Get("Content-Type"), "application/grpc")
	r.detach = context.AfterFunc(request.Context(), r.abandon)
	if request.Body != nil {
		go r.upload(body)
	}
	return r
}

func (r *http2Relayed) upload(body io.Reader) {
	buffer := make([]byte, initialFrameSize)
	for {
		n, err := body.Read(buffer)
		if err != nil && err != io.EOF {
			r.abandon()
			return
		}
		if more := r.send(buffer[:n], err == io.EOF); !more {
			return
		}
	}
}

// send waits until part is queued, and reports whether the stream takes more.
func (r *http2Relayed) send(part []byte, last bool) (more bool) {
	r.conn.mu.Lock()
	defer r.conn.mu.Unlock()
	for {
		part = r.conn.upload(&r.stream, part, last)
		queued := len(part) == 0 && !last // the last part is queued only once the upload has ended
		if queued || !r.stream.uploading {
			return r.stream.uploading
		}
		r.awaitWindow()
	}
}

func (r *http2Relayed) awaitWindow() {
	if r.stream.responded {
		stalled := time.AfterFunc(relayStallLimit, r.abandon)
		defer stalled.Stop()
	}
	r.changed.Wait()
}

// abandon ends the stream because its client has left.
func (r *http2Relayed) abandon() {
	r.conn.mu.Lock()
	defer r.conn.mu.Unlock()
	if r.stream.done == 0 {
		r.conn.cancel(&r.stream, context.Canceled)
		r.conn.probeIfSilent(r.receivedBefore, 0)
	}
}

// awaitResponse returns the final response. It probes a silent connection when a Sender with this timeout would.
func (r *http2Relayed) awaitResponse(timeout time.Duration) (*http.Response, error) {
	halfway := time.AfterFunc(timeout/2, func() {
		r.conn.mu.Lock()
		defer r.conn.mu.Unlock()
		r.conn.probeIfSilent(r.receivedBefore, timeout/4)
	})
	defer halfway.Stop()
	for {
		head, err := r.nextHead()
		if err != nil || head.StatusCode >= http.StatusOK {
			return head, err
		}
		forwardInterim(r.request, head)
	}
}

func (r *http2Relayed) nextHead() (*http.Response, error) {
	r.conn.mu.Lock()
	defer r.conn.mu.Unlock()
	for len(r.heads) == 0 {
		if r.stream.done != 0 {
			return nil, r.stream.err
		}
		r.changed.Wait()
	}
	r.response = r.heads[0]
	r.heads = r.heads[1:]
	s := &r.stream
	endedWell := s.done != 0 && s.err == nil
	switch {
	case s.uploading:
		flushImmediately(r.response)
	case endedWell && s.contentLength < 0 && s.bodyLength == 0:
		// A gRPC client expects a trailers-only response to be one frame. A known length
		// keeps ReverseProxy from flushing the header before it ends the stream.
		r.response.ContentLength = 0
	}
	return r.response, nil
}

func (r *http2Relayed) signal() { r.changed.Broadcast() }

func (r *http2Relayed) onHead(status int, fields []hpack.HeaderField) {
	if status < http.StatusOK && len(r.heads) >= maxInterim {
		return
	}
	header := headerOf(fields)
	r.heads = append(r.heads, &http.Response{
		StatusCode:    status,
		Proto:         "HTTP/2.0",
		ProtoMajor:    2,
		Header:        header,
		Trailer:       announcedTrailers(header),
		ContentLength: r.stream.contentLength,
		Body:          r,
		Request:       r.request,
	})
	r.signal()
}

// announcedTrailers returns the names in the Trailer header with no values, as net/http does.
func announcedTrailers(header http.Header) http.Header {
	trailer := http.Header{}
	for _, names := range header["Trailer"] {
		for name := range strings.SplitSeq(names, ",") {
			trailer[http.CanonicalHeaderKey(strings.TrimSpace(name))] = nil
		}
	}
	return trailer
}

func (r *http2Relayed) onData(part []byte) (consumed bool) {
	if r.unread.Len()+len(part) > relayWindow {
		r.conn.cancel(&r.stream, errBadHTTP2)
		return false
	}
	r.unread.Write(part)
	r.signal()
	return false
}

func (r *http2Relayed) onTrailers(fields []hpack.HeaderField) { r.trailer = headerOf(fields) }

func headerOf(fields []hpack.HeaderField) http.Header {
	header := make(http.Header, len(fields))
	for _, field := range fields {
		header.Add(field.Name, field.Value)
	}
	return header
}

// Read ends only once the upload has, so that a response that comes early does not cut it short.
func (r *http2Relayed) Read(p []byte) (int, error) {
	r.conn.mu.Lock()
	defer r.conn.mu.Unlock()
	for r.unread.Len() == 0 {
		if r.stream.done != 0 {
			maps.Copy(r.response.Trailer, r.trailer)
			return 0, cmp.Or(r.stream.err, io.EOF)
		}
		r.changed.Wait()
	}
	n, _ := r.unread.Read(p)
	if r.stream.done == 0 {
		r.conn.acknowledge(&r.stream, uint32(n))
	}
	return n, nil
}

func (r *http2Relayed) Close() error {
	if !r.closed {
		r.closed = true
		r.detach()
		r.abandon()
		r.conn.pool.release(r.conn)
	}
	return nil
}
