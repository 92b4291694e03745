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
	origin message.Origin
	peer   message.Origin // what to connect to: the origin, a proxy, or a stand-in
	unix   string         // in place of peer
	secure bool
	tls    *tls.Config
	err    error

	proxy     *url.URL
	proxyAuth string // a header line, or nothing
	tunnel    bool   // ask the proxy to CONNECT

	// What an HTTP/1.1 request gains on this route.
	targetPrefix, proxyLine string
	reuse                   reuse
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
	r := &route{origin: origin, secure: origin.TLS}
	if o.Divert.takes(origin) {
		r.secure, r.reuse.trusted = false, true
		r.peer.Host, r.peer.Port, r.err = net.SplitHostPort(o.Divert.Address)
		return r
	}
	r.peer, _ = o.redirect(origin)
	r.unix, r.tls = o.UnixSocket, o.tlsConfig(origin, protocol)
	if r.proxy, r.err = o.ProxyFor(origin); r.proxy == nil {
		return r
	}
	r.peer, r.tunnel = message.OriginOf(r.proxy), origin.TLS || protocol == h2
	if r.proxy.User != nil {
		r.proxyAuth = "Proxy-Authorization: " + message.BasicAuth(r.proxy.User) + "\r\n"
	}
	if !r.tunnel {
		r.targetPrefix, r.proxyLine = "http://"+strings.TrimSuffix(origin.Address(), ":80"), r.proxyAuth
	}
	return r
}
