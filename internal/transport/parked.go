package transport

import "sync"

// MaxParked is the most idle connections that no lane holds.
var MaxParked = min(1024, DescriptorLimit()/8)

// parkedConns keeps HTTP/1.1 connections open while their lanes visit other origins.
type parkedConns struct {
	network *Network
	mu      sync.Mutex
	idle    map[Origin][]*http1Conn
	count   int
}

// swap takes conn, if any, and returns a connection to origin, or nil.
func (p *parkedConns) swap(conn *http1Conn, origin Origin) (found *http1Conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if idle := p.idle[origin]; len(idle) > 0 {
		found, p.idle[origin] = idle[len(idle)-1], idle[:len(idle)-1]
		p.count--
	}
	switch {
	case conn == nil:
	case p.count >= MaxParked:
		p.network.release(conn.socket.Conn)
	default:
		if p.idle == nil {
			p.idle = map[Origin][]*http1Conn{}
		}
		p.idle[conn.origin] = append(p.idle[conn.origin], conn)
		p.count++
	}
	return found
}
