package transport

import (
	"slices"
	"sync"
	"time"

	"stampede/internal/clock"
	"stampede/internal/message"
)

// parkedFor is how long an idle connection is kept, at least. Nothing else would close one that its server has closed.
const parkedFor = 30 * time.Second

// MaxParked is the most idle connections that no lane holds.
var MaxParked = min(1024, DescriptorLimit()/8)

// parkedConns keeps idle HTTP/1.1 connections open: a Relay's, and those whose lanes are visiting other origins.
type parkedConns struct {
	limit    int
	mu       sync.Mutex
	idle     map[message.Origin][]*http1Conn
	count    int
	sweeping bool // a sweep is due
}

// take returns the connection to origin that was parked last, or nil.
func (p *parkedConns) take(origin message.Origin) *http1Conn {
	p.mu.Lock()
	defer p.mu.Unlock()
	idle := p.idle[origin]
	if len(idle) == 0 {
		return nil
	}
	p.idle[origin] = idle[:len(idle)-1]
	p.count--
	return idle[len(idle)-1]
}

// park keeps conn, or closes it if there is no room.
func (p *parkedConns) park(conn *http1Conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.count >= p.limit {
		conn.close()
		return
	}
	if p.idle == nil {
		p.idle = map[message.Origin][]*http1Conn{}
	}
	origin := conn.route.origin
	p.idle[origin] = append(p.idle[origin], conn)
	p.count++
	p.scheduleSweep()
}

func (p *parkedConns) scheduleSweep() {
	if !p.sweeping && p.count > 0 {
		p.sweeping = true
		time.AfterFunc(parkedFor/2, p.sweep)
	}
}

// sweep closes the connections that have been idle for too long.
func (p *parkedConns) sweep() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for origin, idle := range p.idle {
		p.idle[origin] = slices.DeleteFunc(idle, func(conn *http1Conn) bool {
			stale := clock.Now()-conn.idleSince >= parkedFor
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
