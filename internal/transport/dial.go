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

// dial opens a tracked connection along a route, up to where TLS would start,
// and notes in reply how long that took.
func (n *Network) dial(r *route, expiry time.Duration, reply *message.Response) (net.Conn, error) {
	began := clock.Now()
	ctx, cancel := context.WithDeadline(n.ctx, clock.Time(expiry))
	defer cancel()
	var conn net.Conn
	err := r.err
	switch {
	case err != nil:
	case r.unix != "":
		conn, err = dialer.DialContext(ctx, "unix", r.unix)
	default:
		conn, err = n.names.dial(ctx, r.peer)
	}
	if err == nil {
		err = n.track(conn)
	}
	if err == nil && r.tunnel {
		if err = openTunnel(conn, r, expiry); err != nil {
			n.release(conn)
		}
	}
	if err != nil {
		return nil, &dialError{err}
	}
	reply.Connect = clock.Now() - began
	return conn, nil
}

// Keep-alive probes would cost four system calls per connection, and a timeout
// finds a dead peer sooner.
var dialer = net.Dialer{KeepAlive: -1}

func openTunnel(conn net.Conn, r *route, expiry time.Duration) error {
	_ = conn.SetDeadline(clock.Time(expiry))
	if _, err := io.WriteString(conn, fmt.Sprintf("CONNECT %[1]s HTTP/1.1\r\nHost: %[1]s\r\n%s\r\n", r.origin.Address(), r.proxyAuth)); err != nil {
		return err
	}
	// A byte at a time, since an h2c server may speak right behind the proxy's answer.
	var answer answerReader
	if err := answer.readHead(bufio.NewReader(oneByteReader{conn})); err != nil {
		return fmt.Errorf("the proxy did not answer: %w", err)
	}
	if answer.status/100 != 2 {
		return fmt.Errorf("the proxy refused the tunnel with %d %s", answer.status, http.StatusText(answer.status))
	}
	return conn.SetDeadline(time.Time{})
}

type oneByteReader struct{ io.Reader }

func (r oneByteReader) Read(p []byte) (int, error) { return r.Reader.Read(p[:1]) }

// connect is dial and any handshake. It returns the connection to release, and the one to use.
func (n *Network) connect(r *route, expiry time.Duration, reply *message.Response) (raw, stream net.Conn, err error) {
	if raw, err = n.dial(r, expiry, reply); err != nil || !r.secure {
		return raw, raw, err
	}
	_ = raw.SetDeadline(clock.Time(expiry))
	if stream, err = n.handshake(raw, r, reply); err != nil {
		n.release(raw)
		return nil, nil, err
	}
	_ = raw.SetDeadline(time.Time{})
	return raw, stream, nil
}
