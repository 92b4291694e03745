package transport

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net/http"
	"time"

	"stampede/internal/message"
)

// maxHeadSize limits the status lines and headers of one response, and also its trailers, as net/http does.
const maxHeadSize = 10 << 20

// responseReader reads HTTP/1.x responses (RFC 9112) without allocating. It keeps
// only what decides an attempt's outcome.
type responseReader struct {
	in       *bufio.Reader
	headLeft int    // how many more bytes the head may have
	longLine []byte // holds a line that does not fit in the buffer of in

	responseCollector
	http11 bool
	closes bool          // the connection cannot be used after this response
	done   time.Duration // set if the whole body came with its first byte, which saves reading the clock again
}

func (r *responseReader) begin(request *message.Request) {
	r.responseCollector.begin(request)
	r.done = 0
}

// readHead reads a response's status line and header, and skips any 1xx responses before it.
func (r *responseReader) readHead(in *bufio.Reader) error {
	r.in = in
	r.headLeft = maxHeadSize
	for {
		if err := r.readStatusLine(); err != nil {
			return err
		}
		if err := r.readFields(); err != nil {
			return err
		}
		if isFinal(r.status) {
			break
		}
	}
	options := r.fields[connection].value
	keepAlive := !hasToken(options, "close") && (r.http11 || hasToken(options, "keep-alive"))
	r.closes = !keepAlive || r.status == http.StatusSwitchingProtocols
	r.beginBody()
	return nil
}

func (r *responseReader) readStatusLine() error {
	const notHTTP = malformedError("the response does not start with an HTTP status line")
	// Another protocol may never send a newline, so check the first byte before waiting for one.
	first, err := r.in.Peek(1)
	if err != nil {
		return err
	}
	if first[0] != 'H' {
		return notHTTP
	}
	r.heard = true
	line, err := r.headLine()
	if err != nil {
		return err
	}
	if len(line) < len("HTTP/1.1 200") || string(line[:5]) != "HTTP/" {
		return notHTTP
	}
	hasVersion := isDigit(line[5]) && line[6] == '.' && isDigit(line[7]) && line[8] == ' '
	if !hasVersion {
		return notHTTP
	}
	r.http11 = string(line[5:8]) >= "1.1"
	code, _, _ := bytes.Cut(bytes.TrimLeft(line[9:], " "), []byte(" "))
	status, ok := parseUint(code, 10)
	if !ok || len(code) != 3 || status < http.StatusContinue {
		return notHTTP
	}
	r.status = int(status)
	return nil
}

func (r *responseReader) readFields() error {
	r.beginHead()
	var last *field
	for {
		line, err := r.headLine()
		if err != nil || len(line) == 0 {
			return err
		}
		if isSpace(line[0]) { // a folded line continues the one above
			r.continueField(last, trimSpace(line))
			continue
		}
		name, value, ok := bytes.Cut(line, []byte(":"))
		if !ok {
			return malformedError("a header line of the response has no colon")
		}
		last = r.addField(name, trimSpace(value))
	}
}

// headLine returns the next line without its LF or CRLF, valid until the next read.
func (r *responseReader) headLine() ([]byte, error) {
	line, err := r.in.ReadSlice('\n')
	if err != nil {
		line, err = r.finishLongLine(line, err)
		if err != nil {
			return nil, err
		}
	}
	r.headLeft -= len(line)
	if r.headLeft < 0 {
		return nil, errHeadTooLarge
	}
	line = line[:len(line)-1]
	if last := len(line) - 1; last >= 0 && line[last] == '\r' {
		line = line[:last]
	}
	return line, nil
}

const errHeadTooLarge = malformedError("the response's headers are larger than 10 MiB")

// finishLongLine reads the rest of a line, given the part and the error that ReadSlice returned.
func (r *responseReader) finishLongLine(part []byte, err error) ([]byte, error) {
	r.longLine = append(r.longLine[:0], part...)
	for errors.Is(err, bufio.ErrBufferFull) {
		if len(r.longLine) > r.headLeft {
			return nil, errHeadTooLarge
		}
		part, err = r.in.ReadSlice('\n')
		r.longLine = append(r.longLine, part...)
	}
	return r.longLine, unexpectedEOF(err)
}

// unexpectedEOF turns io.EOF into io.ErrUnexpectedEOF.
func unexpectedEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}
