package transport

import (
	"context"
	"net"
	"net/http"
	"time"
)

// clientConn opens a connection and hands it to net/http, with TLS already in
// place, so that both kinds of client connect in the same way.
func (n *Network) clientConn(origin Origin, expiry time.Duration) (*http.ClientConn, error) {
	protocol, protocols := http1, new(http.Protocols)
	protocols.SetHTTP1(!n.options.HTTP2)
	if protocols.SetUnencryptedHTTP2(n.options.HTTP2); n.options.HTTP2 {
		protocol = h2
	}
	route := n.route(origin, protocol)
	raw, stream, err := n.connect(route, expiry, new(Reply))
	if err != nil {
		return nil, err
	}
	settings := &http.Transport{
		DisableCompression: true,
		Protocols:          protocols,
		DialContext: func(context.Context, string, string) (net.Conn, error) {
			return &lentConn{Conn: stream, raw: raw, network: n}, nil
		},
	}
	if route.targetPrefix != "" {
		settings.Proxy = http.ProxyURL(route.proxy)
	}
	return settings.NewClientConn(n.ctx, "http", origin.address())
}

// lentConn keeps the network's count right when net/http closes it.
type lentConn struct {
	net.Conn
	raw     net.Conn
	network *Network
}

func (c *lentConn) Close() error {
	c.network.release(c.raw)
	return nil
}
