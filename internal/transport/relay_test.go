package transport

import (
	"io"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/net/http2"

	"stampede/internal/message"
	"stampede/internal/testkit"
)

func newRelay(t *testing.T, options Options) *Relay {
	relay := NewRelay(options, time.Minute)
	t.Cleanup(relay.Close)
	return relay
}

// startStreaming relays a request whose client sends one message, and then waits with its side open.
func startStreaming(t *testing.T, relay *Relay, url, contentType string) *http.Response {
	t.Helper()
	body, client := io.Pipe()
	t.Cleanup(func() { _ = client.Close() })
	go func() { _, _ = io.WriteString(client, "message") }()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, body)
	testkit.NoError(t, err)
	request.ContentLength = -1
	request.Header.Set("Content-Type", contentType)
	response, err := relay.RoundTrip(request)
	testkit.NoError(t, err)
	t.Cleanup(func() { _ = response.Body.Close() })
	return response
}

func TestAGRPCResponseEndsWhileItsClientIsStillSending(t *testing.T) {
	response := startStreaming(t, newRelay(t, Options{HTTP2: true}), testkit.RawHTTP2(t, func(f *http2.Framer, id uint32) {
		testkit.WriteHead(f, id, true, ":status", "200", "grpc-status", "14")
	}), "application/grpc")
	_, err := io.ReadAll(response.Body)
	testkit.Equal(t, "error, length", []any{err, response.ContentLength}, []any{nil, int64(0)})
}

func TestAnEarlyResponseIsMarkedToBePassedOnAtOnce(t *testing.T) {
	response := startStreaming(t, newRelay(t, Options{}), testkit.RawServer(t, func(c testkit.Conn) {
		c.Say(okResponse)
		c.Wait()
	}), "text/plain")
	testkit.Equal(t, "length", response.ContentLength, -1)
}

func TestAStreamingRequestThatCrossedAGoAwayIsSentAgainAtOnce(t *testing.T) {
	var messages atomic.Int64
	url := testkit.RawHTTP2Frames(t, func(f *http2.Framer, frame http2.Frame) {
		switch id := frame.Header().StreamID; {
		case frame.Header().Type != http2.FrameData:
		case messages.Add(1) == 2:
			_ = f.WriteGoAway(1, http2.ErrCodeNo, nil)
		default:
			testkit.WriteHead(f, id, false, ":status", "200", "x-got", string(frame.(*http2.DataFrame).Data()))
		}
	})
	relay := newRelay(t, Options{HTTP2: true})
	startStreaming(t, relay, url, "text/plain")
	response := startStreaming(t, relay, url, "text/plain")
	testkit.Equal(t, "message, resent", []any{response.Header.Get("X-Got"), relay.Resent()}, []any{"message", int64(1)})
}

func TestConnectionsThatStayIdleAreClosed(t *testing.T) {
	c := newClient(t, anyServer(t, false, http.NotFound).URL, Options{})
	idle := &c.network.idle
	var conns [2]*http1Conn
	for i := range conns {
		conn, err := c.network.openHTTP1(c.request.Origin, forever, new(message.Response))
		testkit.NoError(t, err)
		conns[i] = conn
		idle.put(conn)
	}
	conns[0].idleSince -= idleTimeout
	idle.sweep()
	testkit.Equal(t, "open, idle", []int{len(c.network.open), idle.count}, []int{1, 1})
	testkit.Equal(t, "whether the newer is kept", idle.take(c.request.Origin) == conns[1], true)
}
