package fault

import (
	"net/http"
	"strconv"
	"time"
)

// Request is one arrival, as the model sees it.
type Request struct {
	// Call is the same on every attempt of one call; zero if it cannot be told.
	Call uint64
	// Recall, if set, is where the model keeps what it knows of the call, in place
	// of a table of its own. It starts at zero, and must go with every attempt.
	Recall *int64
	// Write marks a request that does its work again each time, unless Keyed.
	Write  bool
	IsHead bool // its response has no body
	Named  bool // Call comes from a header, so no other call has it
	Keyed  bool // Call comes from an idempotency key

	left bool
	// Decided turns true when Response is final. If that is later than Arrive,
	// the model calls Notify.
	Decided  bool
	Notify   func()
	Response Response

	ahead             []*instance // the faults still to meet
	decidedAt         time.Duration
	onLeave, onFinish func()
}

// Response is what the driver is to send. It is small, since a million may be held.
type Response struct {
	// Status is zero if the request is served, and the service's own response applies.
	Status   int
	Replayed bool // served before under the same key, so the work was not done again
	Delivery Delivery

	HasRetryAfter bool
	RetryAfter    time.Duration
	RetryAt       *time.Time // if set, sent in place of RetryAfter

	Stream *Stream // if set, the response to a request that is served
	Drip   *Drip   // if Delivery is Dripped
}

var servedBody = []byte(`{"ok":true}` + "\n")

// Body is what the bundled server sends, unless that is a Stream.
func (a *Response) Body() []byte {
	if a.Status == 0 {
		return servedBody
	}
	return []byte(`{"status":` + strconv.Itoa(a.Status) + "}\n")
}

// AppendRetryAfter adds the value of the Retry-After header. HasRetryAfter must be true.
func (a *Response) AppendRetryAfter(out []byte) []byte {
	if a.RetryAt != nil {
		return a.RetryAt.UTC().AppendFormat(out, http.TimeFormat)
	}
	return strconv.AppendInt(out, int64(a.RetryAfter/time.Second), 10)
}

// Delivery is what happens to a response on its way out.
type Delivery uint8

// The deliveries.
const (
	Whole Delivery = iota
	Reset
	Lost
	Truncated
	Dripped
)
