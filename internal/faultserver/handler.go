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

// ServeHTTP asks the model what to answer, and answers that.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.serving.Add(1)
	defer s.serving.Add(-1)
	l := s.route(r)
	if l == nil {
		http.Error(w, "start the path with a lane: /"+strings.Join(s.config.Lanes, ", /"), http.StatusNotFound)
		return
	}
	e := &exchange{ResponseWriter: w, lane: l, request: r}
	if !s.identify(w, r, &e.Request) {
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
	if !l.decide(waiting, &e.visit) {
		// The model may hold e for hours yet, and must not hold the body and the connection's buffers with it.
		e.ResponseWriter, e.request = nil, nil
		panic(http.ErrAbortHandler) // returning would send an empty 200 to a client that only half closed
	}
	defer e.finish()
	switch answer := &e.Answer; {
	case answer.Delivery == fault.Reset:
	case answer.Status != 0:
		refuse(e, answer)
	case answer.Stream != nil:
		e.stream(answer.Stream)
	case s.proxy != nil:
		defer s.proxy.noteDecided(e, arrived, clock.Now()) // also if the upstream breaks off, which panics
		s.proxy.forward(e)
	default:
		serve(e, answer)
	}
	e.complete = true
}

func serve(w http.ResponseWriter, answer *fault.Answer) {
	w.Header()["Content-Type"] = jsonType
	if answer.Replayed {
		w.Header().Set(replayedHeader, "true")
	}
	_, _ = w.Write(answer.Body())
}

func refuse(w http.ResponseWriter, answer *fault.Answer) {
	w.Header()["Content-Type"] = jsonType
	if answer.HasRetryAfter {
		w.Header().Set("Retry-After", string(answer.AppendRetryAfter(nil)))
	}
	w.WriteHeader(answer.Status)
	_, _ = w.Write(answer.Body())
}
