package main

import (
	"bytes"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/net/http2"

	"stampede/internal/testkit"
)

// aFaultThatNeverComes puts the proxy in front of the target, and does nothing else.
const aFaultThatNeverComes = "status:code=503,at=1h"

// directAndProxied runs test with the flags that reach a target each way.
func directAndProxied(t *testing.T, test func(t *testing.T, way ...string)) {
	t.Run("direct", func(t *testing.T) { test(t, "run") })
	t.Run("proxied", func(t *testing.T) { test(t, "run", "--fault", aFaultThatNeverComes) })
}

// h2cServer returns its URL, and a count of its connections.
func h2cServer(t *testing.T, streams int, handler http.HandlerFunc) (url string, connections *atomic.Int64) {
	connections = new(atomic.Int64)
	server := httptest.NewUnstartedServer(handler)
	server.Config.HTTP2 = &http.HTTP2Config{MaxConcurrentStreams: streams}
	server.Config.Protocols = new(http.Protocols)
	server.Config.Protocols.SetUnencryptedHTTP2(true)
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	server.Start()
	t.Cleanup(server.Close)
	return server.URL, connections
}

// untilDropped discards what is written once dropped is set.
type untilDropped struct {
	io.Writer
	dropped *atomic.Bool
}

func (w untilDropped) Write(p []byte) (int, error) {
	if w.dropped.Load() {
		return len(p), nil
	}
	return w.Writer.Write(p)
}

func TestAnHTTP2ConnectionThatSilentlyDiesIsReplaced(t *testing.T) {
	directAndProxied(t, func(t *testing.T, way ...string) {
		var served, accepted atomic.Int64
		var firstDropped atomic.Bool
		url, _ := h2cServer(t, 100, func(http.ResponseWriter, *http.Request) { firstDropped.Store(served.Add(1) > 10) })
		gateway := testkit.RawServer(t, func(client testkit.Conn) {
			dropped := new(atomic.Bool)
			if accepted.Add(1) == 1 {
				dropped = &firstDropped
			}
			server, err := net.Dial("tcp", strings.TrimPrefix(url, "http://"))
			if err != nil {
				return
			}
			defer server.Close()
			go func() { _, _ = io.Copy(untilDropped{client, dropped}, server) }()
			_, _ = io.Copy(untilDropped{server, dropped}, client)
		})
		flags := strings.Fields("--http 2 --rate 50 -n 60 --timeout 500ms --retry full:base=50ms,retries=8")
		file, _ := measured(t, 0, slices.Concat(way, []string{gateway}, flags)...)
		run := file.Runs[0]
		testkit.Equal(t, "succeeded", run.Calls.Succeeded, 60)
		testkit.Equal(t, "whether any attempt was lost", run.Attempts.Retries > 0, true)
	})
}

func TestAServerThatKeepsNoConnectionIsNamedAndNotBlamed(t *testing.T) {
	directAndProxied(t, func(t *testing.T, way ...string) {
		url := testkit.RawServer(t, func(c testkit.Conn) {
			if c.Next() != nil {
				c.Say("HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok")
				_ = c.CloseWrite()
				c.Wait()
			}
		})
		file, summary := measured(t, 0, append(way, url, "-c", "1", "-n", "100")...)
		run := file.Runs[0]
		testkit.Between(t, "succeeded", run.Calls.Succeeded, 95, 100)
		testkit.Equal(t, "requests sent", run.Attempts.Total+run.Attempts.Resent, 100)
		testkit.Equal(t, "timeouts", run.Attempts.Outcomes["timeout"], 0)
		testkit.Contains(t, summary, "stopped reusing connections")
	})
}

func TestConnectionCloseEndsTheConnection(t *testing.T) {
	directAndProxied(t, func(t *testing.T, way ...string) {
		for _, flags := range [][]string{
			{"-H", "Connection: close"},
			{"-H", "connection: {{choice Close close}}", "--no-keepalive"},
		} {
			var connections atomic.Int64
			url := testkit.RawServer(t, func(c testkit.Conn) {
				connections.Add(1)
				for r := c.Next(); r != nil; r = c.Next() { // it neither closes nor says that it will
					testkit.Equal(t, "Connection headers", len(r.Header["Connection"]), 1)
					c.Say("HTTP/1.1 204 No Content\r\n\r\n")
				}
			})
			file, _ := measured(t, 0, append(append(way, url, "-c", "1", "-n", "20"), flags...)...)
			testkit.Equal(t, "succeeded", file.Runs[0].Calls.Succeeded, 20)
			testkit.Equal(t, "connections", connections.Load(), 20)
		}
	})
}

func TestAnEarlyResponseLosesNoneOfAnUpload(t *testing.T) {
	body := "@" + testkit.File(t, "upload", strings.Repeat("x", 20<<20))
	directAndProxied(t, func(t *testing.T, way ...string) {
		whole := make(chan bool, 1)
		accepting := testkit.RawServer(t, func(c testkit.Conn) {
			c.Say("HTTP/1.1 202 Accepted\r\nContent-Length: 2\r\n\r\nok")
			whole <- c.Next() != nil
		})
		file, _ := measured(t, 0, append(way, accepting, "-n", "1", "--body", body)...)
		testkit.Equal(t, "outcomes", file.Runs[0].Attempts.Outcomes, map[string]int64{"202": 1})
		testkit.Equal(t, "whether the whole body arrived", <-whole, true)

		declining := httptest.NewServer(answering(http.StatusOK))
		defer declining.Close()
		file, _ = measured(t, 0, append(way, declining.URL, "-c", "1", "-n", "3", "--body", body)...)
		testkit.Equal(t, "outcomes where the body is not wanted", file.Runs[0].Attempts.Outcomes, map[string]int64{"200": 3})
	})
}

func TestAnEarlyRefusalOfAnUploadSpoilsNoLaterRequest(t *testing.T) {
	body := "@" + testkit.File(t, "upload", strings.Repeat("x", 1<<20))
	directAndProxied(t, func(t *testing.T, way ...string) {
		url := testkit.RawServer(t, func(c testkit.Conn) {
			for c.AwaitRequest() {
				c.Say("HTTP/1.1 413 Too Large\r\nContent-Length: 0\r\n\r\n")
				c.Next()
			}
		})
		file, _ := measured(t, 0, append(way, url, "-c", "1", "-n", "50", "--body", body, "--check", "status=413")...)
		testkit.Equal(t, "outcomes", file.Runs[0].Attempts.Outcomes, map[string]int64{"413": 50})
	})
}

func TestResentRequestsCountTowardsMaxAttempts(t *testing.T) {
	var sent atomic.Int64
	url := testkit.RawHTTP2(t, func(f *http2.Framer, id uint32) {
		sent.Add(1)
		_ = f.WriteRSTStream(id, http2.ErrCodeRefusedStream)
	})
	file, _ := measured(t, exitNoAnswer, "run", url, "--http", "2", "-c", "1", "-n", "100", "--max-attempts", "5")
	attempts := file.Runs[0].Attempts
	testkit.Equal(t, "sent, counted", []int64{sent.Load(), attempts.Total + attempts.Resent}, []int64{5, 5})
}

func TestTheProxyKeepsToItsHTTP2Connections(t *testing.T) {
	url, connections := h2cServer(t, 10, func(w http.ResponseWriter, r *http.Request) { _, _ = io.Copy(w, r.Body) })
	file, _ := measured(t, 0, "run", url, "--fault", aFaultThatNeverComes,
		"--http", "2", "--connections", "1", "--herd", "80", "--body", "a=1", "--check", "body=a=1")
	testkit.Equal(t, "succeeded, connections", []int64{file.Runs[0].Calls.Succeeded, connections.Load()}, []int64{80, 1})
}

func TestAGracefulGoAwayFailsNoCall(t *testing.T) {
	directAndProxied(t, func(t *testing.T, way ...string) {
		var processed, ignored atomic.Int64
		url := testkit.RawHTTP2(t, func(f *http2.Framer, id uint32) {
			if id > 5 {
				ignored.Add(1)
				return
			}
			processed.Add(1)
			testkit.WriteHead(f, id, true, ":status", "200")
			if id == 5 {
				_ = f.WriteGoAway(5, http2.ErrCodeNo, nil)
			}
		})
		file, _ := measured(t, 0, append(way, url, "--http", "2", "--herd", "30", "--body", "a=1")...)
		run := file.Runs[0]
		testkit.Equal(t, "succeeded, processed", []int64{run.Calls.Succeeded, processed.Load()}, []int64{30, 30})
		if seen := ignored.Load(); run.Attempts.Resent < seen {
			t.Errorf("%d counted as resent, and the server ignored %d", run.Attempts.Resent, seen)
		}
	})
}

func TestARedirectBackFromElsewhereMeetsTheFaultsAgain(t *testing.T) {
	var elsewhere atomic.Pointer[target]
	own := newTarget(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/" {
			http.Redirect(w, r, elsewhere.Load().URL, http.StatusFound)
		}
	})
	elsewhere.Store(newTarget(t, http.RedirectHandler(own.URL+"/back", http.StatusFound).ServeHTTP))
	file, _ := measured(t, 0, "run", own.URL, "-L", "-n", "1", "--fault", aFaultThatNeverComes)
	testkit.Equal(t, "arrivals at the proxy", file.Runs[0].Server.Arrivals, 2)
}

func TestAcceptEncodingIsSentAsGivenAndBodiesAreDecodedForChecks(t *testing.T) {
	const browsers = "gzip, deflate, br, zstd"
	for _, coding := range testkit.Codings {
		server := newTarget(t, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Encoding", coding.Name)
			_, _ = io.Copy(w, bytes.NewReader(coding.Encode([]byte(`{"accepted": "`+r.Header.Get("Accept-Encoding")+`"}`))))
		})
		file, _ := measured(t, 0, "run", server.URL, "-c", "1", "-n", "3",
			"-H", "Accept-Encoding: "+browsers, "--check", "json:accepted="+browsers)
		testkit.Equal(t, coding.Name, file.Runs[0].Calls.Succeeded, 3)
	}
}

func TestAGRPCFailureFailsItsCallAndIsRetriedOnRequest(t *testing.T) {
	directAndProxied(t, func(t *testing.T, way ...string) {
		url, _ := h2cServer(t, 10, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/grpc")
			w.Header().Set(http.TrailerPrefix+"Grpc-Status", "14")
		})
		const policy = "full:base=1ms,retries=2,on=grpc-error"
		file, summary := measured(t, exitNoAnswer, append(way, url, "--http", "2", "-n", "1", "--retry", policy)...)
		testkit.Equal(t, "outcomes", file.Runs[0].Attempts.Outcomes, map[string]int64{"grpc-error": 3})
		testkit.Contains(t, summary, "grpc-status 14 (UNAVAILABLE)")
	})
}
