package transport

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/net/http2"

	"stampede/internal/outcome"
	"stampede/internal/testkit"
)

func TestHTTP2CarriesBodiesAndHeadersOfAnySize(t *testing.T) {
	for _, secure := range []bool{false, true} {
		c := newClient(t, anyServer(t, secure, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			w.Header().Set("Location", r.Proto+" "+r.Host+" "+strconv.Itoa(len(r.Header.Get("X-Big"))))
			_, _ = w.Write(body)
		}).URL, Options{HTTP2: true, Insecure: true})
		for _, size := range []int{0, 1, initialWindow + 1, 5 << 20} {
			c.post(size)
			c.request.Header = append(c.request.Header, "Connection: keep-alive\r\nTE: gzip\r\n"...)
			c.request.Header = append(c.request.Header, "X-Big: "+strings.Repeat("é", 20_000)+"\r\n"...)
			response := c.send()
			testkit.Equal(t, "outcome", response.Outcome, 200)
			testkit.Equal(t, "bytes echoed", response.BodyBytes, int64(size))
			testkit.Equal(t, "protocol, host and header size", string(response.Location), "HTTP/2.0 test 40000")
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
		testkit.Equal(t, "connections", c.network.Connections().Peak, want.connections)
		testkit.Equal(t, "requests at once", int(peak.Load()), want.atOnce)
	}
}

func TestAGracefulGoAwayLosesNoCallAndRepeatsNone(t *testing.T) {
	var processed atomic.Int64
	c := newClient(t, testkit.RawHTTP2(t, func(f *http2.Framer, id uint32) {
		if id == 5 {
			_ = f.WriteGoAway(5, http2.ErrCodeNo, nil)
		}
		if id <= 5 {
			processed.Add(1)
			testkit.WriteHead(f, id, true, ":status", "200")
		}
	}), Options{HTTP2: true})
	testkit.Equal(t, "outcomes", c.inParallel(20, 10), map[outcome.Outcome]int{200: 200})
	testkit.Equal(t, "processed", processed.Load(), 200)
}

func TestHTTP2FailuresAreSentOnce(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		script func(f *http2.Framer, id uint32)
		want   outcome.Outcome
		sends  int64
	}{
		"reset": {func(f *http2.Framer, id uint32) { _ = f.WriteRSTStream(id, http2.ErrCodeInternal) }, outcome.Reset, 1},
		"refused": {func(f *http2.Framer, id uint32) {
			_ = f.WriteRSTStream(id, http2.ErrCodeRefusedStream)
		}, outcome.Reset, 1 + maxRefusals},
		"short": {func(f *http2.Framer, id uint32) {
			testkit.WriteHead(f, id, true, ":status", "200", "content-length", "5")
		}, outcome.Truncated, 1},
		"no status":    {func(f *http2.Framer, id uint32) { testkit.WriteHead(f, id, true, "a", "b") }, outcome.Malformed, 1},
		"data first":   {func(f *http2.Framer, id uint32) { _ = f.WriteData(id, true, nil) }, outcome.Malformed, 1},
		"not finished": {func(f *http2.Framer, id uint32) { _ = f.WriteGoAway(id, http2.ErrCodeNo, nil) }, outcome.Timeout, 1},
	} {
		var sends atomic.Int64
		client := newClient(t, testkit.RawHTTP2(t, func(f *http2.Framer, id uint32) {
			sends.Add(1)
			c.script(f, id)
		}), Options{HTTP2: true})
		if c.want == outcome.Timeout {
			client.timeout = time.Second
		}
		response := client.send()
		testkit.Equal(t, name+": outcome", response.Outcome, c.want)
		testkit.Equal(t, name+": sends", sends.Load(), c.sends)
		testkit.Equal(t, name+": resent", int64(response.Resent), c.sends-1)
	}
}

func TestAServerWithoutHTTP2IsNamed(t *testing.T) {
	plain := httptest.NewServer(http.NotFoundHandler())
	defer plain.Close()
	testkit.ErrorContains(t, newClient(t, plain.URL, Options{HTTP2: true}).send().Err, "try --http 1.1")
}

func TestAConnectionThatEndsBeforeItsSettingsIsClosedNotMalformed(t *testing.T) {
	for name, script := range map[string]func(testkit.Conn){
		"close":       func(testkit.Conn) {},
		"half of one": func(c testkit.Conn) { c.Say("\x00\x00\x06\x04") },
		"GOAWAY":      func(c testkit.Conn) { _ = http2.NewFramer(c, c).WriteGoAway(0, http2.ErrCodeNo, nil) },
	} {
		response := newClient(t, testkit.RawServer(t, func(c testkit.Conn) {
			script(c)
			_ = c.CloseWrite()
			c.Wait()
		}), Options{HTTP2: true}).send()
		testkit.Equal(t, name, []any{response.Outcome, response.Written}, []any{outcome.Closed, false})
	}
}

func TestARequestIsResentOnlyIfMayResendAllows(t *testing.T) {
	var sends atomic.Int64
	c := newClient(t, testkit.RawHTTP2(t, func(f *http2.Framer, id uint32) {
		sends.Add(1)
		_ = f.WriteRSTStream(id, http2.ErrCodeRefusedStream)
	}), Options{HTTP2: true})
	c.request.MayResend = func() bool { return sends.Load() < 2 }
	response := c.send()
	testkit.Equal(t, "outcome", response.Outcome, outcome.Cancelled)
	testkit.Equal(t, "sends", sends.Load(), 2)
	testkit.Equal(t, "resent", response.Resent, 1)
}

func TestASlowServerKeepsItsConnectionAndIsPingedOnce(t *testing.T) {
	t.Parallel()
	var pings, settings atomic.Int64
	c := newClient(t, testkit.RawHTTP2Frames(t, func(f *http2.Framer, frame http2.Frame) {
		switch header := frame.Header(); {
		case header.Type == http2.FrameHeaders && header.StreamID == 1:
			testkit.WriteHead(f, 1, true, ":status", "200")
		case header.Type == http2.FramePing:
			pings.Add(1)
		case header.Type == http2.FrameSettings && header.Length == 0 && header.Flags == 0:
			settings.Add(1)
		}
	}), Options{HTTP2: true})
	testkit.Equal(t, "the one response", c.send().Outcome, 200)
	conn := c.network.http2Pool(c.request.Origin).conns[0]
	conn.rtt = 200 * time.Millisecond // which gives the server nearly a second to acknowledge a probe
	probeEnded := func() bool {
		conn.mu.Lock()
		defer conn.mu.Unlock()
		return !conn.probing
	}
	c.timeout = 50 * time.Millisecond
	testkit.Eventually(t, "two probes", func() bool {
		testkit.Equal(t, "outcomes", c.inParallel(5, 1), map[outcome.Outcome]int{outcome.Timeout: 5})
		testkit.Eventually(t, "the probe to end", probeEnded)
		return pings.Load()+settings.Load() >= 2
	})
	testkit.Equal(t, "connections", c.network.Connections().Opened, 1)
	testkit.Equal(t, "pings", pings.Load(), 1)
	testkit.Equal(t, "empty settings", settings.Load(), 1)
}
