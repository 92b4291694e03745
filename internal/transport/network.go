package transport

import (
	"context"
	"crypto/tls"
	"net"
	"sync"
	"time"

	"stampede/internal/clock"
)

// Options is how to reach the servers of one run.
type Options struct {
	Insecure bool // accept any certificate
}

// Network opens the connections of one run, and keeps count of them.
type Network struct {
	options Options
	ctx     context.Context // ends when the run aborts
	abort   context.CancelFunc

	mu   sync.Mutex
	open map[net.Conn]struct{}
	use  Connections
}

// Connections is how many connections a run used.
type Connections struct {
	Opened int64 `json:"opened"`
	Peak   int   `json:"peak"`
}

// NewNetwork returns a network with no connections.
func NewNetwork(options Options) *Network {
	ctx, abort := context.WithCancel(context.Background())
	return &Network{options: options, ctx: ctx, abort: abort, open: map[net.Conn]struct{}{}}
}

// NewLane returns a lane that has not connected yet.
func (n *Network) NewLane() Lane { return &http1Lane{network: n} }

// Connections reports on the connections so far.
func (n *Network) Connections() Connections {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.use
}

// Abort closes every connection. Attempts under way, and any later ones, end
// as outcome.Cancelled.
func (n *Network) Abort() {
	n.abort()
	n.mu.Lock()
	defer n.mu.Unlock()
	for conn := range n.open {
		_ = conn.Close()
	}
	clear(n.open)
}

func (n *Network) track(conn net.Conn) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	if err := n.ctx.Err(); err != nil {
		_ = conn.Close()
		return err
	}
	n.open[conn] = struct{}{}
	n.use.Opened++
	n.use.Peak = max(n.use.Peak, len(n.open))
	return nil
}

func (n *Network) release(conn net.Conn) {
	_ = conn.Close()
	n.mu.Lock()
	defer n.mu.Unlock()
	delete(n.open, conn)
}

// dial opens a tracked connection, and notes in reply how long that took.
func (n *Network) dial(origin Origin, expiry time.Duration, reply *Reply) (net.Conn, error) {
	began := clock.Now()
	// Keep-alive probes would cost four system calls per connection, and a
	// timeout finds a dead peer sooner.
	dialer := net.Dialer{Deadline: clock.Time(expiry), KeepAlive: -1}
	conn, err := dialer.DialContext(n.ctx, "tcp", net.JoinHostPort(origin.Host, origin.Port))
	if err != nil {
		return nil, &dialError{err}
	}
	reply.Connect = clock.Now() - began
	return conn, n.track(conn)
}

// handshake starts TLS on conn, and notes in reply how long that took.
func (n *Network) handshake(conn net.Conn, origin Origin, protocol string, reply *Reply) (*tls.Conn, error) {
	began := clock.Now()
	secure := tls.Client(conn, &tls.Config{
		ServerName:         origin.Host,
		InsecureSkipVerify: n.options.Insecure,
		NextProtos:         []string{protocol},
	})
	if err := secure.Handshake(); err != nil {
		return nil, &handshakeError{err}
	}
	reply.Handshake = clock.Now() - began
	return secure, nil
}
