package testkit

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"sync"
	"testing"
)

// Listen opens a loopback port until the test ends.
func Listen(t testing.TB) net.Listener {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

// ClosedAddress returns a loopback address that refuses connections. It is the client's end of a connection
// that stays open until the process exits, so nothing listens on the port and no other listener can be given it.
func ClosedAddress() string { return reservedPort().client.LocalAddr().String() }

// heldConnection keeps both ends reachable, because the garbage collector would close them.
type heldConnection struct {
	listener net.Listener
	client   net.Conn
}

var reservedPort = sync.OnceValue(func() heldConnection {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		panic(err)
	}
	// With a local address, the port is bound before connecting, and so is not shared with other outgoing connections.
	dialer := net.Dialer{LocalAddr: &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}}
	client, err := dialer.Dial("tcp", listener.Addr().String())
	if err != nil {
		panic(err)
	}
	return heldConnection{listener, client}
})

// RawServer runs script on each connection, and returns the server's http URL.
// When the test ends, it closes the connections and waits for the scripts to return.
func RawServer(t testing.TB, script func(Conn)) string {
	t.Helper()
	listener := Listen(t)
	var running sync.WaitGroup
	running.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			stop := context.AfterFunc(t.Context(), func() { _ = conn.Close() })
			running.Go(func() {
				defer stop()
				defer conn.Close()
				script(Conn{conn.(*net.TCPConn), bufio.NewReader(conn)})
			})
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		running.Wait()
	})
	return "http://" + listener.Addr().String()
}

// Conn is the server's end of a connection to a RawServer.
type Conn struct {
	*net.TCPConn
	in *bufio.Reader
}

// Next reads one whole request, or returns nil if the client has gone.
func (c Conn) Next() *http.Request {
	request, err := http.ReadRequest(c.in)
	if err != nil {
		return nil
	}
	if _, err := io.Copy(io.Discard, request.Body); err != nil {
		return nil
	}
	return request
}

// AwaitRequest waits for the first byte of a request. It returns false if the client has gone.
func (c Conn) AwaitRequest() bool {
	_, err := c.in.Peek(1)
	return err == nil
}

// Say writes text as it is.
func (c Conn) Say(text string) { _, _ = io.WriteString(c, text) }

// Wait returns when the client closes the connection.
func (c Conn) Wait() { _, _ = io.Copy(io.Discard, c.in) }
