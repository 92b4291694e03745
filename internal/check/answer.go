package check

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"strings"
	"sync"

	"stampede/internal/outcome"
	"stampede/internal/transport"
)

// Answer is a reply, as checks see it. Reusing one saves allocating.
type Answer struct {
	Status       outcome.Outcome
	Header, Body []byte
	// StatusOnly says that there is no header or body, and that checks of them are to hold.
	StatusOnly bool

	encoding []byte
	cut      bool
	validity int8 // as JSON: 0 until it is known
	plain    bytes.Buffer
}

// Set makes a the answer that reply holds.
func (a *Answer) Set(reply *transport.Reply) {
	a.Status, a.Header, a.Body, a.encoding = reply.Outcome, reply.Header, reply.Body, reply.Encoding
	a.cut, a.validity = reply.BodyBytes > transport.MaxKept, 0
}

// Text returns the body, decompressed if it can be.
func (a *Answer) Text() []byte {
	a.decode()
	return a.Body
}

var unzippers = sync.Pool{New: func() any { return new(gzip.Reader) }}

// decode leaves the plain body in Body, or says why it cannot be checked.
func (a *Answer) decode() (problem string) {
	encoding := strings.ToLower(string(a.encoding))
	switch {
	case a.cut:
	case encoding == "" || encoding == "identity" || len(a.Body) == 0:
		return ""
	case encoding != "gzip":
		return "the body's Content-Encoding is not gzip"
	default:
		unzipper := unzippers.Get().(*gzip.Reader)
		defer unzippers.Put(unzipper)
		if a.plain.Reset(); a.plain.Cap() > 256<<10 {
			a.plain = bytes.Buffer{}
		}
		err := unzipper.Reset(bytes.NewReader(a.Body))
		if err == nil {
			_, err = a.plain.ReadFrom(io.LimitReader(unzipper, transport.MaxKept+1))
		}
		if err != nil {
			return "the body is not valid gzip"
		}
		a.Body, a.encoding, a.cut = a.plain.Bytes(), nil, a.plain.Len() > transport.MaxKept
	}
	if a.cut {
		return "the body is larger than the 16 MiB that checks read"
	}
	return ""
}

// isJSON comes before any lookup, since gjson would find fields in a broken document.
func (a *Answer) isJSON() bool {
	if a.validity == 0 {
		if a.validity = -1; json.Valid(a.Body) {
			a.validity = 1
		}
	}
	return a.validity > 0
}
