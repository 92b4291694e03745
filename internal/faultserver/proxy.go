package faultserver

import (
	"cmp"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"regexp"
	"sync"
	"sync/atomic"
	"time"

	"stampede/internal/call"
	"stampede/internal/clock"
	"stampede/internal/fault"
	"stampede/internal/outcome"
	"stampede/internal/retry"
	"stampede/internal/transport"
)

// Upstream is the real service behind the faults.
type Upstream struct {
	URL       *url.URL
	Transport transport.Options
	// KeepHost passes the client's Host header on, in place of the URL's.
	KeepHost bool
	// Timeout is how long clients wait for a response, if that is known.
	Timeout time.Duration
}

// UpstreamStats is how the proxy has fared with its upstream.
type UpstreamStats struct {
	call.Reachability
	// LastDecided is when the latest request came whose outcome was the upstream's doing, and not a fault's.
	// It is a reading of the clock.
	LastDecided atomic.Int64
	// Failures counts the 502s that the proxy sent in its place.
	Failures    atomic.Int64
	LastFailure atomic.Pointer[transport.Failure]
}

// proxy forwards to one upstream, fixed when it is made.
type proxy struct {
	upstream *Upstream
	reverse  httputil.ReverseProxy
	relay    *transport.Relay

	stats UpstreamStats
}

func newProxy(upstream *Upstream) *proxy {
	p := &proxy{upstream: upstream, relay: transport.NewRelay(upstream.Transport, cmp.Or(upstream.Timeout, retry.DefaultTimeout))}
	p.reverse = httputil.ReverseProxy{
		Rewrite:        p.rewrite,
		ModifyResponse: p.noteResponse,
		ErrorHandler:   p.fail,
		Transport:      p.relay,
		BufferPool:     &buffers,
		ErrorLog:       log.New(io.Discard, "", 0),
	}
	return p
}

// rewrite aims a request at the upstream. It also puts back what ReverseProxy
// drops, since a fault in front of a service should change nothing else.
func (p *proxy) rewrite(r *httputil.ProxyRequest) {
	r.Out.URL.RawQuery, r.Out.Close = r.In.URL.RawQuery, r.In.Close
	for _, name := range [...]string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto"} {
		if values, ok := r.In.Header[name]; ok {
			r.Out.Header[name] = values
		}
	}
	r.Out.URL.Opaque = ""
	// net/url spells a path anew, with %2F as a slash, if any character of it needs escaping.
	r.Out.URL.RawPath = needsEscape.ReplaceAllStringFunc(r.In.URL.RawPath, url.PathEscape)
	r.SetURL(p.upstream.URL)
	if p.upstream.KeepHost {
		r.Out.Host = r.In.Host
	}
}

var needsEscape = regexp.MustCompile(`[^\w\-.~!$&'()*+,;=:@/%\[\]]`)

func (p *proxy) noteResponse(response *http.Response) error {
	if !p.stats.Reached() {
		p.stats.Observe(call.Contact{Outcome: outcome.Outcome(response.StatusCode), Written: true, Heard: true, EndsCall: true})
	}
	// This is how an upstream declines the rest of an upload, which the client must hear of.
	if response.Close && response.Request.ProtoMajor == 1 && isLarge(response.Request) {
		response.Header.Set("Connection", "close")
	}
	return nil
}

func (p *proxy) forward(w *faultWriter) {
	r := w.request
	if r.Method == http.MethodConnect { // an upstream that is itself a proxy would open a tunnel to anywhere
		http.Error(w, "this proxy has one upstream and opens no tunnels", http.StatusMethodNotAllowed)
		return
	}
	if isLarge(r) {
		control := http.NewResponseController(w)
		_ = control.EnableFullDuplex() // or the response would wait for the whole upload
		w.upload = &pacedBody{ReadCloser: r.Body, control: control}
		defer w.upload.detach()
		// In a copy, since net/http looks at its own body to see whether the connection can be kept.
		r = r.WithContext(r.Context())
		r.Body = w.upload
	}
	w.forwardedTo = p.upstream
	p.reverse.ServeHTTP(w, r)
}

// noteDecided takes in a request that is over, which arrived and was forwarded at the given readings of the clock.
func (p *proxy) noteDecided(w *faultWriter, arrived, forwarded time.Duration) {
	// If the client ran out of time, that is down to whichever kept it waiting longer.
	heldLonger := w.request.Context().Err() != nil && forwarded-arrived > clock.Now()-forwarded
	if w.Response.Delivery == fault.Whole && !heldLonger && int64(arrived) > p.stats.LastDecided.Load() {
		p.stats.LastDecided.Store(int64(arrived))
	}
}

func (p *proxy) fail(w http.ResponseWriter, r *http.Request, err error) {
	failure, classified := errors.AsType[transport.Failure](err)
	if classified {
		p.stats.Observe(call.Contact{Outcome: failure.Outcome, Err: failure, Written: failure.Written, EndsCall: true})
		w.(*faultWriter).upstreamSilent = failure.Written
	}
	if r.Context().Err() != nil {
		panic(http.ErrAbortHandler) // the client has left
	}
	p.stats.Failures.Add(1)
	if classified {
		p.stats.LastFailure.Store(&failure)
	}
	http.Error(w, "stampede got no response from the upstream: "+err.Error(), http.StatusBadGateway)
}

func (p *proxy) close() { p.relay.Close() }

// UpstreamStats reports on the upstream. It is nil for a server that has none.
func (s *Server) UpstreamStats() *UpstreamStats {
	if s.proxy == nil {
		return nil
	}
	return &s.proxy.stats
}

// Relay is what reaches the upstream. It is nil for a server that has none.
func (s *Server) Relay() *transport.Relay {
	if s.proxy == nil {
		return nil
	}
	return s.proxy.relay
}

const bufferSize = 32 << 10

// bufferPool implements httputil.BufferPool.
type bufferPool struct{ pool sync.Pool }

var buffers = bufferPool{sync.Pool{New: func() any { return new([bufferSize]byte) }}}

func (b *bufferPool) Get() []byte       { return b.pool.Get().(*[bufferSize]byte)[:] }
func (b *bufferPool) Put(buffer []byte) { b.pool.Put((*[bufferSize]byte)(buffer)) }
