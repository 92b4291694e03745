package transport

import (
	"context"
	"net"
	"net/http"
	"time"

	"stampede/internal/clock"
)

// The protocols, by their names in TLS.
const (
	http1 = "http/1.1"
)

// clientConn opens a connection and hands it to net/http, with TLS already in
// place, so that both kinds of client connect in the same way.
func (n *Network) clientConn(origin Origin, protocol string, expiry time.Duration, reply *Reply) (*http.ClientConn, error) {
	raw, err := n.dial(origin, expiry, reply)
	if err != nil {
		return nil, err
	}
	stream := raw
	if origin.TLS {
		_ = raw.SetDeadline(clock.Time(expiry))
		if stream, err = n.handshake(raw, origin, protocol, reply); err != nil {
			n.release(raw)
			return nil, err
		}
		_ = raw.SetDeadline(time.Time{})
	}
	settings := &http.Transport{
		DisableCompression: true,
		DialContext: func(context.Context, string, string) (net.Conn, error) {
			return &lentConn{Conn: stream, raw: raw, network: n}, nil
		},
	}
	return settings.NewClientConn(n.ctx, "http", net.JoinHostPort(origin.Host, origin.Port))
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
