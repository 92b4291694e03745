package transport

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net/url"
	"regexp"
	"strings"

	"stampede/internal/message"
)

// Options is how to reach the servers of one run.
type Options struct {
	HTTP2 bool
	// Connections is how many HTTP/2 connections each origin gets, or zero for as many as the load needs.
	Connections int
	// Streams is the most requests in flight on each of them, or zero for DefaultStreams.
	Streams     int
	NoKeepAlive bool

	Insecure    bool           // accept any certificate
	Roots       *x509.CertPool // nil for the system's
	Certificate *tls.Certificate

	UnixSocket string
	ConnectTo  []Redirection
	// Proxy returns the HTTP proxy for a URL, or nil for none.
	Proxy  func(*url.URL) (*url.URL, error)
	Divert *Diversion
}

// Diversion sends every request for an origin to a fault server, without TLS.
type Diversion struct {
	Origin  message.Origin
	Address string
}

// applies reports whether requests for origin are diverted, as they are even after a redirect from elsewhere.
func (d *Diversion) applies(origin message.Origin) bool {
	origin.Foreign = false
	return d != nil && d.Origin == origin
}

// DefaultStreams is the fewest concurrent streams that RFC 9113 advises servers to allow.
const DefaultStreams = 100

// Redirection connects somewhere other than a URL says, and changes nothing in
// the request or in TLS. An empty Host or Port matches any, and an empty ToHost or
// ToPort leaves that part unchanged.
type Redirection struct{ Host, Port, ToHost, ToPort string }

var redirection = regexp.MustCompile(`^(\[[^\]]+\]|[^:]*):(\d{0,5}):(\[[^\]]+\]|[^:]*):(\d{0,5})$`)

// ParseRedirection reads HOST:PORT:TO-HOST:TO-PORT, as curl's --connect-to does.
func ParseRedirection(text string) (Redirection, error) {
	parts := redirection.FindStringSubmatch(strings.ToLower(text))
	if parts == nil {
		return Redirection{}, errors.New("write HOST:PORT:TO-HOST:TO-PORT, " +
			"as in api.example.com:443:127.0.0.1:8443; any part may be empty")
	}
	return Redirection{
		Host:   strings.Trim(parts[1], "[]"),
		Port:   parts[2],
		ToHost: strings.Trim(parts[3], "[]"),
		ToPort: parts[4],
	}, nil
}

// ProxyFor returns the proxy that requests to origin go through, or nil.
func (o *Options) ProxyFor(origin message.Origin) (*url.URL, error) {
	if o.Proxy == nil || o.Reroutes(origin) {
		return nil, nil
	}
	proxy, err := o.Proxy(&url.URL{Scheme: origin.Scheme(), Host: origin.Address()})
	if err != nil || proxy != nil && proxy.Scheme != "http" {
		return nil, errors.New("the proxy in HTTP_PROXY or HTTPS_PROXY must be an http:// URL; " +
			"to connect without it, name the host in NO_PROXY")
	}
	return proxy, nil
}

// Reroutes reports whether connections for origin go somewhere that the user has named.
func (o *Options) Reroutes(origin message.Origin) bool {
	_, redirected := o.redirect(origin)
	return redirected || o.UnixSocket != ""
}

func (o *Options) redirect(origin message.Origin) (message.Origin, bool) {
	for _, r := range o.ConnectTo {
		if cmp.Or(r.Host, origin.Host) == origin.Host && cmp.Or(r.Port, origin.Port) == origin.Port {
			return message.Origin{Host: cmp.Or(r.ToHost, origin.Host), Port: cmp.Or(r.ToPort, origin.Port)}, true
		}
	}
	return origin, false
}
