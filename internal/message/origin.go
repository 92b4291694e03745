package message

import (
	"net"
	"net/url"
)

// Origin is a server that requests go to.
type Origin struct {
	TLS  bool
	Host string // a name or an address, without brackets
	Port string
	// Foreign marks a server that a redirect named. It is shown no client certificate.
	Foreign bool
}

// Address is the host and the port, as net.Dial takes them.
func (o Origin) Address() string { return net.JoinHostPort(o.Host, o.Port) }

// Scheme is http or https.
func (o Origin) Scheme() string {
	if o.TLS {
		return "https"
	}
	return "http"
}

// OriginOf returns the server that an http or https URL names.
func OriginOf(u *url.URL) Origin {
	origin := Origin{TLS: u.Scheme == "https", Host: u.Hostname(), Port: u.Port()}
	switch {
	case origin.Port != "":
	case origin.TLS:
		origin.Port = "443"
	default:
		origin.Port = "80"
	}
	return origin
}
