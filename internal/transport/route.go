package transport

import (
	"crypto/tls"
	"encoding/base64"
	"net"
	"net/url"
	"strings"
)

// The protocols, by their names in TLS.
const (
	http1 = "http/1.1"
	h2    = "h2"
)

// route is how to reach one origin.
type route struct {
	origin Origin
	peer   Origin // what to connect to: the origin, a proxy, or a stand-in
	unix   string // in place of peer
	secure bool
	tls    *tls.Config
	err    error

	proxy     *url.URL
	proxyAuth string // a header line, or nothing
	tunnel    bool   // ask the proxy to CONNECT

	// What an HTTP/1.1 request gains on this route.
	targetPrefix string
	lastLines    string // ends with the blank line
}

type routeKey struct {
	origin   Origin
	protocol string
}

func (n *Network) route(origin Origin, protocol string) *route {
	if known, ok := n.routes.Load(routeKey{origin, protocol}); ok {
		return known.(*route)
	}
	r := n.options.newRoute(origin, protocol)
	if !origin.Foreign { // a server could name new ones without end
		n.routes.Store(routeKey{origin, protocol}, r)
	}
	return r
}

func (o *Options) newRoute(origin Origin, protocol string) *route {
	r := &route{origin: origin, secure: origin.TLS, lastLines: "\r\n"}
	if o.NoKeepAlive {
		r.lastLines = "Connection: close\r\n\r\n"
	}
	if o.Divert != "" && !origin.Foreign {
		r.secure = false
		r.peer.Host, r.peer.Port, r.err = net.SplitHostPort(o.Divert)
		return r
	}
	r.peer, _ = o.redirect(origin)
	r.tls = &tls.Config{ServerName: origin.Host, InsecureSkipVerify: o.Insecure, RootCAs: o.Roots, NextProtos: []string{protocol}}
	if r.unix = o.UnixSocket; o.Certificate != nil && !origin.Foreign {
		r.tls.Certificates = []tls.Certificate{*o.Certificate}
	}
	if r.proxy, r.err = o.ProxyFor(origin); r.proxy == nil {
		return r
	}
	r.peer, r.tunnel = OriginOf(r.proxy), origin.TLS || protocol == h2
	if r.proxy.User != nil {
		r.proxyAuth = "Proxy-Authorization: " + BasicAuth(r.proxy.User) + "\r\n"
	}
	if !r.tunnel {
		r.targetPrefix, r.lastLines = "http://"+strings.TrimSuffix(origin.address(), ":80"), r.proxyAuth+r.lastLines
	}
	return r
}

// BasicAuth is the value of an Authorization header for a URL's credentials.
func BasicAuth(user *url.Userinfo) string {
	password, _ := user.Password()
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password))
}
