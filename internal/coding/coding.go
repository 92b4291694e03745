// Package coding decodes the content codings of a response (RFC 9110, 8.4): gzip, deflate, br and zstd.
package coding

import (
	"errors"
	"io"
	"strings"
	"sync"
)

// maxCodings bounds the number of decoders that one response can ask for.
const maxCodings = 3

// ErrUnknown says that a Content-Encoding names an unknown coding, or too many codings.
var ErrUnknown = errors.New("the Content-Encoding is not gzip, deflate, br or zstd")

// Codings holds a pool of decoders for each coding of a body, in the order that the server applied them.
// It is empty for a body that is not encoded.
type Codings []*sync.Pool

// Parse reads the value of a Content-Encoding header.
func Parse(header []byte) (Codings, error) {
	var codings Codings
	for name := range strings.SplitSeq(strings.ToLower(string(header)), ",") {
		name = strings.TrimSpace(name)
		if name == "" || name == "identity" {
			continue
		}
		pool, known := decoderPools[name]
		if !known || len(codings) == maxCodings {
			return nil, ErrUnknown
		}
		codings = append(codings, pool)
	}
	return codings, nil
}

// Decode decodes a body, and writes each part to plain as soon as it is decoded. It sets no limit on the size:
// plain must return an error to stop a body that grows too large. If encoded ends too soon, the error is io.ErrUnexpectedEOF.
func (c Codings) Decode(plain io.Writer, encoded io.Reader) error {
	if len(c) == 0 {
		return copyPromptly(plain, encoded)
	}
	inner, outermost := c[:len(c)-1], c[len(c)-1]
	d := outermost.Get().(decoder)
	defer outermost.Put(d)
	err := d.Reset(encoded)
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	if err != nil {
		return err
	}
	return inner.Decode(plain, d)
}

const bufferSize = 8 << 10

var buffers = sync.Pool{New: func() any { return new([bufferSize]byte) }}

// copyPromptly is io.Copy with a write for each read. It hides any WriteTo method of from, which may hold data back.
func copyPromptly(to io.Writer, from io.Reader) error {
	buffer := buffers.Get().(*[bufferSize]byte)
	defer buffers.Put(buffer)
	_, err := io.CopyBuffer(to, struct{ io.Reader }{from}, buffer[:])
	return err
}
