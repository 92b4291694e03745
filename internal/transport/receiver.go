package transport

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"time"

	"stampede/internal/clock"
	"stampede/internal/outcome"
)

// The header fields that an attempt's outcome depends on.
const (
	contentLength = iota
	contentType
	contentEncoding
	transferEncoding
	connection
	location
	fieldCount
)

var fieldNames = [fieldCount]string{
	"content-length", "content-type", "content-encoding", "transfer-encoding", "connection", "location",
}

type field struct {
	present bool
	value   []byte // repeats are joined by commas
}

// receiver takes in one answer of either protocol, and keeps what matters of it.
type receiver struct {
	keepHeader, keepBody bool
	headRequest          bool
	heard                bool
	status               int
	fields               [fieldCount]field
	header, body         []byte

	bodyBytes int64
	firstByte time.Duration
	unframed  bool // only the connection's end marks the body's
	stream    bool
	events    eventScanner
}

func (r *receiver) begin(m *Message) {
	r.keepHeader, r.keepBody, r.headRequest = m.KeepHeader, m.KeepBody, m.Method == http.MethodHead
	r.heard, r.bodyBytes, r.firstByte, r.unframed, r.stream = false, 0, 0, false, false
	r.events.report = m.Gaps
	// One huge answer should not leave every lane holding its buffer.
	if r.body = r.body[:0]; cap(r.body) > 256<<10 {
		r.body = nil
	}
}

func (r *receiver) beginHead() {
	r.header = r.header[:0]
	for i := range r.fields {
		r.fields[i] = field{value: r.fields[i].value[:0]}
	}
}

// addField returns the field that it added to, or nil for one of no interest.
func (r *receiver) addField(name, value []byte) *field {
	if r.keepHeader || r.status >= http.StatusMultipleChoices { // it may say when to retry
		r.header = append(append(append(append(r.header, name...), ": "...), value...), '\n')
	}
	for i, known := range &fieldNames {
		if len(name) != len(known) || !isName(name, known) {
			continue
		}
		f := &r.fields[i]
		if f.present {
			f.value = append(f.value, ',')
		}
		f.present, f.value = true, append(f.value, value...)
		return f
	}
	return nil
}

// isName reports whether text starts with lower, in any letter case.
func isName(text []byte, lower string) bool {
	if len(text) < len(lower) {
		return false
	}
	for i := range len(lower) {
		if c := text[i]; c != lower[i] && (c < 'A' || c > 'Z' || c+'a'-'A' != lower[i]) {
			return false
		}
	}
	return true
}

// continueField adds a folded line to the field above it.
func (r *receiver) continueField(f *field, more []byte) {
	if last := len(r.header) - 1; last >= 0 {
		r.header[last] = ' '
		r.header = append(append(r.header, more...), '\n')
	}
	if f != nil {
		f.value = append(append(f.value, ' '), more...)
	}
}

func (r *receiver) bodiless() bool {
	return r.headRequest || r.status < http.StatusOK || r.status == http.StatusNoContent || r.status == http.StatusNotModified
}

func (r *receiver) beginBody() {
	if r.stream = r.status/100 == 2 && isName(r.fields[contentType].value, "text/event-stream"); r.stream {
		r.events.reset()
	}
}

func (r *receiver) take(part []byte) {
	if r.firstByte == 0 {
		r.firstByte = clock.Now()
	}
	r.bodyBytes += int64(len(part))
	zipped := r.stream && r.zipped()
	if r.keepBody || zipped {
		r.body = append(r.body, part[:min(len(part), MaxKept-len(r.body))]...)
	}
	if r.stream && !zipped {
		r.events.scan(part, clock.Now())
	}
}

func (r *receiver) zipped() bool { return isName(r.fields[contentEncoding].value, "gzip") }

// scanZipped looks for errors in a compressed stream, once it is too late to time its events.
func (r *receiver) scanZipped() error {
	unzipper, err := gzip.NewReader(bytes.NewReader(r.body))
	if err != nil {
		return nil //nolint:nilerr // a body is judged only by checks
	}
	plain, _ := io.ReadAll(io.LimitReader(unzipper, MaxKept))
	var events eventScanner
	events.scan(plain, clock.Now())
	return events.finish(nil, false)
}

// finish fills in reply, given the error that ended the answer, if any. It
// returns that error, or one that the answer itself amounts to.
func (r *receiver) finish(reply *Reply, err error) error {
	reply.Heard, reply.BodyBytes, reply.FirstByte = r.heard, r.bodyBytes, r.firstByte
	if r.stream {
		if err = r.events.finish(err, r.unframed); err == nil && r.zipped() {
			err = r.scanZipped()
		}
	}
	if err == nil {
		reply.Outcome, reply.Header, reply.Body = outcome.Outcome(r.status), r.header, r.body
		reply.Location, reply.Encoding = r.fields[location].value, r.fields[contentEncoding].value
	}
	return err
}
