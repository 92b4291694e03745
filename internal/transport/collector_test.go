package transport

import (
	"bytes"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"stampede/internal/message"
	"stampede/internal/outcome"
	"stampede/internal/testkit"
)

// overBothProtocols gives test a client of each protocol, with handler as its server.
func overBothProtocols(t *testing.T, name string, handler http.HandlerFunc, test func(*testing.T, *client)) {
	t.Helper()
	server := anyServer(t, false, handler)
	t.Run(name+" over HTTP/1.1", func(t *testing.T) { test(t, newClient(t, server.URL, Options{})) })
	t.Run(name+" over HTTP/2", func(t *testing.T) { test(t, newClient(t, server.URL, Options{HTTP2: true})) })
}

func sendsAs(want outcome.Outcome, explanation string) func(*testing.T, *client) {
	return func(t *testing.T, c *client) {
		for range 2 { // nothing of the first may linger
			response := c.send()
			testkit.Equal(t, "outcome", response.Outcome, want)
			if explanation != "" {
				testkit.ErrorContains(t, response.Err, explanation)
			}
		}
	}
}

func TestCompressedEventsAreTimedAsTheyCome(t *testing.T) {
	for _, coding := range testkit.Codings {
		batchTimed := make(chan struct{}, 1)
		overBothProtocols(t, coding.Name, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "text/event-stream")
			w.Header().Set("Content-Encoding", coding.Name)
			out := coding.NewWriter(w)
			defer out.Close()
			for n := range gapBatch + 1 {
				_, _ = io.WriteString(out, "data: "+strconv.Itoa(n)+"\n\n")
				_ = out.Flush()
				_ = http.NewResponseController(w).Flush()
			}
			select { // the stream ends only once its events have been timed
			case <-batchTimed:
			case <-r.Context().Done():
			}
		}, func(t *testing.T, c *client) {
			c.timeout = 20 * time.Second
			c.request.Gaps = func([]time.Duration) { batchTimed <- struct{}{} }
			sendsAs(200, "")(t, c)
		})
	}
}

func TestAStreamIsJudgedByWhatItDecodesTo(t *testing.T) {
	serve := func(encoding string, body []byte) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/event-stream")
			w.Header().Set("Content-Encoding", encoding)
			_, _ = w.Write(body)
		}
	}
	for _, coding := range testkit.Codings {
		name := coding.Name
		healthy := coding.Encode([]byte("data: a\n\n"))
		failed := coding.Encode([]byte("event: error\n\n"))
		overBothProtocols(t, name+", failed", serve(name, failed), sendsAs(outcome.StreamError, "error event"))
		overBothProtocols(t, name+", empty", serve(name, nil), sendsAs(outcome.StreamError, "without any event"))
		overBothProtocols(t, name+", cut", serve(name, healthy[:len(healthy)-1]), sendsAs(outcome.Truncated, "compressed data"))
	}
	gzip := testkit.Codings[0]
	mislabelled := serve("gzip", []byte("data: not gzip\n\n"))
	overBothProtocols(t, "mislabelled", mislabelled, sendsAs(outcome.Malformed, "Content-Encoding"))
	overBothProtocols(t, "unknown", serve("dcb", []byte("\x01\x02")), sendsAs(200, ""))
	bomb := gzip.Encode(gzip.Encode(bytes.Repeat([]byte("x"), 2*message.MaxKept)))
	overBothProtocols(t, "bomb", serve("gzip, gzip", bomb), sendsAs(outcome.Malformed, "inflates"))
}

func TestAResponseThatCanHaveNoBodyNeedsNoEvents(t *testing.T) {
	overBothProtocols(t, "HEAD and 204", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		if r.Method != http.MethodHead {
			w.WriteHeader(http.StatusNoContent)
		}
	}, func(t *testing.T, c *client) {
		sendsAs(204, "")(t, c)
		c.request.Method = http.MethodHead
		sendsAs(200, "")(t, c)
	})
}

func grpcFrame(flags byte, payload string) string {
	return string([]byte{flags, 0, 0, byte(len(payload) >> 8), byte(len(payload))}) + payload
}

func TestTheGRPCStatusDecidesTheOutcome(t *testing.T) {
	const trailer = http.TrailerPrefix + "Grpc-Status"
	message := grpcFrame(0, "grpc-status: 9\r\n"+strings.Repeat("\x80", 300)) + grpcFrame(0, "")
	for name, c := range map[string]struct {
		kind, field, value, body string
		want                     outcome.Outcome
		explanation              string
	}{
		"ok":            {"application/grpc", trailer, "0", message, 200, ""},
		"trailer":       {"application/grpc+proto", trailer, "14", message, outcome.GRPCError, "grpc-status 14 (UNAVAILABLE)"},
		"trailers only": {"application/grpc", "Grpc-Status", "16", "", outcome.GRPCError, "UNAUTHENTICATED"},
		"new code":      {"application/grpc", "Grpc-Status", "99", "", outcome.GRPCError, "grpc-status 99"},
		"no code":       {"application/grpc", "Grpc-Status", "a secret", "", outcome.GRPCError, "UNKNOWN"},
		"missing":       {"application/grpc", "X", "y", message, outcome.Truncated, "without a grpc-status"},
		"web, cut":      {"application/grpc-web", "X", "y", message[:20], outcome.Truncated, "without a grpc-status"},
		"web, ok":       {"application/grpc-web+proto", "X", "y", message + grpcFrame(0x80, "grpc-status:0\r\n"), 200, ""},
		"web, failed": {
			"application/grpc-web", "X", "y", message + grpcFrame(0x80, "a: b\r\ngrpc-status: 8\r\n"),
			outcome.GRPCError, "RESOURCE_EXHAUSTED",
		},
	} {
		overBothProtocols(t, name, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", c.kind)
			w.Header().Set(c.field, c.value)
			for part := range slices.Chunk([]byte(c.body), 3) {
				_, _ = w.Write(part)
				_ = http.NewResponseController(w).Flush()
			}
		}, sendsAs(c.want, c.explanation))
	}
}

func FuzzGRPCWebTrailersDoNotDependOnPackets(f *testing.F) {
	f.Add([]byte(grpcFrame(0, "hello")+grpcFrame(0x80, "grpc-status: 3\r\n")), uint8(1))
	f.Fuzz(func(t *testing.T, body []byte, size uint8) {
		var whole, pieces grpcWebScanner
		whole.scan(body)
		for part := range slices.Chunk(body, 1+int(size)) {
			pieces.scan(part)
		}
		testkit.Equal(t, "trailers", string(pieces.trailers), string(whole.trailers))
	})
}
