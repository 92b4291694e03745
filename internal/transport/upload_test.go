package transport

import (
	"io"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/net/http2"

	"stampede/internal/outcome"
	"stampede/internal/testkit"
)

// largeUpload is more than the buffers of a loopback connection hold.
const largeUpload = 32 << 20

func TestAnUploadGoesOnAfterAnEarlySuccess(t *testing.T) {
	for _, head := range []string{
		"HTTP/1.1 202 Accepted\r\n",
		"HTTP/1.0 202 Accepted\r\n",
		"HTTP/1.1 202 Accepted\r\nConnection: close\r\n",
	} {
		whole := make(chan bool, 1)
		c := newClient(t, testkit.RawServer(t, func(c testkit.Conn) {
			c.Say(head + "Content-Length: 0\r\n\r\n")
			whole <- c.Next() != nil
		}), Options{})
		c.post(largeUpload)
		got := c.send().Outcome
		c.network.Close()
		testkit.Equal(t, head, []any{got, <-whole}, []any{outcome.Outcome(202), true})
	}
}

func TestAnUploadThatAnEarlySuccessLeavesUnfinishedFails(t *testing.T) {
	t.Parallel()
	for want, end := range map[outcome.Outcome]func(testkit.Conn){
		outcome.Truncated: func(c testkit.Conn) { _, _ = io.CopyN(io.Discard, c, largeUpload/4) },
		outcome.Timeout:   func(testkit.Conn) { <-t.Context().Done() },
	} {
		c := newClient(t, testkit.RawServer(t, func(c testkit.Conn) {
			c.Say("HTTP/1.1 202 Accepted\r\nContent-Length: 0\r\n\r\n")
			end(c)
		}), Options{})
		c.post(largeUpload)
		if want == outcome.Timeout {
			c.timeout = 300 * time.Millisecond
		}
		testkit.Equal(t, "outcome", c.send().Outcome, want)
	}
}

func TestAServerMayDeclineTheRestOfAnUpload(t *testing.T) {
	t.Parallel()
	overBothProtocols(t, "unread", func(http.ResponseWriter, *http.Request) {}, func(t *testing.T, c *client) {
		c.post(largeUpload)
		sendsAs(200, "")(t, c)
	})
}

func TestAnHTTP2UploadGoesOnAfterAnEarlySuccess(t *testing.T) {
	const size = 2 << 20
	for name, c := range map[string]struct {
		status  string
		resetAt int // with INTERNAL_ERROR
		want    outcome.Outcome
		whole   bool
	}{
		"accepted":   {"202", 2 * size, 202, true},
		"refused":    {"413", 2 * size, 413, false},
		"broken off": {"202", size / 2, outcome.Truncated, false},
	} {
		var received atomic.Int64
		client := newClient(t, testkit.RawHTTP2Frames(t, func(f *http2.Framer, frame http2.Frame) {
			switch header := frame.Header(); {
			case header.Type == http2.FrameHeaders:
				testkit.WriteHead(f, header.StreamID, true, ":status", c.status)
			case header.Type != http2.FrameData:
			case received.Add(int64(header.Length)) >= int64(c.resetAt):
				_ = f.WriteRSTStream(header.StreamID, http2.ErrCodeInternal)
			default:
				_ = f.WriteWindowUpdate(0, header.Length)
				_ = f.WriteWindowUpdate(header.StreamID, header.Length)
			}
		}), Options{HTTP2: true})
		client.post(size)
		testkit.Equal(t, name, []any{client.send().Outcome, received.Load() == size}, []any{c.want, c.whole})
	}
}
