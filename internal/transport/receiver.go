package transport

import (
	"bytes"
	"cmp"
	"errors"
	"net/http"
	"os"
	"time"

	"stampede/internal/clock"
	"stampede/internal/coding"
	"stampede/internal/message"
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
	grpcStatus
	fieldCount
)

var fieldNames = [fieldCount]string{
	"content-length", "content-type", "content-encoding", "transfer-encoding", "connection", "location", "grpc-status",
}

type field struct {
	present bool
	value   []byte // repeats are joined by commas
}

// bodyFormat is what a 2xx's body is, as far as its outcome depends on that.
type bodyFormat int8

const (
	opaqueBody bodyFormat = iota
	eventStream
	grpcBody
	grpcWebBody
)

// receiver takes in one answer of either protocol, and keeps what matters of it.
type receiver struct {
	keepHeader, keepBody bool
	headRequest          bool
	heard                bool
	headed               bool // the final head is whole
	discarded            bool // its body is not wanted
	status               int
	fields               [fieldCount]field
	header, body         []byte

	bodyBytes int64
	firstByte time.Duration
	unframed  bool // only the connection's end marks the body's
	format    bodyFormat
	events    eventScanner
	codings   coding.Codings // of an event stream
	// unreadable marks an event stream in a coding that is not known. Only its framing is judged.
	unreadable bool
	inflater   *inflater // from the first byte of a compressed stream
	grpcWeb    grpcWebScanner
}

func (r *receiver) begin(m *message.Request) {
	r.keepHeader, r.keepBody, r.headRequest = m.KeepHeader, m.KeepBody, m.Method == http.MethodHead
	r.heard, r.bodyBytes, r.firstByte, r.unframed, r.format = false, 0, 0, false, opaqueBody
	r.headed, r.discarded = false, false
	r.events.report = m.Gaps
	r.body = message.Emptied(r.body)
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

// addTrailer keeps the one field after the body that matters.
func (r *receiver) addTrailer(name, value []byte) {
	if bytes.EqualFold(name, []byte(fieldNames[grpcStatus])) {
		r.addField(name, value)
	}
}

func (r *receiver) addTrailerLine(line []byte) {
	name, value, _ := bytes.Cut(line, []byte(":"))
	r.addTrailer(name, bytes.TrimSpace(value))
}

func bodiless(status int, headRequest bool) bool {
	return headRequest || status < http.StatusOK || status == http.StatusNoContent || status == http.StatusNotModified
}

func (r *receiver) beginBody() {
	r.headed = true
	switch kind := r.fields[contentType].value; {
	case r.status/100 != 2 || bodiless(r.status, r.headRequest):
	case isName(kind, "text/event-stream"):
		codings, err := coding.Parse(r.fields[contentEncoding].value)
		r.format, r.codings, r.unreadable = eventStream, codings, err != nil
		r.events.reset()
	case !isName(kind, "application/grpc"), isName(kind, "application/grpc-web-text"):
	case isName(kind, "application/grpc-web") && r.fields[contentEncoding].present:
	case isName(kind, "application/grpc-web"):
		r.format = grpcWebBody
		r.grpcWeb.reset()
	default:
		r.format = grpcBody
	}
}

// limitBody returns the limits of the body that has just begun. It is false if Expiry goes on applying.
func (r *receiver) limitBody(limits *message.Limits) (message.BodyLimits, bool) {
	if limits.Discard != nil && limits.Discard.Has(outcome.Outcome(r.status)) {
		r.discarded = true
		return message.BodyLimits{Silence: limits.DiscardWait, Final: min(clock.Now()+limits.DiscardWait, limits.Expiry)}, true
	}
	if r.format == eventStream {
		return limits.Stream, limits.Stream.Final > limits.Expiry
	}
	return limits.Body, limits.Body.Final > limits.Expiry
}

func (r *receiver) take(part []byte) {
	if r.firstByte == 0 {
		r.firstByte = clock.Now()
	}
	r.bodyBytes += int64(len(part))
	if r.keepBody {
		r.body = append(r.body, part[:min(len(part), message.MaxKept-len(r.body))]...)
	}
	switch r.format {
	case eventStream:
		r.scanEvents(part)
	case grpcWebBody:
		r.grpcWeb.scan(part)
	default:
	}
}

func (r *receiver) scanEvents(part []byte) {
	switch {
	case r.unreadable:
	case len(r.codings) == 0:
		r.events.scan(part, clock.Now())
	default:
		if r.inflater == nil {
			r.inflater = newInflater(r.codings, &r.events)
		}
		r.inflater.push(part)
	}
}

func (r *receiver) finishEvents(err error) error {
	if r.unreadable && r.bodyBytes > 0 {
		return err
	}
	if r.inflater != nil {
		err = cmp.Or(err, r.inflater.finish())
		r.inflater = nil
	}
	return r.events.finish(err, r.unframed)
}

// finish fills in reply, given the error that ended the answer, if any. It
// returns that error, or one that the answer itself amounts to.
func (r *receiver) finish(reply *message.Response, err error) error {
	reply.Heard, reply.BodyBytes, reply.FirstByte = r.heard, r.bodyBytes, r.firstByte
	switch r.format {
	case eventStream:
		err = r.finishEvents(err)
	case grpcWebBody:
		for line := range bytes.Lines(r.grpcWeb.trailers) {
			r.addTrailerLine(line)
		}
	default:
	}
	if err == nil && r.status/100 == 2 {
		err = r.grpcFailure()
	}
	if r.discarded && errors.Is(err, os.ErrDeadlineExceeded) {
		err = nil
	}
	switch {
	case err == nil:
		reply.Outcome, reply.Header, reply.Body = outcome.Outcome(r.status), r.header, r.body
		reply.Location, reply.Encoding = r.fields[location].value, r.fields[contentEncoding].value
	case r.headed:
		reply.Status, reply.Header = outcome.Outcome(r.status), r.header
		reply.Stream, reply.Reset = r.format == eventStream, isAny(err, resetErrors)
	}
	return err
}
