package transport

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"stampede/internal/clock"
	"stampede/internal/message"
)

// dial opens a connection along a route, up to where TLS would start, and records in
// response how long that took. The caller must release the connection.
func (n *Network) dial(r *route, expiry time.Duration, response *message.Response) (net.Conn, error) {
	began := clock.Now()
	conn, err := n.dialPeer(r, expiry)
	if err != nil {
		return nil, &dialError{err}
	}
	if err := n.track(conn); err != nil {
		return nil, &dialError{err}
	}
	if r.tunnel {
		if err := openTunnel(conn, r, expiry); err != nil {
			n.release(conn)
			return nil, &dialError{err}
		}
	}
	response.Connect = clock.Now() - began
	return conn, nil
}

func (n *Network) dialPeer(r *route, expiry time.Duration) (net.Conn, error) {
	if r.err != nil {
		return nil, r.err
	}
	ctx, cancel := context.WithDeadline(n.ctx, clock.Time(expiry))
	defer cancel()
	if r.unixSocket != "" {
		return dialer.DialContext(ctx, "unix", r.unixSocket)
	}
	return n.resolver.dial(ctx, r.peer)
}

// Keep-alive probes would cost four system calls per connection, and a timeout
// finds a dead peer sooner.
var dialer = net.Dialer{KeepAlive: -1}

// openTunnel asks the proxy at the other end of conn to connect it to the route's origin.
func openTunnel(conn net.Conn, r *route, expiry time.Duration) error {
	_ = conn.SetDeadline(clock.Time(expiry))
	_, err := fmt.Fprintf(conn, "CONNECT %[1]s HTTP/1.1\r\nHost: %[1]s\r\n%s\r\n", r.origin.Address(), r.proxyAuth)
	if err != nil {
		return err
	}
	// Read one byte at a time, because an h2c server's first frame may directly follow the proxy's response.
	var response responseReader
	if err := response.readHead(bufio.NewReader(oneByteReader{conn})); err != nil {
		return fmt.Errorf("the proxy did not respond to CONNECT: %w", err)
	}
	if !is2xx(response.status) {
		return fmt.Errorf("the proxy refused the tunnel with %d %s", response.status, http.StatusText(response.status))
	}
	return conn.SetDeadline(time.Time{})
}

type oneByteReader struct{ io.Reader }

func (r oneByteReader) Read(p []byte) (int, error) { return r.Reader.Read(p[:1]) }

// connect dials, and starts TLS if the route has it. The caller reads and writes stream, and releases raw.
func (n *Network) connect(r *route, expiry time.Duration, response *message.Response) (raw, stream net.Conn, err error) {
	raw, err = n.dial(r, expiry, response)
	if err != nil || !r.secure {
		return raw, raw, err
	}
	_ = raw.SetDeadline(clock.Time(expiry))
	stream, err = n.handshake(raw, r, response)
	if err != nil {
		n.release(raw)
		return nil, nil, err
	}
	_ = raw.SetDeadline(time.Time{})
	return raw, stream, nil
}
