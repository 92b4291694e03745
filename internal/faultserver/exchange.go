package faultserver

import (
	"net"
	"net/http"

	"stampede/internal/fault"
	"stampede/internal/outcome"
)

// exchange is a ResponseWriter that delivers an answer as the model decided:
// whole, dripped, cut short or not at all.
type exchange struct {
	http.ResponseWriter
	visit
	lane        *lane
	request     *http.Request
	forwardedTo *Upstream  // nil unless the answer is an upstream's
	upload      *pacedBody // nil unless the request's body streams to the upstream

	status     int
	complete   bool            // nothing broke while the answer was being written
	unanswered bool            // the upstream got the request, and what it did is not known
	failure    outcome.Outcome // what the client will make of an answer that has gone out
}

// Unwrap lets http.ResponseController reach the connection.
func (e *exchange) Unwrap() http.ResponseWriter { return e.ResponseWriter }

func (e *exchange) WriteHeader(status int) {
	e.status = status
	if e.forwardedTo != nil {
		e.forwardedTo.passOn(e.Header(), e.request.Host, e.lane.name)
	}
	if status >= http.StatusMultipleChoices && e.request.ProtoMajor == 1 && e.upload != nil && !e.upload.ended.Load() {
		e.Header().Set("Connection", "close") // the rest of the upload will not be read
	}
	if e.Answer.Delivery != fault.Lost {
		e.ResponseWriter.WriteHeader(status)
	}
}

func (e *exchange) Write(p []byte) (int, error) {
	if e.status == 0 {
		e.status = http.StatusOK
	}
	switch e.Answer.Delivery {
	case fault.Lost:
		return len(p), nil
	case fault.Truncated:
		if _, err := e.ResponseWriter.Write(p[:len(p)/2]); err == nil && e.request.Method != http.MethodHead {
			_ = e.FlushError()
			e.failure = outcome.Truncated
		}
		panic(http.ErrAbortHandler)
	case fault.Dripped:
		return e.drip(p)
	default:
		return e.ResponseWriter.Write(p)
	}
}

// FlushError sends nothing of an answer that is to be lost.
func (e *exchange) FlushError() error {
	if e.Answer.Delivery == fault.Lost {
		return nil
	}
	return http.NewResponseController(e.ResponseWriter).Flush()
}

func (e *exchange) drip(p []byte) (written int, err error) {
	for written < len(p) && err == nil {
		e.pause(e.Answer.Drip.Gap)
		var n int
		n, err = e.ResponseWriter.Write(p[written:min(len(p), written+e.Answer.Drip.Bytes)])
		written += n
	}
	return written, err
}

// finish tells the model how the request ended, and only then breaks the
// connection if it must, so that a quick retry finds the account up to date.
func (e *exchange) finish() {
	o := e.outcome()
	e.lane.finish(&e.visit, o, e.forwardedWrite())
	if o == outcome.Truncated {
		_ = e.FlushError() // the part that came, or the client would see no answer at all
	}
	if o == outcome.Reset {
		if conn, _, err := http.NewResponseController(e.ResponseWriter).Hijack(); err == nil {
			if tcp, ok := conn.(*net.TCPConn); ok {
				_ = tcp.SetLinger(0)
			}
			_ = conn.Close()
		}
	}
	if e.complete && !o.IsStatus() && o != outcome.StreamError {
		panic(http.ErrAbortHandler)
	}
}

func (e *exchange) forwardedWrite() fault.Forwarded {
	switch {
	case !e.Request.Write || !e.timeline.model.Forwards || e.Answer.Status != 0 || e.Answer.Stream != nil:
		return fault.NotDone
	case e.unanswered:
		return fault.PerhapsDone
	case e.status/100 != 2:
		return fault.NotDone
	case e.Header().Get(replayedHeader) == "true":
		return fault.Replayed
	}
	return fault.Accepted
}

func (e *exchange) outcome() outcome.Outcome {
	switch delivery := e.Answer.Delivery; {
	case delivery == fault.Reset:
		return outcome.Reset
	case e.failure != outcome.None:
		return e.failure
	case delivery == fault.Lost || delivery == fault.Truncated: // with no body, there is only the head to cut
		return outcome.Closed
	case e.complete && e.status == 0: // the proxy handed the connection over
		return http.StatusSwitchingProtocols
	case e.complete:
		return outcome.Outcome(e.status)
	case e.request.Context().Err() != nil:
		return outcome.Cancelled
	}
	return outcome.Truncated // by the upstream, or by a stream that breaks
}
