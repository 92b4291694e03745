package transport

import (
	"bytes"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"

	"stampede/internal/outcome"
	"stampede/internal/testkit"
)

// anyServer speaks HTTP/1.1 and HTTP/2, over TLS or not.
func anyServer(t *testing.T, secure bool, handler http.HandlerFunc) *httptest.Server {
	t.Helper()
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog, server.Config.HTTP2 = log.New(io.Discard, "", 0), &http.HTTP2Config{MaxConcurrentStreams: 10}
	if server.EnableHTTP2 = secure; secure {
		server.StartTLS()
	} else {
		server.Config.Protocols = new(http.Protocols)
		server.Config.Protocols.SetHTTP1(true)
		server.Config.Protocols.SetUnencryptedHTTP2(true)
		server.Start()
	}
	t.Cleanup(server.Close)
	return server
}

// inParallel makes so many attempts on each of so many lanes, and counts their outcomes.
func (c *client) inParallel(lanes, each int) map[outcome.Outcome]int {
	var mu sync.Mutex
	var running sync.WaitGroup
	outcomes := map[outcome.Outcome]int{}
	for range lanes {
		own := *c
		own.lane = c.network.NewLane()
		running.Go(func() {
			for range each {
				reply := own.send()
				mu.Lock()
				outcomes[reply.Outcome]++
				mu.Unlock()
			}
		})
	}
	running.Wait()
	return outcomes
}

func TestHTTP2CarriesBodiesAndHeadersOfAnySize(t *testing.T) {
	for _, secure := range []bool{false, true} {
		c := newClient(t, anyServer(t, secure, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			w.Header().Set("Location", r.Proto+" "+r.Host+" "+strconv.Itoa(len(r.Header.Get("X-Big"))))
			_, _ = w.Write(body)
		}).URL, Options{HTTP2: true, Insecure: true})
		for _, size := range []int{0, 1, initialWindow + 1, 5 << 20} {
			c.post(size)
			c.message.Header = append(c.message.Header, "Connection: keep-alive\r\nX-Big: "+strings.Repeat("é", 20_000)+"\r\n"...)
			reply := c.send()
			testkit.Equal(t, "echo", []any{reply.Outcome, reply.BodyBytes, string(reply.Location)}, []any{outcome.Outcome(200), int64(size), "HTTP/2.0 test 40000"})
		}
		testkit.Equal(t, "uploads at once", c.inParallel(4, 1), map[outcome.Outcome]int{200: 4})
	}
}

func TestHTTP2KeepsToItsConnectionsAndStreams(t *testing.T) {
	for options, want := range map[*Options]struct{ connections, atOnce int }{
		{HTTP2: true, Connections: 3, Streams: 2}: {3, 6},
		{HTTP2: true, Connections: 1}:             {1, 10}, // the server's limit
		{HTTP2: true}:                             {3, 30},
	} {
		var inFlight, peak atomic.Int64
		full := make(chan struct{})
		fill := sync.OnceFunc(func() { close(full) })
		c := newClient(t, anyServer(t, false, func(http.ResponseWriter, *http.Request) {
			defer inFlight.Add(-1)
			if n := inFlight.Add(1); n >= int64(want.atOnce) {
				peak.Store(max(n, peak.Load()))
				fill()
			}
			<-full
		}).URL, *options)
		testkit.Equal(t, "outcomes", c.inParallel(30, 5), map[outcome.Outcome]int{200: 150})
		testkit.Equal(t, "connections, at once", []int{c.network.Connections().Peak, int(peak.Load())}, []int{want.connections, want.atOnce})
	}
}

// rawHTTP2 runs script for each request, and stops when that returns false.
func rawHTTP2(t *testing.T, script func(f *http2.Framer, id uint32) bool) string {
	return testkit.RawServer(t, func(c testkit.Conn) {
		_, _ = io.CopyN(io.Discard, c, int64(len(http2.ClientPreface)))
		f := http2.NewFramer(c, c)
		_ = f.WriteSettings()
		for {
			frame, err := f.ReadFrame()
			if err != nil || frame.Header().Type == http2.FrameHeaders && !script(f, frame.Header().StreamID) {
				return
			}
		}
	})
}

func writeHead(f *http2.Framer, id uint32, end bool, fields ...string) {
	var block bytes.Buffer
	for pair := range slices.Chunk(fields, 2) {
		_ = hpack.NewEncoder(&block).WriteField(hpack.HeaderField{Name: pair[0], Value: pair[1], Sensitive: true})
	}
	_ = f.WriteHeaders(http2.HeadersFrameParam{StreamID: id, BlockFragment: block.Bytes(), EndHeaders: true, EndStream: end})
}

func TestAGracefulGoAwayLosesNoCallAndRepeatsNone(t *testing.T) {
	var processed atomic.Int64
	c := newClient(t, rawHTTP2(t, func(f *http2.Framer, id uint32) bool {
		if id == 5 {
			_ = f.WriteGoAway(5, http2.ErrCodeNo, nil)
		}
		if id <= 5 {
			processed.Add(1)
			writeHead(f, id, true, ":status", "200")
		}
		return true
	}), Options{HTTP2: true})
	testkit.Equal(t, "outcomes", c.inParallel(20, 10), map[outcome.Outcome]int{200: 200})
	testkit.Equal(t, "processed", processed.Load(), 200)
}

func TestHTTP2FailuresAreSentOnce(t *testing.T) {
	for name, c := range map[string]struct {
		script func(f *http2.Framer, id uint32)
		want   outcome.Outcome
		sends  int64
	}{
		"reset":        {func(f *http2.Framer, id uint32) { _ = f.WriteRSTStream(id, http2.ErrCodeInternal) }, outcome.Reset, 1},
		"refused":      {func(f *http2.Framer, id uint32) { _ = f.WriteRSTStream(id, http2.ErrCodeRefusedStream) }, outcome.Reset, 1 + maxRefusals},
		"short":        {func(f *http2.Framer, id uint32) { writeHead(f, id, true, ":status", "200", "content-length", "5") }, outcome.Truncated, 1},
		"no status":    {func(f *http2.Framer, id uint32) { writeHead(f, id, true, "a", "b") }, outcome.Malformed, 1},
		"data first":   {func(f *http2.Framer, id uint32) { _ = f.WriteData(id, true, nil) }, outcome.Malformed, 1},
		"not finished": {func(f *http2.Framer, id uint32) { _ = f.WriteGoAway(id, http2.ErrCodeNo, nil) }, outcome.Timeout, 1},
	} {
		var sends atomic.Int64
		client := newClient(t, rawHTTP2(t, func(f *http2.Framer, id uint32) bool {
			sends.Add(1)
			c.script(f, id)
			return true
		}), Options{HTTP2: true})
		if c.want == outcome.Timeout {
			client.timeout = time.Second
		}
		reply := client.send()
		testkit.Equal(t, name, []any{reply.Outcome, sends.Load(), int64(reply.Resent)}, []any{c.want, c.sends, c.sends - 1})
	}
}

func TestAServerWithoutHTTP2IsNamed(t *testing.T) {
	plain := httptest.NewServer(http.NotFoundHandler())
	defer plain.Close()
	testkit.ErrorContains(t, newClient(t, plain.URL, Options{HTTP2: true}).send().Err, "try --http 1.1")
}
