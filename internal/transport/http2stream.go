package transport

import (
	"errors"
	"net/http"
	"strings"
	"time"

	"golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"

	"stampede/internal/clock"
)

// streamHandler is given what arrives on a stream. Its methods are called with the connection locked.
type streamHandler interface {
	onHead(status int, fields []hpack.HeaderField) // also for a 1xx
	// onData reports whether it has consumed part. If not, the handler calls acknowledge once it has.
	onData(part []byte) (consumed bool)
	onTrailers(fields []hpack.HeaderField)
	// signal says that the stream has ended, or may be able to send more.
	signal()
}

// http2Stream is one request and its response. It is guarded by its connection's lock.
type http2Stream struct {
	handler     streamHandler
	id          uint32
	headRequest bool

	sendWindow int64
	uploading  bool
	// endsWithResponse abandons the upload once the response is complete, whatever its status.
	endsWithResponse bool

	status         int
	contentLength  int64  // as declared, or -1
	bodyLength     int64  // as received
	unacknowledged uint32 // bytes consumed since the last window update
	responded      bool   // the response was complete before the upload was

	done time.Duration // when it ended, or zero
	err  error
}

// awaitsConfirmation reports whether all that is left is for the server to acknowledge confirmUpload's ping.
func (s *http2Stream) awaitsConfirmation() bool { return s.responded && !s.uploading }

// http2Head is what the HEADERS of a request say.
type http2Head struct {
	method, scheme, authority, path string
	fields                          []hpack.HeaderField // with names in lower case
}

// Each of these errors proves that the server did not process a request (RFC 9113, 8.7).
var (
	errPastGoAway    = errors.New("the server was closing the connection")
	errStreamRefused = streamResetError(http2.ErrCodeRefusedStream)
)

func isUnprocessed(err error) bool {
	return errors.Is(err, errPastGoAway) || errors.Is(err, errStreamRefused)
}

// open starts a request on s, whose handler must be set. The caller must hold c.mu.
func (c *http2Conn) open(s *http2Stream, head *http2Head, hasBody bool) {
	*s = http2Stream{
		handler:     s.handler,
		id:          c.nextID,
		headRequest: head.method == http.MethodHead,
		sendWindow:  c.streamWindow,
		uploading:   hasBody,
	}
	c.streams[s.id] = s
	c.nextID += 2
	if c.nextID > lastStreamID {
		c.drain()
	}
	c.block.Reset()
	_ = c.encoder.WriteField(hpack.HeaderField{Name: ":method", Value: head.method})
	_ = c.encoder.WriteField(hpack.HeaderField{Name: ":scheme", Value: head.scheme})
	_ = c.encoder.WriteField(hpack.HeaderField{Name: ":authority", Value: head.authority})
	_ = c.encoder.WriteField(hpack.HeaderField{Name: ":path", Value: head.path})
	for _, field := range head.fields {
		if allowedInHTTP2(field) {
			_ = c.encoder.WriteField(field)
		}
	}
	first := c.block.Next(c.frameSize)
	_ = c.framer.WriteHeaders(http2.HeadersFrameParam{
		StreamID:      s.id,
		BlockFragment: first,
		EndStream:     !hasBody,
		EndHeaders:    c.block.Len() == 0,
	})
	for c.block.Len() > 0 {
		more := c.block.Next(c.frameSize)
		_ = c.framer.WriteContinuation(s.id, c.block.Len() == 0, more)
	}
	c.requestFlush()
}

// allowedInHTTP2 is false for a field that would make the request malformed (RFC 9113, 8.2.2).
func allowedInHTTP2(field hpack.HeaderField) bool {
	switch field.Name {
	case "connection", "keep-alive", "proxy-connection", "upgrade", "transfer-encoding":
		return false
	case "te":
		return strings.EqualFold(field.Value, "trailers")
	}
	return true
}

// upload queues as much of part as the windows allow, and returns the rest. last says that the body ends with part.
func (c *http2Conn) upload(s *http2Stream, part []byte, last bool) []byte {
	defer c.requestFlush()
	for s.uploading && (len(part) > 0 || last) {
		if c.unsent.Len() >= maxUnsent {
			c.uploadsPaused = true
			break
		}
		n := max(0, min(int64(len(part)), int64(c.frameSize), s.sendWindow, c.sendWindow))
		if n == 0 && len(part) > 0 {
			break
		}
		s.uploading = !last || n < int64(len(part))
		_ = c.framer.WriteData(s.id, !s.uploading, part[:n])
		part = part[n:]
		s.sendWindow -= n
		c.sendWindow -= n
		if !s.uploading && s.responded {
			c.confirmUpload(s)
		}
	}
	return part
}

// end finishes a stream with err, which is nil for a complete response, and wakes its handler.
func (c *http2Conn) end(s *http2Stream, err error) {
	delete(c.streams, s.id)
	s.err = err
	s.done = clock.Now()
	s.uploading = false
	if err != nil && s.responded {
		s.err = errUploadCut
		if isTimeout(err) {
			s.err = errUploadTimeout
		}
	}
	s.handler.signal()
	if c.draining {
		c.drain()
	}
}

// cancel resets a stream that the server may think is still open, and ends it.
func (c *http2Conn) cancel(s *http2Stream, err error) {
	_ = c.framer.WriteRSTStream(s.id, http2.ErrCodeCancel)
	c.requestFlush()
	c.end(s, err)
}
