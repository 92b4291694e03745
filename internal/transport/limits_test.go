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
			var reply message.Response
			c.lane.Send(&c.message, clock.Now(), limits, &reply)
			return []outcome.Outcome{reply.Outcome, reply.Status}
		}
		testkit.Equal(t, "one that is not wanted",
			send(message.Limits{Expiry: never, Discard: oneStatus(503), DiscardWait: short}),
			[]outcome.Outcome{503, outcome.None})
		testkit.Equal(t, "one that is silent for too long",
			send(message.Limits{Expiry: never, Discard: oneStatus(500), Body: message.BodyLimits{Silence: short, Final: never + 1}}),
			[]outcome.Outcome{outcome.Timeout, 503})
	}
}

func TestAReplySaysHowFarItGot(t *testing.T) {
	type progress struct {
		status        outcome.Outcome
		stream, reset bool
	}
	const cutBody = "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nok"
	for answer, want := range map[string]progress{
		"HTTP/1.1 200 OK\r\nContent-Le": {},
		cutBody:                         {status: 200},
		cutBody + "!":                   {status: 200, reset: true},
		"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\ndata: x": {status: 200, stream: true},
	} {
		url := testkit.RawServer(t, func(conn testkit.Conn) {
			conn.Next()
			conn.Say(answer)
			if want.reset {
				_ = conn.SetLinger(0)
			}
		})
		reply := newClient(t, url, Options{}).send()
		if reply.Heard || !want.reset { // some systems drop what came before a reset
			testkit.Equal(t, answer, progress{reply.Status, reply.Stream, reply.Reset}, want)
		}
	}
}
