package transport

import (
	"math"
	"net/http"
	"net/http/httptrace"
	"net/textproto"
	"sync/atomic"
	"time"

	"stampede/internal/result"
)

const (
	relayConnectTimeout = 10 * time.Second
	// relayStallLimit is how long an upload may make no progress once its response has come.
	// Nothing reads from the client during a stall, so the relay would not notice if it left.
	relayStallLimit = 30 * time.Second
	// relayWindow is the most of an HTTP/2 response that is buffered for a slow client.
	relayWindow = 1 << 20
)

// Relay is an http.RoundTripper for a proxy. It streams bodies both ways, on
// the same kinds of connection as a Sender uses. http.Transport would not do,
// because it resends some requests when a reused connection dies.
type Relay struct {
	network *Network
	timeout time.Duration
	resent  atomic.Int64
}

// NewRelay returns a relay with no connections. timeout is how long its clients
// are expected to wait, within which it tries to notice a dead connection.
func NewRelay(options Options, timeout time.Duration) *Relay {
	network := NewNetwork(options)
	network.connectLimit = relayConnectTimeout
	network.streamWindow = relayWindow
	network.idle.limit = math.MaxInt // a relay has no Senders, so all its idle connections are in the pool
	return &Relay{network: network, timeout: timeout}
}

// RoundTrip forwards a request, which the server processes at most once. Its errors are of type Failure.
func (r *Relay) RoundTrip(request *http.Request) (*http.Response, error) {
	if r.network.options.HTTP2 {
		return r.roundTripHTTP2(request)
	}
	return r.roundTripHTTP1(request)
}

// Resent is how many requests were sent again because a GOAWAY had left them unprocessed.
func (r *Relay) Resent() int64 { return r.resent.Load() }

// Connections reports on the connections so far.
func (r *Relay) Connections() result.Connections { return r.network.Connections() }

// Close ends every connection.
func (r *Relay) Close() { r.network.Close() }

// forwardInterim passes a 1xx response to the request's trace hook, which is where httputil.ReverseProxy expects it.
func forwardInterim(request *http.Request, response *http.Response) {
	if trace := httptrace.ContextClientTrace(request.Context()); trace != nil && trace.Got1xxResponse != nil {
		_ = trace.Got1xxResponse(response.StatusCode, textproto.MIMEHeader(response.Header))
	}
}

// flushImmediately marks a response that came before its request had ended. Its body ends only when
// the upload does, and ReverseProxy would buffer it until then unless its length is unknown.
func flushImmediately(response *http.Response) { response.ContentLength = -1 }
