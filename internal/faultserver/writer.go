package faultserver

import (
	"net"
	"net/http"
	"time"

	"stampede/internal/fault"
	"stampede/internal/outcome"
)

// faultWriter is a ResponseWriter that acts out a fault.Script: it sends a
// response whole, dripped, cut short or not at all.
type faultWriter struct {
	http.ResponseWriter
	arrival
	script      fault.Script
	lane        *Lane
	request     *http.Request
	forwardedTo *Upstream  // nil unless the response is an upstream's
	upload      *pacedBody // nil unless the request's body streams to the upstream

	status         int
	wasCut         bool // half of a write has gone out
	complete       bool // nothing broke while the response was being written
	upstreamSilent bool // the upstream got the request, and what it did is not known
}

// Unwrap lets http.ResponseController reach the connection.
func (w *faultWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w *faultWriter) WriteHeader(status int) {
	w.status = status
	if w.forwardedTo != nil {
		w.forwardedTo.passOn(w.Header(), w.request.Host, w.lane.Name)
	}
	if status >= http.StatusOK && outcome.Outcome(status) != w.script.Status { // an upstream's status is known only now
		w.script.Set(&w.Request, status)
	}
	uploading := w.upload != nil && !w.upload.ended.Load()
	if uploading && status >= http.StatusMultipleChoices && w.request.ProtoMajor == 1 {
		w.Header().Set("Connection", "close") // the rest of the upload will not be read
	}
	if w.script.SendsHead {
		w.ResponseWriter.WriteHeader(status)
	}
}

func (w *faultWriter) Write(p []byte) (int, error) {
	if w.status == 0 {
		w.status = http.StatusOK
	}
	switch {
	case !w.script.SendsHead:
		return len(p), nil
	case w.script.Cut:
		_, _ = w.ResponseWriter.Write(p[:len(p)/2])
		w.wasCut = true
		panic(http.ErrAbortHandler)
	case w.script.Drip != nil:
		return w.drip(p)
	default:
		return w.ResponseWriter.Write(p)
	}
}

// FlushError sends nothing of a response that is to be lost.
func (w *faultWriter) FlushError() error {
	if !w.script.SendsHead {
		return nil
	}
	return http.NewResponseController(w.ResponseWriter).Flush()
}

func (w *faultWriter) drip(p []byte) (written int, err error) {
	drip := w.script.Drip
	for written < len(p) && err == nil {
		w.pause(drip.Gap)
		var n int
		n, err = w.ResponseWriter.Write(p[written:min(len(p), written+drip.Bytes)])
		written += n
	}
	return written, err
}

// pause sends what has been written, and waits. It gives up if the client does.
func (w *faultWriter) pause(d time.Duration) {
	if w.FlushError() != nil {
		panic(http.ErrAbortHandler)
	}
	select {
	case <-time.After(d):
	case <-w.request.Context().Done():
		panic(http.ErrAbortHandler)
	}
}

// finish tells the model how the request ended, and only then breaks the
// connection if it must, so that a quick retry finds the account up to date.
func (w *faultWriter) finish() {
	o := w.outcome()
	w.lane.finish(&w.arrival, o, w.forwardedWrite())
	switch o {
	case outcome.Truncated:
		_ = w.FlushError() // the part that was written, or the client would see no response at all
	case outcome.Reset:
		w.resetConnection()
	default:
	}
	if w.complete && !o.IsStatus() && o != outcome.StreamError {
		panic(http.ErrAbortHandler)
	}
}

// resetConnection does nothing under HTTP/2, where aborting the handler resets the stream.
func (w *faultWriter) resetConnection() {
	conn, _, err := http.NewResponseController(w.ResponseWriter).Hijack()
	if err != nil {
		return
	}
	if tcp, ok := conn.(*net.TCPConn); ok {
		_ = tcp.SetLinger(0)
	}
	_ = conn.Close()
}

// forwardedWrite says what the upstream is known to have done with the request, if that is a write.
func (w *faultWriter) forwardedWrite() fault.Forwarded {
	switch {
	case !w.Request.Write || w.forwardedTo == nil:
		return fault.NotDone
	case w.upstreamSilent:
		return fault.PerhapsDone
	case !outcome.Outcome(w.status).Is2xx():
		return fault.NotDone
	case w.Header().Get(replayedHeader) == "true":
		return fault.Replayed
	}
	return fault.Accepted
}

// outcome is what the script says, unless the client or the upstream kept it from being acted out.
func (w *faultWriter) outcome() outcome.Outcome {
	switch {
	case w.wasCut:
		return outcome.Truncated
	case !w.complete && w.request.Context().Err() != nil:
		return outcome.Cancelled
	case !w.complete && w.script.SendsHead: // the upstream broke off
		return outcome.Truncated
	case !w.complete:
		return outcome.Closed
	case w.script.Cut && w.script.Stream == nil: // the upstream's body was empty, so there is only the head to cut
		return outcome.Closed
	case w.status == 0 && w.script.SendsHead: // the proxy handed the connection over
		return http.StatusSwitchingProtocols
	}
	return w.script.Outcome
}
