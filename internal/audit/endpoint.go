package audit

import (
	"io"
	"log"
	"net"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"stampede/internal/request"
)

// probe is one way of failing, and how much of the client's answer to it to watch.
type probe struct {
	status     int // zero to break the connection instead
	hang       bool
	hinted     bool // with Retry-After
	hintAsDate bool
	method     string // that the program is asked to use
	after      int    // how many other calls come first, and succeed
	enough     int    // arrivals after which there is nothing more to learn
	patience   time.Duration
}

// arrival is one attempt, as the endpoint met it.
type arrival struct {
	came, answered time.Time
	notBefore      time.Time // what Retry-After asked for
	method, key    string
}

// endpoint fails in one way, for one run of the program.
type endpoint struct {
	probe
	server  *http.Server
	url     string
	changed chan struct{}

	mu       sync.Mutex
	calls    []string // each method and path seen, in order
	arrivals []arrival
}

func newEndpoint(p probe) (*endpoint, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	e := &endpoint{probe: p, url: "http://" + listener.Addr().String(), changed: make(chan struct{}, 1)}
	e.server = &http.Server{Handler: e, ErrorLog: log.New(io.Discard, "", 0), ReadTimeout: time.Minute}
	go func() { _ = e.server.Serve(listener) }() // returns when closed
	return e, nil
}

func (e *endpoint) seen() (arrivals []arrival, calls int) {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clone(e.arrivals), len(e.calls)
}

// hintSeconds is unlike the waits that clients choose for themselves.
const hintSeconds = 3

func (e *endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	a := arrival{came: time.Now(), method: r.Method, key: r.Header.Get(request.IdempotencyKey)}
	_, _ = io.Copy(io.Discard, r.Body)
	a.answered = time.Now()
	switch a.notBefore = a.answered.Add(hintSeconds * time.Second); {
	case e.hintAsDate:
		a.notBefore = a.notBefore.Add(time.Second).Truncate(time.Second)
		w.Header().Set("Retry-After", a.notBefore.UTC().Format(http.TimeFormat))
	case e.hinted:
		w.Header().Set("Retry-After", strconv.Itoa(hintSeconds))
	}
	if !e.note(r.Method+" "+r.URL.Path, a) {
		w.WriteHeader(http.StatusOK)
		return
	}
	switch {
	case e.hang:
		<-r.Context().Done()
		panic(http.ErrAbortHandler)
	case e.status == 0:
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			_ = conn.(*net.TCPConn).SetLinger(0)
			_ = conn.Close()
		}
	default:
		// The shape of error that most API clients expect.
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(e.status)
		_, _ = io.WriteString(w, map[bool]string{true: "{}", false: `{"error":{"type":"api_error","message":"stampede audit"}}`}[e.status == http.StatusOK])
	}
}

// note records an attempt of the call under watch, and is false for any other request.
func (e *endpoint) note(call string, a arrival) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !slices.Contains(e.calls, call) && len(e.calls) < endless {
		e.calls = append(e.calls, call)
	}
	if slices.Index(e.calls, call) != e.after {
		return false
	}
	if len(e.arrivals) < e.enough {
		e.arrivals = append(e.arrivals, a)
	}
	select {
	case e.changed <- struct{}{}:
	default:
	}
	return true
}
