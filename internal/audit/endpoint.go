package audit

import (
	"cmp"
	"crypto/sha256"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"stampede/internal/message"
	"stampede/internal/outcome"
)

// maxOtherWrites limits how many writes of other calls are remembered for one run.
const maxOtherWrites = 10 * attemptLimit

// endpoint is the server for one run of the program. It responds as its probe says, and is safe for concurrent use.
type endpoint struct {
	probe
	began   time.Time
	changed chan struct{}

	mu          sync.Mutex
	calls       callLog
	arrivals    []arrival
	otherWrites []arrival
}

func newEndpoint(p probe) *endpoint {
	return &endpoint{
		probe:   p,
		began:   time.Now(),
		changed: make(chan struct{}, 1),
		calls:   callLog{subject: p.subject},
	}
}

// snapshot returns what has happened so far, and whether that is all there is to learn.
func (e *endpoint) snapshot() (o observation, enough bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	o = observation{probe: e.probe, arrivals: slices.Clone(e.arrivals), until: time.Since(e.began)}
	if e.subject == nil {
		return o, o.seenEnough()
	}
	o.otherWrites = slices.Clone(e.otherWrites)
	o.movedOn = len(e.calls.all) > e.subject.calls
	return o.firstCall(), o.seenEnough() || e.calls.full()
}

func (e *endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	attempt, watched := e.begin(e.read(r))
	if !watched {
		respond(w, http.StatusOK)
		return
	}
	var due <-chan time.Time
	if e.response != outcome.Timeout {
		due = time.After(e.delay)
	}
	select {
	case <-r.Context().Done():
	case <-due:
	}
	// Record the end before responding, so that no wait is measured as shorter than it was.
	e.end(attempt, e.setHint(w.Header()))
	switch e.response {
	case outcome.Timeout:
		panic(http.ErrAbortHandler)
	case outcome.Reset:
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			_ = conn.(*net.TCPConn).SetLinger(0)
			_ = conn.Close()
		}
	case outcome.Truncated:
		// The server closes a connection whose body is shorter than was announced.
		w.Header().Set("Content-Length", "100")
		respond(w, http.StatusOK)
	default:
		respond(w, int(e.response))
	}
}

func (e *endpoint) read(r *http.Request) arrival {
	a := arrival{came: time.Since(e.began), ended: stillOpen, method: r.Method, path: r.URL.Path}
	digest := sha256.New()
	_, _ = io.Copy(digest, r.Body)
	a.parts = [partCount]string{
		partRoute: r.Method + " " + r.URL.Path,
		partQuery: r.URL.RawQuery,
		partBody:  string(digest.Sum(nil)),
		partKey:   cmp.Or(r.Header.Get(message.IdempotencyKey), r.Header.Get("X-"+message.IdempotencyKey)),
	}
	return a
}

// setHint sets Retry-After if the probe has one, and returns how long that asks for.
func (e *endpoint) setHint(header http.Header) time.Duration {
	if e.dated {
		date := time.Now().Add(e.hint + time.Second).Truncate(time.Second)
		header.Set("Retry-After", date.UTC().Format(http.TimeFormat))
		return time.Until(date)
	}
	if e.hint > 0 {
		header.Set("Retry-After", strconv.Itoa(int(e.hint.Seconds())))
	}
	return e.hint
}

func respond(w http.ResponseWriter, status int) {
	text := "{}"
	if status != http.StatusOK {
		text = `{"error":{"type":"api_error","message":"stampede audit"}}` // the shape that most API clients expect
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, text)
}

// begin records a request. If it is an attempt of the watched call, begin returns its number and true.
func (e *endpoint) begin(a arrival) (attempt int, watched bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	defer e.notify()
	if e.subject != nil && !e.calls.add(a) {
		if a.isPOSTOrPATCH() && len(e.otherWrites) < maxOtherWrites {
			e.otherWrites = append(e.otherWrites, a)
		}
		return 0, false
	}
	attempt = len(e.arrivals)
	if attempt < attemptLimit {
		e.arrivals = append(e.arrivals, a)
	}
	return attempt, true
}

func (e *endpoint) end(attempt int, hint time.Duration) {
	e.mu.Lock()
	defer e.mu.Unlock()
	defer e.notify()
	if attempt < attemptLimit {
		e.arrivals[attempt].ended = time.Since(e.began)
		e.arrivals[attempt].hint = hint
	}
}

func (e *endpoint) notify() {
	select {
	case e.changed <- struct{}{}:
	default:
	}
}
