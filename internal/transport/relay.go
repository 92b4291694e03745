package transport

import (
	"io"
	"net/http"
	"sync"
	"time"

	"stampede/internal/clock"
)

const relayConnectTimeout = 10 * time.Second

// Relay is an http.RoundTripper for a proxy. It keeps its own pool because
// http.Transport resends some requests when a reused connection dies.
type Relay struct {
	network *Network
	mu      sync.Mutex
	idle    map[Origin][]*http.ClientConn
}

// NewRelay returns a relay with no connections.
func NewRelay(options Options) *Relay {
	return &Relay{network: NewNetwork(options), idle: map[Origin][]*http.ClientConn{}}
}

// RoundTrip sends the request at most once.
func (r *Relay) RoundTrip(request *http.Request) (*http.Response, error) {
	origin := OriginOf(request.URL)
	conn := r.take(origin)
	if conn == nil {
		var err error
		if conn, err = r.network.clientConn(origin, clock.Now()+relayConnectTimeout); err != nil {
			return nil, r.network.explain(err, false)
		}
	}
	request.Close = r.network.options.NoKeepAlive
	response, err := conn.RoundTrip(request)
	if err != nil {
		_ = conn.Close()
		return nil, r.network.explain(err, true)
	}
	if response.StatusCode != http.StatusSwitchingProtocols {
		response.Body = &relayedBody{ReadCloser: response.Body, relay: r, origin: origin, conn: conn}
	}
	return response, nil
}

func (r *Relay) take(origin Origin) *http.ClientConn {
	r.mu.Lock()
	defer r.mu.Unlock()
	for idle := r.idle[origin]; len(idle) > 0; {
		conn := idle[len(idle)-1]
		idle = idle[:len(idle)-1]
		r.idle[origin] = idle
		if conn.Reserve() == nil {
			return conn
		}
		_ = conn.Close()
	}
	return nil
}

// Close ends every connection.
func (r *Relay) Close() { r.network.Abort() }

// relayedBody returns its connection to the pool when it is closed.
type relayedBody struct {
	io.ReadCloser
	relay  *Relay
	origin Origin
	conn   *http.ClientConn
}

func (b *relayedBody) Close() error {
	err := b.ReadCloser.Close()
	b.relay.mu.Lock()
	defer b.relay.mu.Unlock()
	if b.conn != nil {
		b.relay.idle[b.origin] = append(b.relay.idle[b.origin], b.conn)
		b.conn = nil
	}
	return err
}
