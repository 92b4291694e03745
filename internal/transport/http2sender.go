package transport

import (
	"bytes"
	"cmp"
	"errors"
	"net/http"
	"os"
	"strings"
	"time"

	"golang.org/x/net/http2/hpack"

	"stampede/internal/clock"
	"stampede/internal/message"
)

// maxRefusals is how many times a request is resent to a server that refuses its stream.
const maxRefusals = 3

// http2Sender is a Sender that makes each attempt on a stream of a shared connection.
type http2Sender struct {
	waiter
	network *Network
	pool    *http2Pool
	// The last request's header, as lines and as fields. It is kept because most lines repeat.
	lines  []string
	header []hpack.HeaderField

	// These belong to the current attempt, and are guarded by its connection's lock.
	stream        http2Stream
	collector     responseCollector
	limits        message.Limits
	expiry        time.Duration
	bodyLimits    message.BodyLimits
	hasBodyLimits bool // bodyLimits apply in place of limits
}

func newHTTP2Sender(n *Network) *http2Sender {
	s := &http2Sender{waiter: newWaiter(nil), network: n}
	s.stream.handler = s
	return s
}

func (s *http2Sender) Prepare(origin message.Origin, expiry time.Duration) error {
	return s.network.http2Pool(origin).prepare(expiry)
}

func (s *http2Sender) Close() { s.timer.Stop() }

func (s *http2Sender) Send(request *message.Request, now time.Duration, limits message.Limits, response *message.Response) {
	if s.pool == nil || s.pool.route.origin != request.Origin {
		s.pool = s.network.http2Pool(request.Origin)
	}
	*response = message.Response{}
	s.limits = limits
	s.hasBodyLimits = false
	s.setHeader(request.Header)
	s.collector.begin(request)
	err := s.sendUntilProcessed(request, response)
	response.Began = now + response.StreamWait
	response.Sent = max(response.Sent, response.Began)
	response.Done = cmp.Or(s.stream.done, clock.Now())
	if err := s.collector.finish(response, err); err != nil {
		s.network.fail(response, err)
	}
}

// sendUntilProcessed sends the request, and resends it while the server says that it did not process it.
func (s *http2Sender) sendUntilProcessed(request *message.Request, response *message.Response) error {
	refusals := 0
	for resends := int32(0); ; resends++ {
		s.stream.done = 0
		c, err := s.pool.lockStream(&s.waiter, s.limits.Expiry, response)
		if err != nil {
			return err
		}
		response.Resent = resends
		err = s.roundTrip(c, request, response)
		c.mu.Unlock()
		s.pool.release(c)

		if s.collector.heard || !isUnprocessed(err) {
			return err
		}
		response.Written = false
		if errors.Is(err, errStreamRefused) {
			refusals++
		}
		switch {
		case refusals > maxRefusals:
			return err
		case request.MayResend != nil && !request.MayResend():
			return errNoResend
		}
	}
}

// roundTrip sends the request once, and waits for its stream to end. The caller must hold c.mu.
func (s *http2Sender) roundTrip(c *http2Conn, request *message.Request, response *message.Response) error {
	stream := &s.stream
	head := http2Head{
		method:    request.Method,
		scheme:    request.Origin.Scheme(),
		authority: s.header[0].Value, // Host is always the first line
		path:      string(request.Target),
		fields:    s.header[1:],
	}
	c.open(stream, &head, len(request.Body) > 0)
	response.Written = true
	response.Sent = clock.Now()
	s.expiry = s.limits.Expiry
	unsent := request.Body
	for now := response.Sent; now < s.expiry; now = clock.Now() {
		if stream.uploading {
			unsent = c.upload(stream, unsent, true)
		}
		s.await(c, now)
		if stream.done != 0 {
			return stream.err
		}
	}
	c.cancel(stream, os.ErrDeadlineExceeded)
	return stream.err
}

// await sleeps until the stream changes or the attempt expires. If the whole
// connection is silent for half of that time, await probes it, so that a dead
// connection is out of use before the attempt is retried.
func (s *http2Sender) await(c *http2Conn, now time.Duration) {
	expiry := s.expiry
	received := c.framesReceived
	half := (expiry - now) / 2
	if s.sleepUnlocked(c, now+half) || s.stream.done != 0 {
		return
	}
	c.probeIfSilent(received, half/2)
	s.sleepUnlocked(c, expiry)
}

func (s *http2Sender) sleepUnlocked(c *http2Conn, until time.Duration) (signalled bool) {
	c.mu.Unlock()
	defer c.mu.Lock()
	return s.sleep(until)
}

func (s *http2Sender) onHead(status int, fields []hpack.HeaderField) {
	r := &s.collector
	r.heard = true
	r.status = status
	if status < http.StatusOK {
		return
	}
	r.beginHead()
	for _, field := range fields {
		r.addField([]byte(field.Name), []byte(field.Value))
	}
	r.beginBody()
	s.bodyLimits, s.hasBodyLimits = r.limitBody(&s.limits)
	previous := s.expiry
	s.renewExpiry()
	if s.expiry < previous { // await would sleep for too long
		s.signal()
	}
}

func (s *http2Sender) onData(part []byte) (consumed bool) {
	s.collector.addBody(part)
	s.renewExpiry()
	return true
}

func (s *http2Sender) onTrailers(fields []hpack.HeaderField) {
	for _, field := range fields {
		s.collector.addTrailer([]byte(field.Name), []byte(field.Value))
	}
}

// renewExpiry is called whenever part of the response arrives. It restarts the limit on a body's silence.
func (s *http2Sender) renewExpiry() {
	if s.hasBodyLimits {
		s.expiry = s.bodyLimits.AfterHearing(clock.Now())
	}
}

// setHeader turns header lines into fields, and reuses those that have not changed since the last request.
func (s *http2Sender) setHeader(lines []byte) {
	i := 0
	for line := range bytes.Lines(lines) {
		if i == len(s.lines) {
			s.lines = append(s.lines, "")
			s.header = append(s.header, hpack.HeaderField{})
		}
		if s.lines[i] != string(line) {
			s.lines[i] = string(line)
			name, value, _ := strings.Cut(s.lines[i], ":")
			field := &s.header[i]
			sameName := strings.EqualFold(field.Name, name)
			if !sameName {
				field.Name = strings.ToLower(name)
			}
			field.Value = strings.TrimSpace(value)
			// Keep a field whose value varies out of the HPACK table, where it would only evict the others.
			field.Sensitive = sameName
		}
		i++
	}
	s.lines = s.lines[:i]
	s.header = s.header[:i]
}
