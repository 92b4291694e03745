package transport

import (
	"io"
	"net/http"
	"testing"
	"time"

	"stampede/internal/clock"
	"stampede/internal/message"
	"stampede/internal/outcome"
	"stampede/internal/testkit"
)

type oneStatus outcome.Outcome

func (s oneStatus) Has(o outcome.Outcome) bool { return o == outcome.Outcome(s) }

func TestTheLimitsOfABodyThatStalls(t *testing.T) {
	server := anyServer(t, false, func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(http.StatusServiceUnavailable)
		_, _ = io.WriteString(w, "part")
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	const short = 20 * time.Millisecond
	never := clock.Now() + time.Hour
	for _, useHTTP2 := range []bool{false, true} {
		c := newClient(t, server.URL, Options{HTTP2: useHTTP2})
		send := func(limits message.Limits) []outcome.Outcome {
			var response message.Response
			c.sender.Send(&c.request, clock.Now(), limits, &response)
			return []outcome.Outcome{response.Outcome, response.Status}
		}
		testkit.Equal(t, "one that is not wanted",
			send(message.Limits{Expiry: never, Discard: oneStatus(503), DiscardWait: short}),
			[]outcome.Outcome{503, outcome.None})
		briefSilence := message.BodyLimits{Silence: short, Final: never + 1}
		testkit.Equal(t, "one that is silent for too long",
			send(message.Limits{Expiry: never, Discard: oneStatus(500), Body: briefSilence}),
			[]outcome.Outcome{outcome.Timeout, 503})
	}
}

func TestAResponseSaysHowFarItGot(t *testing.T) {
	type progress struct {
		status        outcome.Outcome
		stream, reset bool
	}
	const cutBody = "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nok"
	for text, want := range map[string]progress{
		"HTTP/1.1 200 OK\r\nContent-Le": {},
		cutBody:                         {status: 200},
		cutBody + "!":                   {status: 200, reset: true},
		"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\ndata: x": {status: 200, stream: true},
	} {
		url := testkit.RawServer(t, func(conn testkit.Conn) {
			conn.Next()
			conn.Say(text)
			if want.reset {
				_ = conn.SetLinger(0)
			}
		})
		response := newClient(t, url, Options{}).send()
		if response.Heard || !want.reset { // some systems drop what came before a reset
			testkit.Equal(t, text, progress{response.Status, response.Stream, response.Reset}, want)
		}
	}
}
