// Package admin is the fault server's live page, its API and its metrics.
package admin

import (
	"crypto/subtle"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"stampede/internal/faultserver"
)

const adminTimeout = 10 * time.Second

// server is the fault server that is shown and controlled.
type server struct{ *faultserver.Server }

// Serve starts the live page, the API and the metrics on listener, until the
// fault server is closed. If token is not empty, changing anything takes it.
func Serve(faults *faultserver.Server, listener net.Listener, token string) {
	s := server{faults}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintln(w, "ok") })
	mux.Handle("GET /metrics", s.metrics())
	s.routeAPI(mux)
	s.routePage(mux)

	handler := http.NewCrossOriginProtection().Handler(requireToken(token, mux))
	if IsLoopback(listener.Addr()) {
		handler = requireLocalHost(handler)
	}
	s.ServeBeside(listener, &http.Server{Handler: withSafeHeaders(handler), ReadTimeout: adminTimeout, WriteTimeout: adminTimeout})
}

// IsLoopback reports whether only this machine can reach address.
func IsLoopback(address net.Addr) bool {
	tcp, ok := address.(*net.TCPAddr)
	return ok && tcp.IP.IsLoopback()
}

// requireLocalHost stops DNS rebinding, in which another site points its own
// name at this machine and so passes the browser's same-origin check.
func requireLocalHost(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host := strings.ToLower((&url.URL{Host: r.Host}).Hostname())
		address, err := netip.ParseAddr(host)
		isLocal := host == "localhost" || err == nil && address.IsLoopback()
		if !isLocal {
			writeError(w, http.StatusForbidden, "reach this address as localhost or 127.0.0.1")
			return
		}
		next.ServeHTTP(w, r)
	})
}

func requireToken(token string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reads := r.Method == http.MethodGet || r.Method == http.MethodHead
		hasToken := subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+token)) == 1
		if token != "" && !reads && !hasToken {
			w.Header().Set("WWW-Authenticate", "Bearer")
			writeError(w, http.StatusUnauthorized,
				"the controls need the token: add #token=TOKEN to the page's address, or send Authorization: Bearer TOKEN")
			return
		}
		next.ServeHTTP(w, r)
	})
}

func withSafeHeaders(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Framing would let another site have the user click the buttons.
		w.Header().Set("Content-Security-Policy", "default-src 'self'; img-src data:; frame-ancestors 'none'")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}
