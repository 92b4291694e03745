package transport

import (
	"bytes"
	"errors"
	"io"
	"math"
	"sync"
)

type largeBuffer [128 << 10]byte

// largeBuffers are shared for reading large bodies, so that each connection's own buffer can stay small.
var largeBuffers = sync.Pool{New: func() any { return new(largeBuffer) }}

func (r *responseReader) readBody() error {
	switch encoding := r.fields[transferEncoding]; {
	case hasNoBody(r.status, r.headRequest):
		return nil
	case encoding.present && r.http11:
		if !bytes.EqualFold(trimSpace(encoding.value), []byte("chunked")) {
			return malformedError("the response has a Transfer-Encoding other than chunked")
		}
		return r.readChunks()
	case r.fields[contentLength].present:
		length, ok := parseLength(r.fields[contentLength].value)
		if !ok {
			return malformedError("the response has an invalid Content-Length, or several that differ")
		}
		whole := length <= int64(r.in.Buffered())
		err := r.consume(length)
		if whole {
			r.done = r.firstByte
		}
		return unexpectedEOF(err)
	}
	// With no length and no chunks, the body ends when the server closes the connection.
	r.closes = true
	r.unframed = true
	if err := r.consume(math.MaxInt64); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

func (r *responseReader) readChunks() error {
	for {
		r.headLeft = maxHeadSize
		line, err := r.headLine()
		if err != nil {
			return err
		}
		digits, _, _ := bytes.Cut(line, []byte(";"))
		size, ok := parseUint(trimSpace(digits), 16)
		if !ok {
			return malformedError("a chunk of the response has no valid size")
		}
		if size == 0 {
			return r.readTrailers()
		}
		if err := r.consume(size); err != nil {
			return unexpectedEOF(err)
		}
		line, err = r.headLine()
		if err != nil {
			return err
		}
		if len(line) > 0 {
			return malformedError("a chunk of the response is longer than its size")
		}
	}
}

func (r *responseReader) readTrailers() error {
	for {
		line, err := r.headLine()
		if err != nil || len(line) == 0 {
			return err
		}
		r.addTrailerLine(line)
	}
}

// consume reads n bytes of the body.
func (r *responseReader) consume(n int64) error {
	for n > 0 {
		if r.in.Buffered() == 0 && r.firstByte != 0 && n >= readBufferSize {
			return r.consumeLarge(n)
		}
		if _, err := r.in.Peek(1); err != nil {
			return err
		}
		part, _ := r.in.Peek(int(min(n, int64(r.in.Buffered()))))
		r.addBody(part)
		_, _ = r.in.Discard(len(part)) // all of it is buffered
		n -= int64(len(part))
	}
	return nil
}

func (r *responseReader) consumeLarge(n int64) error {
	buffer := largeBuffers.Get().(*largeBuffer)
	defer largeBuffers.Put(buffer)
	for n > 0 {
		got, err := r.in.Read(buffer[:min(n, int64(len(buffer)))])
		r.addBody(buffer[:got])
		n -= int64(got)
		if err != nil && n > 0 {
			return err
		}
	}
	return nil
}
