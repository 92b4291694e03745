// Package faultserver serves HTTP that goes wrong on request, by itself or in
// front of a real service. The faults themselves are in package fault.
package faultserver

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"stampede/internal/fault"
	"stampede/internal/result"
)

// Limits on what a client can make the server hold.
const (
	maxHeaderBytes = 64 << 10
	maxBodyBytes   = 64 << 20 // the proxy streams bodies, and leaves their size to the upstream
	headerTimeout  = 10 * time.Second
	bodyTimeout    = 30 * time.Second
	idleTimeout    = 2 * time.Minute
	shutdownGrace  = time.Second
)

// Config is what a server does.
type Config struct {
	Faults []fault.Spec
	Seed   uint64
	// Lanes name independent copies of the faults, each with its own account.
	// A request's first path segment picks one. With none, there is one for all.
	Lanes    []string
	Upstream *Upstream
}

var laneName = regexp.MustCompile(`^[A-Za-z0-9_-]{1,40}$`)

// Server is the fault server.
type Server struct {
	config Config
	lanes  []*Lane
	proxy  *proxy

	servers   []*http.Server
	accepting sync.WaitGroup
	serving   atomic.Int64    // requests
	ctx       context.Context // ends on Close, and takes held requests with it
	cancel    context.CancelFunc
}

// New returns a server that is not listening yet.
func New(config Config) (*Server, error) {
	for i, name := range config.Lanes {
		if !laneName.MatchString(name) || slices.Contains(config.Lanes[:i], name) {
			return nil, fmt.Errorf("lane %q: give each lane its own name of letters, digits and dashes", name)
		}
	}
	s := &Server{config: config}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	if config.Upstream != nil {
		s.proxy = newProxy(config.Upstream)
	}
	names := config.Lanes
	if len(names) == 0 {
		names = []string{""}
	}
	for _, name := range names {
		l, err := newLane(name, s.newModel())
		if err != nil {
			s.Close()
			return nil, err
		}
		s.lanes = append(s.lanes, l)
	}
	return s, nil
}

func (s *Server) newModel() *fault.Model {
	model := fault.NewModel(s.config.Seed, s.config.Faults)
	model.KeepRecent()
	model.Forwards = s.proxy != nil
	return model
}

// Listen opens a TCP address for Serve.
func Listen(address string) (net.Listener, error) {
	// Without keep-alive probes, accepting a herd takes four fewer system calls a connection.
	return (&net.ListenConfig{KeepAlive: -1}).Listen(context.Background(), "tcp", address)
}

// Serve starts to serve requests on listener, until Close.
func (s *Server) Serve(listener net.Listener) {
	protocols := new(http.Protocols)
	protocols.SetHTTP1(true)
	protocols.SetUnencryptedHTTP2(true)
	s.ServeBeside(listener, &http.Server{Handler: s, Protocols: protocols})
}

// ServeBeside runs another HTTP server, such as the admin page, with the same limits and until Close.
func (s *Server) ServeBeside(listener net.Listener, server *http.Server) {
	server.MaxHeaderBytes = maxHeaderBytes
	server.ReadHeaderTimeout = headerTimeout
	server.IdleTimeout = idleTimeout
	server.ErrorLog = log.New(io.Discard, "", 0) // this server breaks connections on purpose
	server.BaseContext = func(net.Listener) context.Context { return s.ctx }
	s.servers = append(s.servers, server)
	s.accepting.Go(func() { _ = server.Serve(listener) }) // returns when closed
}

// Close gives requests under way a moment to finish, then ends the rest.
func (s *Server) Close() {
	grace, cancel := context.WithTimeout(context.Background(), shutdownGrace)
	defer cancel()
	for _, server := range s.servers {
		_ = server.Shutdown(grace)
		_ = server.Close()
	}
	s.cancel()
	s.accepting.Wait()
	for _, l := range s.lanes {
		l.close()
	}
	if s.proxy != nil {
		s.proxy.close()
	}
}

// Quiesce waits, up to limit, until the server has seen every request end.
// That can come a moment after its client did.
func (s *Server) Quiesce(limit time.Duration) {
	for deadline := time.Now().Add(limit); s.serving.Load() > 0 && time.Now().Before(deadline); {
		time.Sleep(time.Millisecond)
	}
}

// Account returns the first lane's account.
func (s *Server) Account() (account result.ServerAccount) {
	s.lanes[0].With(func(m *fault.Model, _ time.Duration) { account = m.Account() })
	return account
}

// route finds a request's lane, and takes the lane's name off its path.
func (s *Server) route(r *http.Request) *Lane {
	if len(s.config.Lanes) == 0 {
		return s.lanes[0]
	}
	name, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	r.URL.Path = strings.TrimPrefix(r.URL.Path, "/"+name)
	r.URL.RawPath = strings.TrimPrefix(r.URL.RawPath, "/"+name)
	return s.Lane(name)
}

// Lanes lists the lanes. A server that was given none has one, with no name.
func (s *Server) Lanes() []*Lane { return s.lanes }

// Reset puts a lane back as it was when the server started, and lets go of the requests that it held.
func (s *Server) Reset(l *Lane) { l.reset(s.newModel()) }

// Lane returns the lane that has a name, or nil.
func (s *Server) Lane(name string) *Lane {
	for _, l := range s.lanes {
		if l.Name == name {
			return l
		}
	}
	return nil
}

// StartClock starts the faults' clock at a reading of the clock, in place of at the first request.
func (s *Server) StartClock(at time.Duration) {
	for _, l := range s.lanes {
		l.mu.Lock()
		l.timeline.start(at)
		l.unlock()
	}
}
