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

// bodyFormat says how the body of a 2xx response is checked for a failure.
type bodyFormat int8

const (
	opaqueBody bodyFormat = iota // not checked
	eventStream
	grpcBody
	grpcWebBody
)

// responseCollector is given the parts of one response of either protocol, as they
// arrive, and keeps what decides the attempt's outcome. It is reused for each attempt.
type responseCollector struct {
	keepHeader   bool
	keepBody     bool
	headRequest  bool
	heard        bool // the response has begun
	headComplete bool // the final status and header have been read
	discarded    bool // the body is not wanted, so a timeout while reading it is not a failure
	status       int
	fields       [fieldCount]field
	header       []byte
	body         []byte

	bodyBytes int64
	firstByte time.Duration
	unframed  bool // the body ends only when the connection does
	format    bodyFormat
	events    eventScanner
	codings   coding.Codings // of an event stream
	// unknownCoding marks an event stream that cannot be decoded. Only its HTTP framing is checked.
	unknownCoding bool
	inflater      *inflater // set from the first byte of a compressed event stream
	grpcWeb       grpcWebScanner
}

func (r *responseCollector) begin(request *message.Request) {
	r.keepHeader = request.KeepHeader
	r.keepBody = request.KeepBody
	r.headRequest = request.Method == http.MethodHead
	r.heard = false
	r.headComplete = false
	r.discarded = false
	r.body = message.Emptied(r.body)
	r.bodyBytes = 0
	r.firstByte = 0
	r.unframed = false
	r.format = opaqueBody
	r.events.report = request.Gaps
}

func (r *responseCollector) beginHead() {
	r.header = r.header[:0]
	for i := range r.fields {
		r.fields[i] = field{value: r.fields[i].value[:0]}
	}
}

// addField records a header field. It returns its entry in r.fields, or nil if it has none.
func (r *responseCollector) addField(name, value []byte) *field {
	if r.keepHeader || r.status >= http.StatusMultipleChoices { // a failure's header may say when to retry
		header := r.header
		header = append(header, name...)
		header = append(header, ": "...)
		header = append(header, value...)
		header = append(header, '\n')
		r.header = header
	}
	for i, known := range &fieldNames {
		if len(name) != len(known) || !hasPrefixFold(name, known) {
			continue
		}
		f := &r.fields[i]
		if f.present {
			f.value = append(f.value, ',')
		}
		f.present = true
		f.value = append(f.value, value...)
		return f
	}
	return nil
}

// continueField adds a folded line to the field above it.
func (r *responseCollector) continueField(f *field, more []byte) {
	if last := len(r.header) - 1; last >= 0 {
		r.header[last] = ' '
		r.header = append(append(r.header, more...), '\n')
	}
	if f != nil {
		f.value = append(append(f.value, ' '), more...)
	}
}

// addTrailer records a trailer if it is grpc-status, the only one that affects the outcome.
func (r *responseCollector) addTrailer(name, value []byte) {
	if bytes.EqualFold(name, []byte(fieldNames[grpcStatus])) {
		r.addField(name, value)
	}
}

func (r *responseCollector) addTrailerLine(line []byte) {
	name, value, _ := bytes.Cut(line, []byte(":"))
	r.addTrailer(name, bytes.TrimSpace(value))
}

// beginBody chooses the body's format, once the header is complete.
func (r *responseCollector) beginBody() {
	r.headComplete = true
	if !is2xx(r.status) || hasNoBody(r.status, r.headRequest) {
		return
	}
	switch mediaType := r.fields[contentType].value; {
	case hasPrefixFold(mediaType, "text/event-stream"):
		codings, err := coding.Parse(r.fields[contentEncoding].value)
		r.format = eventStream
		r.codings = codings
		r.unknownCoding = err != nil
		r.events.reset()
	case !hasPrefixFold(mediaType, "application/grpc"):
	case !hasPrefixFold(mediaType, "application/grpc-web"):
		r.format = grpcBody
	case hasPrefixFold(mediaType, "application/grpc-web-text"), r.fields[contentEncoding].present:
		// The trailers are inside base64 or compressed data, which is not decoded.
	default:
		r.format = grpcWebBody
		r.grpcWeb.reset()
	}
}

// limitBody returns the time limits of the body that has just begun, and whether they apply in place of limits.Expiry.
func (r *responseCollector) limitBody(limits *message.Limits) (body message.BodyLimits, apply bool) {
	body, r.discarded = limits.ForBody(outcome.Outcome(r.status), r.format == eventStream, clock.Now)
	return body, r.discarded || body.Final > limits.Expiry
}

// addBody records the next part of the body.
func (r *responseCollector) addBody(part []byte) {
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

func (r *responseCollector) scanEvents(part []byte) {
	switch {
	case r.unknownCoding:
	case len(r.codings) == 0:
		r.events.scan(part, clock.Now())
	default:
		if r.inflater == nil {
			r.inflater = newInflater(r.codings, &r.events)
		}
		r.inflater.push(part)
	}
}

func (r *responseCollector) finishEvents(err error) error {
	if r.unknownCoding && r.bodyBytes > 0 {
		return err
	}
	if r.inflater != nil {
		err = cmp.Or(err, r.inflater.finish())
		r.inflater = nil
	}
	return r.events.finish(err, r.unframed)
}

// finish fills in response, given the error that ended the response, if any. It
// returns that error, or a failure that the response itself reports.
func (r *responseCollector) finish(response *message.Response, err error) error {
	response.Heard = r.heard
	response.BodyBytes = r.bodyBytes
	response.FirstByte = r.firstByte
	switch r.format {
	case eventStream:
		err = r.finishEvents(err)
	case grpcWebBody:
		for line := range bytes.Lines(r.grpcWeb.trailers) {
			r.addTrailerLine(line)
		}
	default:
	}
	if err == nil && is2xx(r.status) {
		err = r.grpcFailure()
	}
	if r.discarded && errors.Is(err, os.ErrDeadlineExceeded) {
		err = nil
	}
	switch {
	case err == nil:
		response.Outcome = outcome.Outcome(r.status)
		response.Header = r.header
		response.Body = r.body
		response.Location = r.fields[location].value
		response.Encoding = r.fields[contentEncoding].value
	case r.headComplete:
		response.Status = outcome.Outcome(r.status)
		response.Header = r.header
		response.Stream = r.format == eventStream
		response.Reset = isAny(err, resetErrors)
	}
	return err
}
