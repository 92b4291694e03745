// Package transport makes one attempt: it writes one request and reads its
// response. It sends a request again only if the server says that it did not
// process it, and it counts each such resend.
//
// A Network owns the connections of one run. Each worker has a Sender of its
// own, which holds one HTTP/1.1 connection or uses one stream of a shared HTTP/2
// connection. A Relay forwards the fault proxy's requests over the same kinds of
// connection.
//
//	http1Sender, Relay -> http1Conn -> TLS, if any -> socket -> socketIO
//	http2Sender, Relay -> http2Pool -> http2Conn -> TLS, if any -> net.Conn
//
// Both Senders pass what they read to a responseCollector, which fills in the
// message.Response.
package transport

import (
	"time"

	"stampede/internal/message"
)

// Sender makes one attempt at a time, and reuses its connection and buffers for
// the next. It is not safe for concurrent use. Times are readings of clock.Now.
type Sender interface {
	// Prepare connects ahead of the first attempt, and gives up at expiry.
	Prepare(origin message.Origin, expiry time.Duration) error
	// Send makes an attempt that starts at now, and overwrites response with its result.
	Send(request *message.Request, now time.Duration, limits message.Limits, response *message.Response)
	// Close releases whatever the Sender does not share with others.
	Close()
}
