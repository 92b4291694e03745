package coding

import (
	"bufio"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
)

// decoder decodes one coding. Decoders are pooled, because making one costs more than decoding most bodies.
type decoder interface {
	io.Reader
	Reset(encoded io.Reader) error
}

var (
	gzipPool = &sync.Pool{New: func() any { return new(gzipDecoder) }}

	decoderPools = map[string]*sync.Pool{
		"gzip":    gzipPool,
		"x-gzip":  gzipPool,
		"deflate": {New: func() any { return new(deflateDecoder) }},
		"br":      {New: func() any { return new(brotli.Reader) }},
		"zstd":    {New: newZstdDecoder},
	}
)

// maxZstdWindow is the largest window that HTTP lets a server use (RFC 9659).
const maxZstdWindow = 8 << 20

func newZstdDecoder() any {
	// With a concurrency of one, the decoder starts no goroutine. NewReader fails only for an invalid option.
	d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
	return d
}

// gzipDecoder reads the members of a gzip stream one at a time. By itself, gzip.Reader would hold back the end
// of each member until the next had begun, and an event in a streamed response would be timed late.
type gzipDecoder struct {
	in          bufio.Reader
	member      gzip.Reader
	memberEnded bool
}

func (d *gzipDecoder) Reset(encoded io.Reader) error {
	d.in.Reset(encoded)
	return d.nextMember()
}

func (d *gzipDecoder) nextMember() error {
	err := d.member.Reset(&d.in)
	d.member.Multistream(false)
	d.memberEnded = err != nil
	return err
}

func (d *gzipDecoder) Read(p []byte) (int, error) {
	for {
		if d.memberEnded {
			if err := d.nextMember(); err != nil {
				return 0, err
			}
		}
		n, err := d.member.Read(p)
		if !errors.Is(err, io.EOF) {
			return n, err
		}
		d.memberEnded = true
		if n > 0 {
			return n, nil
		}
	}
}

// deflateDecoder reads zlib, which is what "deflate" means in HTTP, and also the
// raw deflate that some servers send in its place (RFC 9110, 8.4.1.2).
type deflateDecoder struct{ io.Reader }

func (d *deflateDecoder) Reset(encoded io.Reader) error {
	in := bufio.NewReader(encoded)
	start, err := in.Peek(2)
	if err != nil {
		return err
	}
	if isZlibHeader(start[0], start[1]) {
		d.Reader, err = zlib.NewReader(in)
		return err
	}
	d.Reader = flate.NewReader(in)
	return nil
}

// isZlibHeader reports whether two bytes name compression method 8, and together are a multiple of 31 (RFC 1950, 2.2).
func isZlibHeader(first, second byte) bool {
	return first&0x0f == 8 && (int(first)<<8|int(second))%31 == 0
}
