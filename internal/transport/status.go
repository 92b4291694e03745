package transport

import (
	"net/http"

	"stampede/internal/outcome"
)

func is2xx(status int) bool { return outcome.Outcome(status).Is2xx() }

// isFinal reports whether an HTTP/1.1 response with this status is the last one to its request.
func isFinal(status int) bool {
	return status >= http.StatusOK || status == http.StatusSwitchingProtocols
}

// hasNoBody reports whether a response ends with its head, whatever its header says (RFC 9112, 6.3).
func hasNoBody(status int, headRequest bool) bool {
	return headRequest || !outcome.Outcome(status).AllowsBody()
}

// wantsRestOfBody reports whether an upload goes on after a response with this
// status. A server may accept a request early, but one that refuses it has no
// use for the rest (RFC 9112, 9.5).
func wantsRestOfBody(status int) bool { return is2xx(status) }
