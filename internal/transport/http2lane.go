package transport

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"strings"
	"time"

	"golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"

	"stampede/internal/clock"
)

// maxRefusals bounds resending to a server that turns every stream away.
const maxRefusals = 3

// http2Lane makes each attempt as a stream of a shared connection.
type http2Lane struct {
	network *Network
	pool    *http2Pool
	wake    chan struct{}
	timer   *time.Timer
	// The last request's header, as lines and as fields. Most lines repeat.
	lines  []string
	header []hpack.HeaderField

	// The stream under way, guarded by its connection.
	receiver
	id             uint32
	limits         Limits
	expiry         time.Duration
	sendWindow     int64
	unacknowledged uint32
	uploading      bool
	done           time.Duration
	err            error
}

func newHTTP2Lane(n *Network) *http2Lane {
	return &http2Lane{network: n, wake: make(chan struct{}, 1), timer: time.NewTimer(time.Hour)}
}

func (l *http2Lane) Prepare(origin Origin, expiry time.Duration) error {
	return l.network.http2Pool(origin).prepare(expiry)
}

func (l *http2Lane) Close() { l.timer.Stop() }

func (l *http2Lane) signal() {
	select {
	case l.wake <- struct{}{}:
	default:
	}
}

// sleep waits for a signal, which may be stale. It is false if until came first.
func (l *http2Lane) sleep(until time.Duration) bool {
	l.timer.Reset(until - clock.Now())
	select {
	case <-l.wake:
		return true
	case <-l.timer.C:
		return false
	}
}

func (l *http2Lane) Send(m *Message, now time.Duration, limits Limits, reply *Reply) {
	if l.pool == nil || l.pool.route.origin != m.Origin {
		l.pool = l.network.http2Pool(m.Origin)
	}
	*reply = Reply{}
	l.limits = limits
	l.readHeader(m.Header)
	var err error
	for refusals := 0; ; {
		l.begin(m)
		if err = l.exchange(m, reply); l.heard || !errors.Is(err, errPastGoAway) && !errors.Is(err, errRefused) {
			break
		}
		if errors.Is(err, errRefused) {
			refusals++
		}
		wasSent := reply.Written
		if reply.Written = false; refusals > maxRefusals {
			break
		} else if wasSent {
			reply.Resent++
		}
	}
	reply.Began = now + reply.StreamWait
	reply.Sent, reply.Done = max(reply.Sent, reply.Began), cmp.Or(l.done, clock.Now())
	if err = l.finish(reply, err); err != nil {
		l.network.fail(reply, err)
	}
}

func (l *http2Lane) exchange(m *Message, reply *Reply) error {
	l.done = 0
	c, err := l.pool.acquire(l, l.limits.Expiry, reply)
	if err != nil {
		return err
	}
	defer l.pool.release(c)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.draining {
		return errPastGoAway
	}
	l.open(c, m)
	reply.Written, reply.Sent = true, clock.Now()
	for body := m.Body; l.done == 0; {
		if l.uploading {
			body = l.upload(c, body)
		}
		expiry := l.expiry
		c.mu.Unlock()
		woken := l.sleep(expiry)
		c.mu.Lock()
		if !woken && l.done == 0 && clock.Now() >= l.expiry {
			c.cancel(l, os.ErrDeadlineExceeded)
		}
	}
	return l.err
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

func (l *http2Lane) open(c *http2Conn, m *Message) {
	l.id, l.status, l.expiry, l.sendWindow, l.unacknowledged, l.uploading = c.nextID, 0, l.limits.Expiry, c.streamWindow, 0, len(m.Body) > 0
	c.streams[l.id] = l
	if c.nextID += 2; c.nextID > lastStreamID {
		c.drain()
	}
	c.block.Reset()
	for _, pseudo := range [...][2]string{{":method", m.Method}, {":scheme", m.Origin.Scheme()}, {":authority", l.header[0].Value}, {":path", string(m.Target)}} {
		_ = c.encoder.WriteField(hpack.HeaderField{Name: pseudo[0], Value: pseudo[1]})
	}
	for _, field := range l.header[1:] {
		switch field.Name {
		case "connection", "keep-alive", "proxy-connection", "upgrade": // HTTP/2 forbids these (RFC 9113, 8.2.2)
		default:
			_ = c.encoder.WriteField(field)
		}
	}
	first := c.block.Next(c.frameSize)
	_ = c.framer.WriteHeaders(http2.HeadersFrameParam{StreamID: l.id, BlockFragment: first, EndStream: !l.uploading, EndHeaders: c.block.Len() == 0})
	for c.block.Len() > 0 {
		more := c.block.Next(c.frameSize)
		_ = c.framer.WriteContinuation(l.id, c.block.Len() == 0, more)
	}
	c.kick()
}

// upload queues as much of body as the windows allow, and returns the rest.
func (l *http2Lane) upload(c *http2Conn, body []byte) []byte {
	for l.uploading {
		n := int(min(int64(len(body)), int64(c.frameSize), l.sendWindow, c.sendWindow))
		if c.blocked = c.blocked || c.unsent.Len() >= maxUnsent; n <= 0 || c.blocked {
			break
		}
		l.uploading = n < len(body)
		_ = c.framer.WriteData(l.id, !l.uploading, body[:n])
		body, l.sendWindow, c.sendWindow = body[n:], l.sendWindow-int64(n), c.sendWindow-int64(n)
	}
	c.kick()
	return body
}
