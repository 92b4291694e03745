package transport

import (
	"slices"
	"sync"
	"time"

	"stampede/internal/clock"
	"stampede/internal/message"
)

// idleTimeout is the least time that an idle connection is kept. Nothing reads from idle
// connections, so without this limit, one that its server has closed would stay for ever.
const idleTimeout = 30 * time.Second

// MaxIdleConns is the most idle connections that a Network keeps, apart from those that Senders hold.
var MaxIdleConns = min(1024, DescriptorLimit()/8)

// idlePool keeps idle HTTP/1.1 connections open: a Relay's, and those that Senders left to
// visit another origin. It is safe for concurrent use.
type idlePool struct {
	limit    int
	mu       sync.Mutex
	conns    map[message.Origin][]*http1Conn
	count    int
	sweeping bool // a sweep is due
}

// take returns the connection to origin that was put in last, or nil.
func (p *idlePool) take(origin message.Origin) *http1Conn {
	p.mu.Lock()
	defer p.mu.Unlock()
	idle := p.conns[origin]
	if len(idle) == 0 {
		return nil
	}
	p.conns[origin] = idle[:len(idle)-1]
	p.count--
	return idle[len(idle)-1]
}

// put keeps conn, or closes it if the pool is full.
func (p *idlePool) put(conn *http1Conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.count >= p.limit {
		conn.close()
		return
	}
	if p.conns == nil {
		p.conns = map[message.Origin][]*http1Conn{}
	}
	origin := conn.route.origin
	p.conns[origin] = append(p.conns[origin], conn)
	p.count++
	p.scheduleSweep()
}

func (p *idlePool) scheduleSweep() {
	if !p.sweeping && p.count > 0 {
		p.sweeping = true
		time.AfterFunc(idleTimeout/2, p.sweep)
	}
}

// sweep closes the connections that have been idle for too long.
func (p *idlePool) sweep() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for origin, idle := range p.conns {
		p.conns[origin] = slices.DeleteFunc(idle, func(conn *http1Conn) bool {
			stale := clock.Now()-conn.idleSince >= idleTimeout
			if stale {
				conn.close()
				p.count--
			}
			return stale
		})
	}
	p.sweeping = false
	p.scheduleSweep()
}
