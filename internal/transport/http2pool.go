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
	prepared   int // how many Senders have called Prepare
}

func (n *Network) http2Pool(origin message.Origin) *http2Pool {
	pool, ok := n.pools.Load(origin)
	if !ok {
		pool, _ = n.pools.LoadOrStore(origin, &http2Pool{network: n, route: n.route(origin, h2)})
	}
	return pool.(*http2Pool)
}

func (p *http2Pool) streamsPerConn() int { return cmp.Or(p.network.options.Streams, DefaultStreams) }

// prepare opens a connection if one more Sender would otherwise have to wait for one.
func (p *http2Pool) prepare(expiry time.Duration) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.prepared++
	capacity := p.connecting * p.streamsPerConn()
	for _, conn := range p.conns {
		capacity += conn.limit
	}
	if !p.wantsConnection(capacity < p.prepared) {
		return nil
	}
	_, err := p.connect(expiry, new(message.Response))
	return err
}

// wantsConnection reports whether to open another connection, given whether more streams are needed.
func (p *http2Pool) wantsConnection(needsStreams bool) bool {
	if fixed := p.network.options.Connections; fixed > 0 {
		return len(p.conns)+p.connecting < fixed
	}
	return needsStreams && !p.allowsNoStreams()
}

// lockStream returns a locked connection on which one stream may be opened.
// The caller must unlock it, and call release once that stream has ended.
func (p *http2Pool) lockStream(w *waiter, expiry time.Duration, response *message.Response) (*http2Conn, error) {
	for {
		c, err := p.acquire(w, expiry, response)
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

// acquire reserves a stream on the least busy connection. If none is free, it connects or waits.
func (p *http2Pool) acquire(w *waiter, expiry time.Duration, response *message.Response) (*http2Conn, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for {
		conn := p.leastBusy()
		// Each connection that is being opened has streams for its opener and for this many waiters.
		coming := p.connecting * (p.streamsPerConn() - 1)
		if p.wantsConnection(conn == nil && len(p.waiting) >= coming) {
			var err error
			conn, err = p.connect(expiry, response)
			if err != nil {
				return nil, err
			}
		}
		if conn != nil && conn.reserved < conn.limit {
			conn.reserved++
			conn.uses++
			return conn, nil
		}
		if err := p.wait(w, expiry, response); err != nil {
			return nil, err
		}
	}
}

// leastBusy returns the connection with the fewest open streams, and of those the least used.
// It returns nil if all are full.
func (p *http2Pool) leastBusy() (best *http2Conn) {
	for _, c := range p.conns {
		if c.reserved >= c.limit {
			continue
		}
		if best == nil || c.isLessBusyThan(best) {
			best = c
		}
	}
	return best
}

func (c *http2Conn) isLessBusyThan(other *http2Conn) bool {
	return c.reserved < other.reserved || c.reserved == other.reserved && c.uses < other.uses
}

// allowsNoStreams reports whether the server has set its limit on streams to zero, which another connection would not change.
func (p *http2Pool) allowsNoStreams() bool {
	// slices.ContainsFunc would keep wantsConnection, which runs for every request, from being inlined.
	for _, c := range p.conns {
		if c.limit == 0 {
			return true
		}
	}
	return false
}

// connect adds a connection. The caller must hold p.mu, which is unlocked while dialling.
func (p *http2Pool) connect(expiry time.Duration, response *message.Response) (*http2Conn, error) {
	p.connecting++
	p.mu.Unlock()
	conn, err := dialHTTP2(p, min(expiry, clock.Now()+p.network.connectLimit), response)
	p.mu.Lock()
	p.connecting--
	if err == nil {
		p.conns = append(p.conns, conn)
		conn.start()
	}
	p.wake(len(p.waiting))
	return conn, err
}

// wait unlocks p.mu until a stream may have become free, or until expiry.
func (p *http2Pool) wait(w *waiter, expiry time.Duration, response *message.Response) error {
	began := clock.Now()
	full := p.connecting == 0 // otherwise the wait is for a connection, which counts as latency
	p.waiting = append(p.waiting, w)
	p.mu.Unlock()
	inTime := w.sleep(expiry)
	p.mu.Lock()
	if at := slices.Index(p.waiting, w); at >= 0 {
		p.waiting = slices.Delete(p.waiting, at, at+1)
	} else if !inTime {
		p.wake(1) // pass on the turn that this waiter was given too late
	}
	if full {
		response.StreamWait += clock.Now() - began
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

// setLimit records how many streams the server allows.
func (p *http2Pool) setLimit(conn *http2Conn, limit uint32) {
	p.mu.Lock()
	defer p.mu.Unlock()
	conn.limit = int(min(limit, uint32(p.streamsPerConn())))
	p.wake(len(p.waiting))
}

// retire stops giving out a connection's streams.
func (p *http2Pool) retire(conn *http2Conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.conns = slices.DeleteFunc(p.conns, func(c *http2Conn) bool { return c == conn })
	p.wake(len(p.waiting))
}
