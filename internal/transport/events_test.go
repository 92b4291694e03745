package transport

import (
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"stampede/internal/outcome"
	"stampede/internal/testkit"
)

var streams = map[string]struct {
	gaps int
	err  error
}{
	"data: a\n\n: ping\n\ndata: b\ndata: c\r\n\r\ndata: d\r\rdata: [DONE]":            {2, nil},
	"data: {\"text\": \"\\\"error\\\"\", \"a\": {\"error\": 1}, \"error\": null}\n\n": {0, nil},
	"data: a\n\nevent: error\ndata: x\n\n":                                            {1, errErrorEvent},
	"data: {\"error\": {\"code\": 1}}\n\ndata: [DONE]\n\n":                            {1, errErrorEvent},
	"data:{\"type\":\"error\"}\n\n":                                                   {0, errErrorEvent},
	"data: a\n\ndata: {\"te":                                                          {0, errEventCut},

	"data: a\n\nevent: response.failed\ndata: {}\n\n":                                                        {1, errErrorEvent},
	`data: {"text":"` + strings.Repeat("x", 1<<20) + `","type":"response.failed"}` + "\n\n":                  {0, errErrorEvent},
	"data: {\ndata:   \"error\": {\"code\": 500}\ndata: }\n\n":                                               {0, errErrorEvent},
	"data: {\"a\":1}\ndata: {\"error\":\"no blank lines\"}\n":                                                {0, errErrorEvent},
	"data: {\"object\":\"error\"}\n\n":                                                                       {0, errErrorEvent},
	"data: {\"error\":-1}\n\n":                                                                               {0, errErrorEvent},
	"data: {\"error\":0}\n\ndata: {\"error\":{}}\n\ndata: {\"error\":{\"code\":0,\"message\":\"\"}}\n\n":     {2, nil},
	"event: payment.failed\ndata: {\"type\":\"payment.failed\"}\n\nevent: response.incomplete\ndata: {}\n\n": {1, nil},
	"data: it said {\"error\": 1}\n\n":                                                                       {0, nil},
	"data: {\"error\":{\"code\":0,\"message\":\"ok\"}}\n\ndata: {\"error\":0.03}\n\n: bye":                   {1, nil},
	"data: the only one\n": {0, nil},
	"data: [DONE]":         {0, nil},
	"":                     {0, errNoEvents},
	": ping\n\nretry: 5\n\nevent: nothing\n\n": {0, errNoEvents},
}

func scan(parts ...string) (gaps int, err error) {
	s := eventScanner{report: func(batch []time.Duration) { gaps += len(batch) }}
	for _, part := range parts {
		s.scan([]byte(part), 1)
	}
	err = s.finish(nil, false)
	return gaps, err
}

func TestEventsAreCountedAndErrorsFound(t *testing.T) {
	for text, want := range streams {
		gaps, err := scan(text)
		testkit.Equal(t, text[:min(len(text), 80)], []any{gaps, err}, []any{want.gaps, want.err})
	}
}

func FuzzEventsDoNotDependOnPackets(f *testing.F) {
	for text := range streams {
		f.Add(text[:min(len(text), 200)])
	}
	f.Fuzz(func(t *testing.T, text string) {
		wholeGaps, wholeErr := scan(text)
		gaps, err := scan(strings.Split(text, "")...)
		testkit.Equal(t, "a character at a time", []any{gaps, err}, []any{wholeGaps, wholeErr})
	})
}

func TestTheTimeoutLimitsEachSilenceOfAStream(t *testing.T) {
	t.Parallel()
	// The stream lasts longer than the timeout, and each gap is far shorter.
	const (
		timeout = time.Second
		events  = 60
		gap     = 20 * time.Millisecond
	)
	server := anyServer(t, false, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream; charset=utf-8")
		tick := time.Tick(gap)
		for range events {
			_, _ = io.WriteString(w, "data: x\n\n")
			_ = http.NewResponseController(w).Flush()
			<-tick
		}
		switch r.URL.Path {
		case "/timeout":
			<-r.Context().Done()
		case "/truncated":
			panic(http.ErrAbortHandler)
		}
	})
	var running sync.WaitGroup
	for _, useHTTP2 := range []bool{false, true} {
		for _, want := range []outcome.Outcome{200, outcome.Timeout, outcome.Truncated} {
			gaps := 0
			c := newClient(t, server.URL, Options{HTTP2: useHTTP2})
			c.timeout = timeout
			c.request.Target = []byte("/" + want.String())
			c.request.Gaps = func(batch []time.Duration) { gaps += len(batch) }
			running.Go(func() {
				testkit.Equal(t, "outcome", c.send().Outcome, want)
				testkit.Equal(t, "gaps", gaps, events-1)
			})
		}
	}
	running.Wait()
}
