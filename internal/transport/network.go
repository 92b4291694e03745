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

// Network opens the connections of one run, and keeps count of them.
type Network struct {
	options Options
	ctx     context.Context // ends when the run aborts
	abort   context.CancelFunc

	names   resolver
	parked  parkedConns
	routes  sync.Map       // routeKey to *route
	pools   sync.Map       // Origin to *http2Pool
	running sync.WaitGroup // the goroutines of HTTP/2 connections
	hangups hangupWatcher

	// These differ for a Relay.
	connectLimit time.Duration // besides that of the attempt
	streamWindow uint32        // how much of an HTTP/2 response may be on its way

	foreignRoutes, reuseStops atomic.Int64

	mu   sync.Mutex
	open map[net.Conn]struct{}
	use  result.Connections
}

// NewNetwork returns a network with no connections.
func NewNetwork(options Options) *Network {
	ctx, abort := context.WithCancel(context.Background())
	n := &Network{options: options, ctx: ctx, abort: abort, open: map[net.Conn]struct{}{}}
	n.connectLimit, n.streamWindow = forever, receiveWindow
	n.parked.limit, n.names.lookup = MaxParked, net.DefaultResolver.LookupNetIP
	return n
}

// NewLane returns a lane that has not connected yet.
func (n *Network) NewLane() Lane {
	if n.options.HTTP2 {
		return newHTTP2Lane(n)
	}
	return &http1Lane{network: n}
}

// Connections reports on the connections so far.
func (n *Network) Connections() result.Connections {
	n.mu.Lock()
	defer n.mu.Unlock()
	use := n.use
	use.ReuseStopped = n.reuseStops.Load()
	return use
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

// Close is Abort, and waits for the connections' goroutines to end.
func (n *Network) Close() {
	n.Abort()
	n.hangups.close()
	n.running.Wait()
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
