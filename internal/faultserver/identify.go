package faultserver

import (
	"bytes"
	"errors"
	"hash/maphash"
	"io"
	"net"
	"net/http"
	"time"

	"stampede/internal/fault"
)

// smallBody is the most that the proxy reads ahead. Anything larger, or of
// unknown length, streams through.
const smallBody = 64 << 10

// identify works out which call r is an attempt of: by a header that says so,
// or else by its sender and its content. It responds to a request whose body is
// past the limits itself, and returns false.
func (s *Server) identify(w http.ResponseWriter, r *http.Request, into *fault.Request) bool {
	body, known, err := s.hashBody(w, r)
	if err != nil {
		status := http.StatusRequestTimeout
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			status = http.StatusRequestEntityTooLarge
		}
		w.Header().Set("Connection", "close")
		http.Error(w, "the body must arrive whole within 30 s, and be at most 64 MiB", status)
		return false
	}
	into.SetMethod(r.Method)
	named := into.IdentifyByHeader(func(name string) string {
		if values := r.Header[name]; len(values) > 0 { // the names are canonical already
			return values[0]
		}
		return ""
	})
	if !named && known {
		sender, _, _ := net.SplitHostPort(r.RemoteAddr)
		into.IdentifyByContent(sender, r.Method, r.RequestURI, body)
	}
	return true
}

func (s *Server) streamsBody(r *http.Request) bool { return s.proxy != nil && isLarge(r) }

func isLarge(r *http.Request) bool { return r.ContentLength < 0 || r.ContentLength > smallBody }

// hashBody reads the body, which also lets net/http notice a client leaving.
// It is false for a body that is left to stream through the proxy.
func (s *Server) hashBody(w http.ResponseWriter, r *http.Request) (sum uint64, known bool, err error) {
	switch {
	case r.ContentLength == 0:
		return 0, true, nil
	case s.streamsBody(r):
		return 0, false, nil
	case r.ContentLength > maxBodyBytes:
		return 0, false, &http.MaxBytesError{Limit: maxBodyBytes}
	}
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(bodyTimeout))
	var hash maphash.Hash
	hash.SetSeed(fault.HashSeed)
	if s.proxy != nil {
		body := make([]byte, r.ContentLength)
		_, err = io.ReadFull(r.Body, body)
		_, _ = hash.Write(body)
		r.Body = io.NopCloser(bytes.NewReader(body))
	} else {
		buffer := buffers.Get()
		_, err = io.CopyBuffer(&hash, http.MaxBytesReader(w, r.Body, maxBodyBytes), buffer)
		buffers.Put(buffer)
	}
	if err == nil {
		_ = control.SetReadDeadline(time.Time{})
	}
	return hash.Sum64(), true, err
}
