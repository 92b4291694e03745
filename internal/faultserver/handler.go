package faultserver

import (
	"context"
	"net/http"
	"strings"
	"time"

	"stampede/internal/clock"
	"stampede/internal/fault"
)

const replayedHeader = "Idempotent-Replayed"

var jsonType = []string{"application/json"}

// ServeHTTP asks the model how to respond, and responds so.
func (s *Server) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	s.serving.Add(1)
	defer s.serving.Add(-1)
	lane := s.route(r)
	if lane == nil {
		http.Error(out, "start the path with a lane: /"+strings.Join(s.config.Lanes, ", /"), http.StatusNotFound)
		return
	}
	w := &faultWriter{ResponseWriter: out, lane: lane, request: r}
	if !s.identify(out, r, &w.Request) {
		return
	}
	var arrived time.Duration
	if s.proxy != nil {
		arrived = clock.Now()
	}
	waiting := r.Context()
	if s.streamsBody(r) { // until a body is read, net/http cannot tell that its client has left
		var cancel context.CancelFunc
		waiting, cancel = context.WithTimeout(waiting, idleTimeout)
		defer cancel()
	}
	if !lane.decide(waiting, &w.arrival) {
		// The model may hold w for hours yet, and must not hold the body and the connection's buffers with it.
		w.ResponseWriter, w.request = nil, nil
		panic(http.ErrAbortHandler) // returning would send an empty 200 to a client that only half closed
	}

	w.script.Set(&w.Request, http.StatusOK)
	defer w.finish()
	switch response := &w.Response; {
	case response.Delivery == fault.Reset:
	case response.Status != 0:
		writeFaultStatus(w, response)
	case response.Stream != nil:
		writeStream(w)
	case s.proxy != nil:
		defer s.proxy.noteDecided(w, arrived, clock.Now()) // also if the upstream breaks off, which panics
		s.proxy.forward(w)
	default:
		writeSuccess(w, response)
	}
	w.complete = true
}

func writeSuccess(w http.ResponseWriter, response *fault.Response) {
	w.Header()["Content-Type"] = jsonType
	if response.Replayed {
		w.Header().Set(replayedHeader, "true")
	}
	_, _ = w.Write(response.Body())
}

func writeFaultStatus(w http.ResponseWriter, response *fault.Response) {
	w.Header()["Content-Type"] = jsonType
	if response.HasRetryAfter {
		w.Header().Set("Retry-After", string(response.AppendRetryAfter(nil)))
	}
	w.WriteHeader(response.Status)
	_, _ = w.Write(response.Body())
}

func writeStream(w *faultWriter) {
	w.Header().Set("Content-Type", "text/event-stream")
	w.WriteHeader(http.StatusOK)
	stream := w.script.Stream
	if stream == nil { // a response to HEAD has no events
		return
	}
	for n := range stream.Events {
		w.pause(stream.Gap)
		_, _ = w.Write(stream.Event(n))
	}
	if last := stream.Last(); last != nil {
		_, _ = w.Write(last)
	}
	if stream.End == fault.Silence {
		w.pause(fault.Never)
	}
}
