package transport

import (
	"bytes"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/net/http2"

	"stampede/internal/outcome"
	"stampede/internal/testkit"
)

// fuzzSocket is where a fuzzer's servers listen. Over TCP it would use up the machine's ports.
type fuzzSocket struct {
	net.Listener
	options Options
}

func newFuzzSocket(f *testing.F) *fuzzSocket {
	dir, err := os.MkdirTemp("", "h2") // f.TempDir can be too long for a socket's name
	testkit.NoError(f, err)
	f.Cleanup(func() { _ = os.RemoveAll(dir) })
	path := filepath.Join(dir, "s")
	listener, err := net.Listen("unix", path)
	testkit.NoError(f, err)
	f.Cleanup(func() { _ = listener.Close() })
	return &fuzzSocket{listener, Options{HTTP2: true, Connections: 1, UnixSocket: path}}
}

// serveOne hands the next connection to serve. The test waits for that to return.
func (s *fuzzSocket) serveOne(t *testing.T, serve func(net.Conn)) {
	var serving sync.WaitGroup
	t.Cleanup(serving.Wait)
	serving.Go(func() {
		if conn, err := s.Accept(); err == nil {
			defer conn.Close()
			serve(conn)
		}
	})
}

// relayPost sends a body through a Relay, and reads the whole response.
func relayPost(t *testing.T, relay *Relay, header http.Header, body []byte) (*http.Response, []byte, error) {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, "http://test/", bytes.NewReader(body))
	testkit.NoError(t, err)
	request.Header = header
	if len(body) == 0 {
		request.Body = nil
	}
	response, err := relay.RoundTrip(request)
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	got, err := io.ReadAll(response.Body)
	return response, got, err
}

// The ways in which the echo of FuzzHTTP2AgainstXNet can behave.
const (
	echoWhileReading = 1 << iota
	echoEarlyHints
	echoLength
	echoGRPCFailure
	echoAborts
)

func echo(ways uint8, status int) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if ways&echoEarlyHints != 0 {
			w.WriteHeader(http.StatusEarlyHints)
		}
		w.Header()["Location"] = r.Header["X-Echo"]
		w.Header()["Content-Type"] = nil
		if ways&echoLength != 0 {
			w.Header().Set("Content-Length", strconv.FormatInt(r.ContentLength, 10))
		}
		body := io.Reader(r.Body)
		if ways&echoWhileReading == 0 || !wantsRestOfBody(status) {
			whole, _ := io.ReadAll(body)
			body = bytes.NewReader(whole)
		}
		w.WriteHeader(status)
		_, _ = io.Copy(w, body)
		_ = http.NewResponseController(w).Flush()
		if ways&echoAborts != 0 {
			panic(http.ErrAbortHandler)
		}
		if ways&echoGRPCFailure != 0 {
			w.Header().Set(http.TrailerPrefix+"Grpc-Status", "14")
		}
	}
}

// FuzzHTTP2AgainstXNet has senders and a Relay send at once to x/net's server, under any of its limits.
func FuzzHTTP2AgainstXNet(f *testing.F) {
	f.Add([]byte("body"), uint16(1), "value", uint8(1), uint32(0), uint16(0), uint8(0), uint8(0), uint8(0))
	f.Add([]byte("0123456789"), uint16(9000), "é", uint8(250), uint32(1000), uint16(1),
		uint8(2), uint8(echoWhileReading|echoLength), uint8(0))
	f.Add([]byte{}, uint16(0), "", uint8(0), uint32(1), uint16(100), uint8(1), uint8(echoEarlyHints|echoGRPCFailure), uint8(0))
	f.Add(bytes.Repeat([]byte("x"), 30), uint16(50_000), "v", uint8(3), uint32(70_000), uint16(9),
		uint8(1), uint8(echoAborts), uint8(1))
	socket := newFuzzSocket(f)
	f.Fuzz(func(t *testing.T, unit []byte, units uint16, text string, texts uint8,
		window uint32, table uint16, streams, ways, statusAt uint8,
	) {
		const senders, each = 3, 2
		body := bytes.Repeat(unit[:min(len(unit), 32)], int(units))
		value := strings.Repeat(url.PathEscape(text[:min(len(text), 100)]), int(texts))
		status := []int{200, 503, 201}[statusAt%3]
		//nolint:staticcheck // deprecated in favour of the copy in net/http, which has no ServeConn
		serve := func(conn net.Conn) {
			server := &http2.Server{
				MaxUploadBufferPerStream:  int32(max(window%(2<<20), uint32(len(body)/200))),
				MaxReadFrameSize:          window,
				MaxEncoderHeaderTableSize: uint32(table),
				MaxDecoderHeaderTableSize: uint32(table),
				MaxConcurrentStreams:      uint32(streams % 4),
			}
			server.ServeConn(conn, &http2.ServeConnOpts{
				Handler:    echo(ways, status),
				BaseConfig: &http.Server{ErrorLog: log.New(io.Discard, "", 0)},
			})
		}
		want := outcome.Outcome(status)
		if ways&echoAborts != 0 {
			want = outcome.Truncated
		} else if ways&echoGRPCFailure != 0 && status < 300 {
			want = outcome.GRPCError
		}

		var sending sync.WaitGroup
		socket.serveOne(t, serve)
		first := newClient(t, "http://test", socket.options)
		first.post(len(body))
		first.request.Body = body
		first.request.KeepBody = true
		first.request.Header = append(first.request.Header, "X-Echo: "+value+"\r\n"...)
		for range senders {
			c := *first
			c.sender = c.network.NewSender()
			sending.Go(func() {
				for range each {
					response := c.send()
					testkit.Equal(t, "a sender's outcome", response.Outcome, want)
					if want.IsStatus() && (!bytes.Equal(response.Body, body) || string(response.Location) != value) {
						t.Error("a sender got another echo")
					}
				}
			})
		}
		sending.Wait()

		socket.serveOne(t, serve)
		relay := NewRelay(socket.options, time.Minute)
		defer relay.Close()
		for range senders {
			sending.Go(func() {
				response, got, err := relayPost(t, relay, http.Header{"X-Echo": {value}}, body)
				switch {
				case want == outcome.Truncated || err != nil:
					testkit.Equal(t, "whether the relay failed", err != nil, want == outcome.Truncated)
				case response.StatusCode != status || !bytes.Equal(got, body) || response.Header.Get("Location") != value:
					t.Error("the relay got another echo")
				default:
					testkit.Equal(t, "whether the relay got a trailer", len(response.Trailer) > 0, ways&echoGRPCFailure != 0)
				}
			})
		}
		sending.Wait()
	})
}

// FuzzHTTP2FramesEndEveryAttempt responds to a request with any bytes, and closes. Nothing may panic or be left waiting.
func FuzzHTTP2FramesEndEveryAttempt(f *testing.F) {
	for _, script := range []func(*http2.Framer){
		func(f *http2.Framer) {
			testkit.WriteHead(f, 1, false, ":status", "103")
			testkit.WriteHead(f, 1, false, ":status", "200", "content-type", "text/event-stream", "content-encoding", "gzip")
			_ = f.WriteDataPadded(1, false, testkit.Codings[0].Encode([]byte("data: a\n\n")), make([]byte, 3))
			testkit.WriteHead(f, 1, true, "grpc-status", "0")
		},
		func(f *http2.Framer) {
			testkit.WriteHead(f, 1, true, ":status", "202", "content-length", "0")
			_ = f.WriteSettings(
				http2.Setting{ID: http2.SettingInitialWindowSize, Val: 1},
				http2.Setting{ID: http2.SettingMaxConcurrentStreams},
			)
			_ = f.WriteWindowUpdate(0, 1<<20)
			_ = f.WriteWindowUpdate(1, 1<<20)
			_ = f.WritePing(true, [8]byte{3: 1})
			_ = f.WriteRSTStream(1, http2.ErrCodeNo)
		},
		func(f *http2.Framer) { _ = f.WriteGoAway(0, http2.ErrCodeNo, nil) },
	} {
		var frames bytes.Buffer
		script(http2.NewFramer(&frames, nil))
		f.Add(frames.Bytes(), false)
		f.Add(frames.Bytes(), true)
	}
	socket := newFuzzSocket(f)
	f.Fuzz(func(t *testing.T, frames []byte, uploads bool) {
		serve := func(conn net.Conn) {
			_, _ = io.CopyN(io.Discard, conn, int64(len(http2.ClientPreface)))
			framer := http2.NewFramer(conn, conn)
			_ = framer.WriteSettings()
			for {
				if frame, err := framer.ReadFrame(); err != nil || frame.Header().Type == http2.FrameHeaders {
					break
				}
			}
			_, _ = conn.Write(frames)
			_ = conn.(*net.UnixConn).CloseWrite()
			_, _ = io.Copy(io.Discard, conn)
		}
		socket.serveOne(t, serve)
		c := newClient(t, "http://test", socket.options)
		c.timeout = 20 * time.Second
		c.request.MayResend = func() bool { return false }
		if uploads {
			c.post(2 * initialWindow)
		}
		response := c.send()
		consistent := response.Outcome.IsStatus() == (response.Err == nil)
		if !consistent || response.Outcome == outcome.Timeout || response.Outcome < 200 {
			t.Errorf("the attempt ended as %s, %v", response.Outcome, response.Err)
		}

		socket.serveOne(t, serve)
		relay := NewRelay(socket.options, time.Minute)
		defer relay.Close()
		relayed, _, err := relayPost(t, relay, http.Header{}, c.request.Body)
		if response.Outcome.IsStatus() && !uploads && (err != nil || relayed.StatusCode != int(response.Outcome)) {
			t.Errorf("a sender got %s, and the relay %v", response.Outcome, err)
		}
	})
}
