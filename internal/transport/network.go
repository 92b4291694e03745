package transport

import (
	"context"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"stampede/internal/result"
)

// forever is longer than any run, and can still be added to a time.
const forever = 100 * 365 * 24 * time.Hour

// Network opens the connections of one run, and counts them. It is safe for concurrent use.
type Network struct {
	options Options
	ctx     context.Context // ends when the run aborts
	abort   context.CancelFunc

	resolver resolver
	idle     idlePool
	routes   sync.Map       // routeKey to *route
	pools    sync.Map       // message.Origin to *http2Pool
	running  sync.WaitGroup // the goroutines of HTTP/2 connections
	hangups  hangupWatcher

	// These differ for a Relay.
	connectLimit time.Duration // the longest that connecting may take, even if the attempt has more time
	streamWindow uint32        // the flow-control window for each HTTP/2 response

	foreignRoutes atomic.Int64 // routes made to follow redirects to other origins
	reuseStops    atomic.Int64 // times that a reuseGuard has stopped reusing connections

	mu     sync.Mutex
	open   map[net.Conn]struct{}
	counts result.Connections
}

// NewNetwork returns a network with no connections.
func NewNetwork(options Options) *Network {
	ctx, abort := context.WithCancel(context.Background())
	return &Network{
		options:      options,
		ctx:          ctx,
		abort:        abort,
		resolver:     resolver{lookup: net.DefaultResolver.LookupNetIP},
		idle:         idlePool{limit: MaxIdleConns},
		connectLimit: forever,
		streamWindow: receiveWindow,
		open:         map[net.Conn]struct{}{},
	}
}

// NewSender returns a Sender that has not connected yet.
func (n *Network) NewSender() Sender {
	if n.options.HTTP2 {
		return newHTTP2Sender(n)
	}
	return &http1Sender{network: n}
}

// Connections reports on the connections so far.
func (n *Network) Connections() result.Connections {
	n.mu.Lock()
	defer n.mu.Unlock()
	counts := n.counts
	counts.ReuseStopped = n.reuseStops.Load()
	return counts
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

// Close calls Abort, and then waits for the connections' goroutines to end.
func (n *Network) Close() {
	n.Abort()
	n.hangups.close()
	n.running.Wait()
}

// track counts a new connection, so that Abort can close it. After Abort, it closes conn and returns an error.
func (n *Network) track(conn net.Conn) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	if err := n.ctx.Err(); err != nil {
		_ = conn.Close()
		return err
	}
	n.open[conn] = struct{}{}
	n.counts.Opened++
	n.counts.Peak = max(n.counts.Peak, len(n.open))
	return nil
}

// release closes a tracked connection.
func (n *Network) release(conn net.Conn) {
	_ = conn.Close()
	n.mu.Lock()
	defer n.mu.Unlock()
	delete(n.open, conn)
}
