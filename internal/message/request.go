// Package message holds the plain values of one attempt: the request, the limits
// on its time, and the response. It has no network code, so that real and
// simulated attempts are described, and judged, in the same terms.
package message

import (
	"encoding/base64"
	"net/url"
	"time"
)

// Request is one request, ready to send.
type Request struct {
	Origin Origin
	Method string
	Target []byte // the path and the query
	Header []byte // whole lines, each ending in CRLF, Host first
	Body   []byte
	Close  bool // Header asks for the connection to be closed; see AsksToClose

	// KeepHeader and KeepBody ask for those parts of the response in the Response.
	KeepHeader, KeepBody bool
	// Gaps is given the times between the events of a stream, a batch at a time.
	Gaps func([]time.Duration)
	// MayResend, if not nil, is asked before a request that the server did not process is sent again.
	MayResend func() bool
}

// BasicAuth is the value of an Authorization header for a URL's credentials.
func BasicAuth(user *url.Userinfo) string {
	password, _ := user.Password()
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password))
}

// IsWrite reports whether a request with this method may do its work again each time that it is sent.
// That is any method but the idempotent ones (RFC 9110, 9.2.2).
func IsWrite(method string) bool {
	switch method {
	case "GET", "HEAD", "PUT", "DELETE", "OPTIONS", "TRACE", "QUERY":
		return false
	}
	return true
}
