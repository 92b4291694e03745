package transport

import (
	"cmp"
	"os"
	"slices"
	"sync"
	"time"

	"stampede/internal/clock"
	"stampede/internal/message"
)

// http2Pool shares out the streams of one origin's connections.
type http2Pool struct {
	network *Network
	route   *route

	mu         sync.Mutex
	conns      []*http2Conn // that take new streams
	connecting int
	waiting    []*waiter
	prepared   int // lanes that asked for room ahead of a herd
}

func (n *Network) http2Pool(origin message.Origin) *http2Pool {
	pool, ok := n.pools.Load(origin)
	if !ok {
		pool, _ = n.pools.LoadOrStore(origin, &http2Pool{network: n, route: n.route(origin, h2)})
	}
	return pool.(*http2Pool)
}

func (p *http2Pool) streams() int { return cmp.Or(p.network.options.Streams, DefaultStreams) }

// prepare makes room for one more lane.
func (p *http2Pool) prepare(expiry time.Duration) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.prepared++
	room := p.connecting * p.streams()
	for _, conn := range p.conns {
		room += conn.limit
	}
	if fixed := p.network.options.Connections; fixed > 0 && len(p.conns)+p.connecting >= fixed || fixed == 0 && (room >= p.prepared || p.barred()) {
		return nil
	}
	_, err := p.connect(expiry, new(message.Response))
	return err
}

// lockStream returns a connection, locked, on which one stream may be opened. The caller releases it after that stream's end.
func (p *http2Pool) lockStream(w *waiter, expiry time.Duration, reply *message.Response) (*http2Conn, error) {
	for {
		c, err := p.acquire(w, expiry, reply)
		if err != nil {
			return nil, err
		}
		c.mu.Lock()
		if !c.draining {
			return c, nil
		}
		c.mu.Unlock()
		p.release(c)
	}
}

// acquire reserves a stream on the least busy connection, and opens one or waits if it must.
func (p *http2Pool) acquire(w *waiter, expiry time.Duration, reply *message.Response) (*http2Conn, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for fixed := p.network.options.Connections; ; {
		var conn *http2Conn
		for _, c := range p.conns {
			if c.reserved < c.limit && (conn == nil || c.reserved < conn.reserved || c.reserved == conn.reserved && c.uses < conn.uses) {
				conn = c
			}
		}
		if len(p.conns)+p.connecting < fixed || conn == nil && fixed == 0 && !p.barred() && len(p.waiting) >= p.connecting*(p.streams()-1) {
			var err error
			if conn, err = p.connect(expiry, reply); err != nil {
				return nil, err
			}
		}
		if conn != nil && conn.reserved < conn.limit {
			conn.reserved++
			conn.uses++
			return conn, nil
		}
		if err := p.wait(w, expiry, reply); err != nil {
			return nil, err
		}
	}
}

// barred reports whether the server has set its limit on streams to zero, which another connection would not change.
func (p *http2Pool) barred() bool {
	return slices.ContainsFunc(p.conns, func(c *http2Conn) bool { return c.limit == 0 })
}

// connect lets go of the lock while it dials.
func (p *http2Pool) connect(expiry time.Duration, reply *message.Response) (*http2Conn, error) {
	p.connecting++
	p.mu.Unlock()
	conn, err := dialHTTP2(p, min(expiry, clock.Now()+p.network.connectLimit), reply)
	p.mu.Lock()
	p.connecting--
	if err == nil {
		p.conns = append(p.conns, conn)
		conn.start()
	}
	p.wake(len(p.waiting))
	return conn, err
}

// wait lets go of the lock until something changes.
func (p *http2Pool) wait(w *waiter, expiry time.Duration, reply *message.Response) error {
	began, full := clock.Now(), p.connecting == 0
	p.waiting = append(p.waiting, w)
	p.mu.Unlock()
	inTime := w.sleep(expiry)
	p.mu.Lock()
	if at := slices.Index(p.waiting, w); at >= 0 {
		p.waiting = slices.Delete(p.waiting, at, at+1)
	} else if !inTime {
		p.wake(1) // the turn that this waiter was given
	}
	if full {
		reply.StreamWait += clock.Now() - began
	}
	if !inTime {
		return os.ErrDeadlineExceeded
	}
	return nil
}

func (p *http2Pool) wake(n int) {
	n = min(n, len(p.waiting))
	for _, w := range p.waiting[:n] {
		w.signal()
	}
	p.waiting = p.waiting[n:]
}

func (p *http2Pool) release(conn *http2Conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	conn.reserved--
	p.wake(1)
}

// setLimit takes in how many streams the server allows.
func (p *http2Pool) setLimit(conn *http2Conn, limit uint32) {
	p.mu.Lock()
	defer p.mu.Unlock()
	conn.limit = int(min(limit, uint32(p.streams())))
	p.wake(len(p.waiting))
}

// retire stops giving out a connection's streams.
func (p *http2Pool) retire(conn *http2Conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.conns = slices.DeleteFunc(p.conns, func(c *http2Conn) bool { return c == conn })
	p.wake(len(p.waiting))
}
