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

// maxHead bounds the heads of one answer, and its trailers, as net/http does.
const maxHead = 10 << 20

// answerReader reads HTTP/1.x answers (RFC 9112) without allocating. It keeps
// only what decides an attempt's outcome.
type answerReader struct {
	in       *bufio.Reader
	headLeft int
	longLine []byte

	receiver
	http11 bool
	closes bool
	done   time.Duration // set if the whole body came with its first byte
}

func (a *answerReader) begin(m *message.Request) {
	a.receiver.begin(m)
	a.done = 0
}

// readHead consumes an answer's head, and any interim answers before it.
func (a *answerReader) readHead(in *bufio.Reader) error {
	a.in, a.headLeft = in, maxHead
	for {
		if err := a.readStatusLine(); err != nil {
			return err
		}
		if err := a.readFields(); err != nil {
			return err
		}
		if a.status >= http.StatusOK || a.status == http.StatusSwitchingProtocols {
			break
		}
	}
	options := a.fields[connection].value
	a.closes = hasToken(options, "close") || !a.http11 && !hasToken(options, "keep-alive") ||
		a.status == http.StatusSwitchingProtocols
	a.beginBody()
	return nil
}

func (a *answerReader) readStatusLine() error {
	const notHTTP = malformedError("the answer does not start with an HTTP status line")
	// Another protocol may never send a newline, so look before waiting for one.
	first, err := a.in.Peek(1)
	if err != nil {
		return err
	}
	if first[0] != 'H' {
		return notHTTP
	}
	a.heard = true
	line, err := a.headLine()
	if err != nil {
		return err
	}
	if len(line) < len("HTTP/1.1 200") || string(line[:5]) != "HTTP/" || !isDigit(line[5]) || line[6] != '.' || !isDigit(line[7]) || line[8] != ' ' {
		return notHTTP
	}
	a.http11 = string(line[5:8]) >= "1.1"
	code, _, _ := bytes.Cut(bytes.TrimLeft(line[9:], " "), []byte(" "))
	status, ok := parseUint(code, 10)
	if !ok || len(code) != 3 || status < http.StatusContinue {
		return notHTTP
	}
	a.status = int(status)
	return nil
}

func (a *answerReader) readFields() error {
	a.beginHead()
	var last *field
	for {
		line, err := a.headLine()
		if err != nil || len(line) == 0 {
			return err
		}
		if isSpace(line[0]) { // a folded line continues the one above
			a.continueField(last, trimSpace(line))
			continue
		}
		name, value, ok := bytes.Cut(line, []byte(":"))
		if !ok {
			return malformedError("a header line of the answer has no colon")
		}
		last = a.addField(name, trimSpace(value))
	}
}

// headLine returns the next line without its LF or CRLF, valid until the next read.
func (a *answerReader) headLine() ([]byte, error) {
	line, err := a.in.ReadSlice('\n')
	if err != nil {
		if line, err = a.finishLongLine(line, err); err != nil {
			return nil, err
		}
	}
	if a.headLeft -= len(line); a.headLeft < 0 {
		return nil, errHeadTooLarge
	}
	line = line[:len(line)-1]
	if last := len(line) - 1; last >= 0 && line[last] == '\r' {
		line = line[:last]
	}
	return line, nil
}

const errHeadTooLarge = malformedError("the answer's headers are larger than 10 MiB")

func (a *answerReader) finishLongLine(part []byte, err error) ([]byte, error) {
	a.longLine = append(a.longLine[:0], part...)
	for errors.Is(err, bufio.ErrBufferFull) {
		if len(a.longLine) > a.headLeft {
			return nil, errHeadTooLarge
		}
		part, err = a.in.ReadSlice('\n')
		a.longLine = append(a.longLine, part...)
	}
	return a.longLine, unexpected(err)
}

func unexpected(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

func hasToken(list []byte, token string) bool {
	for item := range bytes.SplitSeq(list, []byte(",")) {
		if item = trimSpace(item); len(item) == len(token) && bytes.EqualFold(item, []byte(token)) {
			return true
		}
	}
	return false
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isSpace(c byte) bool { return c == ' ' || c == '\t' }

func trimSpace(b []byte) []byte {
	for len(b) > 0 && isSpace(b[0]) {
		b = b[1:]
	}
	for len(b) > 0 && isSpace(b[len(b)-1]) {
		b = b[:len(b)-1]
	}
	return b
}
