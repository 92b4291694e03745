package faultserver

import (
	"fmt"
	"io"
	"net/http"
	"time"

	"stampede/internal/fault"
	"stampede/internal/outcome"
)

func (e *exchange) stream(s *fault.Stream) {
	e.Header().Set("Content-Type", "text/event-stream")
	e.WriteHeader(http.StatusOK)
	for n := range s.Events {
		e.pause(s.Gap)
		_, _ = fmt.Fprintf(e, "data: {\"index\":%d}\n\n", n)
	}
	switch s.End {
	case fault.Done:
		_, _ = io.WriteString(e, "data: [DONE]\n\n")
	case fault.ErrorEvent:
		_, _ = io.WriteString(e, "event: error\ndata: {\"error\":{\"type\":\"overloaded\"}}\n\n")
		e.failure = outcome.StreamError
	case fault.Break:
		e.pause(0)
		panic(http.ErrAbortHandler)
	case fault.Silence:
		e.pause(fault.Never)
	}
}

// pause sends what has been written, and waits. It gives up if the client does.
func (e *exchange) pause(d time.Duration) {
	if e.FlushError() != nil {
		panic(http.ErrAbortHandler)
	}
	select {
	case <-time.After(d):
	case <-e.request.Context().Done():
		panic(http.ErrAbortHandler)
	}
}
