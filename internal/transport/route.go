package transport

import (
	"crypto/tls"
	"net"
	"net/url"
	"strings"

	"stampede/internal/message"
)

// The protocols, by their names in TLS.
const (
	http1 = "http/1.1"
	h2    = "h2"
)

// route is how to reach one origin.
type route struct {
	origin     message.Origin
	peer       message.Origin // what to connect to: the origin, a proxy, a fault server or a --connect-to address
	unixSocket string         // if set, used in place of peer
	secure     bool
	tls        *tls.Config
	err        error // why the route cannot be used

	proxy     *url.URL
	proxyAuth string // a header line, or nothing
	tunnel    bool   // ask the proxy to CONNECT

	// These are for HTTP/1.1. The strings are empty unless a proxy is used without a tunnel.
	targetPrefix string // makes the request's target an absolute URL
	proxyLine    string // is added to the request's header
	reuse        reuseGuard
}

// maxForeignRoutes bounds the routes kept for redirects, since a server could name new ones without end.
const maxForeignRoutes = 1000

type routeKey struct {
	origin   message.Origin
	protocol string
}

func (n *Network) route(origin message.Origin, protocol string) *route {
	if known, ok := n.routes.Load(routeKey{origin, protocol}); ok {
		return known.(*route)
	}
	r := n.options.newRoute(origin, protocol)
	r.reuse.stops = &n.reuseStops
	if origin.Foreign && n.foreignRoutes.Add(1) > maxForeignRoutes {
		return r
	}
	known, _ := n.routes.LoadOrStore(routeKey{origin, protocol}, r)
	return known.(*route)
}

func (o *Options) newRoute(origin message.Origin, protocol string) *route {
	r := &route{origin: origin}
	if o.Divert.applies(origin) {
		r.reuse.trusted = true
		r.peer.Host, r.peer.Port, r.err = net.SplitHostPort(o.Divert.Address)
		return r
	}
	r.secure = origin.TLS
	r.peer, _ = o.redirect(origin)
	r.unixSocket = o.UnixSocket
	r.tls = o.tlsConfig(origin, protocol)
	r.proxy, r.err = o.ProxyFor(origin)
	if r.proxy == nil {
		return r
	}
	r.peer = message.OriginOf(r.proxy)
	r.tunnel = origin.TLS || protocol == h2
	if r.proxy.User != nil {
		r.proxyAuth = "Proxy-Authorization: " + message.BasicAuth(r.proxy.User) + "\r\n"
	}
	if !r.tunnel {
		r.targetPrefix = "http://" + strings.TrimSuffix(origin.Address(), ":80")
		r.proxyLine = r.proxyAuth
	}
	return r
}
