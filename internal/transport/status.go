package transport

import "net/http"

func is2xx(status int) bool { return status/100 == 2 }

// isFinal reports whether an HTTP/1.1 response with this status is the last one to its request.
func isFinal(status int) bool {
	return status >= http.StatusOK || status == http.StatusSwitchingProtocols
}

// hasNoBody reports whether a response ends with its head, whatever its header says (RFC 9112, 6.3).
func hasNoBody(status int, headRequest bool) bool {
	return headRequest || status < http.StatusOK || status == http.StatusNoContent || status == http.StatusNotModified
}

// wantsRestOfBody reports whether an upload goes on after a response with this
// status. A server may accept a request early, but one that refuses it has no
// use for the rest (RFC 9112, 9.5).
func wantsRestOfBody(status int) bool { return is2xx(status) }
