package faultserver

import (
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"stampede/internal/clock"
	"stampede/internal/faultserver/fault"
	"stampede/internal/futility"
	"stampede/internal/outcome"
	"stampede/internal/transport"
)

// Upstream is the real service behind the faults.
type Upstream struct {
	URL       *url.URL
	Transport transport.Options
	// KeepHost passes the client's Host header on, in place of the URL's.
	KeepHost bool
}

// Reach is how the proxy has fared with its upstream.
type Reach struct {
	futility.Watch
	// LastDecided is when the latest request came whose outcome was the upstream's doing, and not a fault's. It is a reading of the clock.
	LastDecided atomic.Int64
	// Failures counts the 502s that the proxy sent in its place.
	Failures    atomic.Int64
	LastFailure atomic.Pointer[transport.Failure]
}

// proxy forwards to one upstream, fixed when it is made.
type proxy struct {
	reverse httputil.ReverseProxy
	relay   *transport.Relay

	reach Reach
}

func newProxy(upstream *Upstream) *proxy {
	p := &proxy{relay: transport.NewRelay(upstream.Transport)}
	p.reverse = httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			// ReverseProxy drops these, but a fault in front of a service should change nothing else.
			r.Out.URL.RawQuery = r.In.URL.RawQuery
			for _, name := range [...]string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto"} {
				if values, ok := r.In.Header[name]; ok {
					r.Out.Header[name] = values
				}
			}
			r.Out.URL.Opaque = ""
			r.SetURL(upstream.URL)
			if upstream.KeepHost {
				r.Out.Host = r.In.Host
			}
		},
		ModifyResponse: func(answer *http.Response) error {
			if !p.reach.Cleared() {
				p.reach.Saw(futility.Sighting{Outcome: outcome.Outcome(answer.StatusCode), Written: true, Heard: true, Ended: true})
			}
			return nil
		},
		ErrorHandler: p.fail,
		Transport:    p.relay,
		BufferPool:   &buffers,
		ErrorLog:     log.New(io.Discard, "", 0),
	}
	return p
}

func (p *proxy) forward(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodConnect { // an upstream that is itself a proxy would open a tunnel to anywhere
		http.Error(w, "this proxy has one upstream and opens no tunnels", http.StatusMethodNotAllowed)
		return
	}
	if isLarge(r) {
		control := http.NewResponseController(w)
		_ = control.EnableFullDuplex() // or the answer would wait for the whole upload
		r.Body = &pacedBody{r.Body, control}
	}
	p.reverse.ServeHTTP(w, r)
}

// noteDecided takes in an exchange that is over, which arrived and was forwarded at the given readings of the clock.
func (p *proxy) noteDecided(e *exchange, arrived, forwarded time.Duration) {
	// If the client ran out of time, that is down to whichever kept it waiting longer.
	heldLonger := e.request.Context().Err() != nil && forwarded-arrived > clock.Now()-forwarded
	if e.Answer.Delivery == fault.Whole && !heldLonger && int64(arrived) > p.reach.LastDecided.Load() {
		p.reach.LastDecided.Store(int64(arrived))
	}
}

func (p *proxy) fail(w http.ResponseWriter, r *http.Request, err error) {
	failure, classified := errors.AsType[transport.Failure](err)
	if classified {
		p.reach.Saw(futility.Sighting{Outcome: failure.Outcome, Err: failure, Written: failure.Written, Ended: true})
		w.(*exchange).unanswered = failure.Written
	}
	if r.Context().Err() != nil {
		panic(http.ErrAbortHandler) // the client has left
	}
	if p.reach.Failures.Add(1); classified {
		p.reach.LastFailure.Store(&failure)
	}
	http.Error(w, "stampede could not get an answer from the upstream: "+err.Error(), http.StatusBadGateway)
}

func (p *proxy) close() { p.relay.Close() }

// Reach reports on the upstream. It is nil for a server that has none.
func (s *Server) Reach() *Reach {
	if s.proxy == nil {
		return nil
	}
	return &s.proxy.reach
}

// pacedBody lets an upload be as long as it likes, but not fall silent.
type pacedBody struct {
	io.ReadCloser
	control *http.ResponseController
}

func (b *pacedBody) Read(p []byte) (int, error) {
	_ = b.control.SetReadDeadline(time.Now().Add(bodyTimeout))
	n, err := b.ReadCloser.Read(p)
	if err == nil || err == io.EOF {
		_ = b.control.SetReadDeadline(time.Time{})
	}
	return n, err
}

const bufferSize = 32 << 10

// bufferPool implements httputil.BufferPool.
type bufferPool struct{ pool sync.Pool }

var buffers = bufferPool{sync.Pool{New: func() any { return new([bufferSize]byte) }}}

func (b *bufferPool) Get() []byte       { return b.pool.Get().(*[bufferSize]byte)[:] }
func (b *bufferPool) Put(buffer []byte) { b.pool.Put((*[bufferSize]byte)(buffer)) }
