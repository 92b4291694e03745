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

// maxRefusals bounds resending to a server that turns every stream away.
const maxRefusals = 3

// http2Lane makes each attempt as a stream of a shared connection.
type http2Lane struct {
	waiter
	network *Network
	pool    *http2Pool
	// The last request's header, as lines and as fields. Most lines repeat.
	lines  []string
	header []hpack.HeaderField

	// The attempt under way, guarded by its connection.
	stream  http2Stream
	answer  receiver
	limits  message.Limits
	expiry  time.Duration
	body    message.BodyLimits
	sliding bool // body has taken over from limits
}

func newHTTP2Lane(n *Network) *http2Lane {
	l := &http2Lane{waiter: newWaiter(nil), network: n}
	l.stream.receiver = l
	return l
}

func (l *http2Lane) Prepare(origin message.Origin, expiry time.Duration) error {
	return l.network.http2Pool(origin).prepare(expiry)
}

func (l *http2Lane) Close() { l.timer.Stop() }

func (l *http2Lane) Send(m *message.Request, now time.Duration, limits message.Limits, reply *message.Response) {
	if l.pool == nil || l.pool.route.origin != m.Origin {
		l.pool = l.network.http2Pool(m.Origin)
	}
	*reply = message.Response{}
	l.limits, l.sliding = limits, false
	l.readHeader(m.Header)
	l.answer.begin(m)
	err := l.deliver(m, reply)
	reply.Began = now + reply.StreamWait
	reply.Sent, reply.Done = max(reply.Sent, reply.Began), cmp.Or(l.stream.done, clock.Now())
	if err = l.answer.finish(reply, err); err != nil {
		l.network.fail(reply, err)
	}
}

// deliver sends the request again for as long as the server says that it has not processed it.
func (l *http2Lane) deliver(m *message.Request, reply *message.Response) error {
	for sendings, refusals := int32(0), 0; ; {
		l.stream.done = 0
		c, err := l.pool.lockStream(&l.waiter, l.limits.Expiry, reply)
		if err != nil {
			return err
		}
		reply.Resent = sendings
		sendings++
		err = l.exchange(c, m, reply)
		c.mu.Unlock()
		l.pool.release(c)

		if l.answer.heard || !isUnprocessed(err) {
			return err
		}
		reply.Written = false
		if errors.Is(err, errRefused) {
			refusals++
		}
		switch {
		case refusals > maxRefusals:
			return err
		case m.MayResend != nil && !m.MayResend():
			return errNoResend
		}
	}
}

// exchange sends the request once, and waits for its end. The caller holds the connection's lock.
func (l *http2Lane) exchange(c *http2Conn, m *message.Request, reply *message.Response) error {
	s := &l.stream
	head := http2Head{m.Method, m.Origin.Scheme(), l.header[0].Value, string(m.Target), l.header[1:]}
	c.open(s, &head, len(m.Body) > 0)
	reply.Written, reply.Sent, l.expiry = true, clock.Now(), l.limits.Expiry
	for body, now := m.Body, reply.Sent; ; now = clock.Now() {
		if now >= l.expiry {
			c.cancel(s, os.ErrDeadlineExceeded)
			return s.err
		}
		if s.uploading {
			body = c.upload(s, body, true)
		}
		if l.await(c, now); s.done != 0 {
			return s.err
		}
	}
}

// await sleeps until there is news or time is up. If the whole connection is
// silent for half of that time it is probed, so that a dead one is out of use
// before the attempt's retry.
func (l *http2Lane) await(c *http2Conn, now time.Duration) {
	expiry, received := l.expiry, c.framesReceived
	half := (expiry - now) / 2
	if l.sleepUnlocked(c, now+half) || l.stream.done != 0 {
		return
	}
	c.probeIfSilent(received, half/2)
	l.sleepUnlocked(c, expiry)
}

func (l *http2Lane) sleepUnlocked(c *http2Conn, until time.Duration) (signalled bool) {
	c.mu.Unlock()
	defer c.mu.Lock()
	return l.sleep(until)
}

func (l *http2Lane) onHead(status int, fields []hpack.HeaderField) {
	a := &l.answer
	a.heard, a.status = true, status
	if status < http.StatusOK {
		return
	}
	a.beginHead()
	for _, field := range fields {
		a.addField([]byte(field.Name), []byte(field.Value))
	}
	a.beginBody()
	l.body, l.sliding = a.limitBody(&l.limits)
	wakes := l.expiry
	l.extendExpiry()
	if l.expiry < wakes {
		l.signal()
	}
}

func (l *http2Lane) onData(part []byte) (consumed bool) {
	l.answer.take(part)
	l.extendExpiry()
	return true
}

func (l *http2Lane) onTrailers(fields []hpack.HeaderField) {
	for _, field := range fields {
		l.answer.addTrailer([]byte(field.Name), []byte(field.Value))
	}
}

// extendExpiry gives a body with limits of its own more time whenever it is heard from.
func (l *http2Lane) extendExpiry() {
	if l.sliding {
		l.expiry = l.body.AfterHearing(clock.Now())
	}
}

// readHeader turns header lines into fields, and reuses those that have not changed.
func (l *http2Lane) readHeader(lines []byte) {
	i := 0
	for line := range bytes.Lines(lines) {
		if i == len(l.lines) {
			l.lines, l.header = append(l.lines, ""), append(l.header, hpack.HeaderField{})
		}
		if l.lines[i] != string(line) {
			l.lines[i] = string(line)
			name, value, _ := strings.Cut(l.lines[i], ":")
			// One that changes would only push the others out of the server's table.
			changed := strings.EqualFold(l.header[i].Name, name)
			if !changed {
				l.header[i].Name = strings.ToLower(name)
			}
			l.header[i].Value, l.header[i].Sensitive = strings.TrimSpace(value), changed
		}
		i++
	}
	l.lines, l.header = l.lines[:i], l.header[:i]
}
