package fault

import "time"

// Request is one arrival, as the model sees it.
type Request struct {
	// Call is the same on every attempt of one call; zero if it cannot be told.
	Call uint64
	// Write marks a request that does its work again each time, unless Keyed.
	Write bool
	Named bool // Call comes from a header, so no other call has it
	Keyed bool // Call comes from an idempotency key

	// Decided turns true when Answer is final. If that is later than Arrive,
	// the model calls Notify.
	Decided bool
	Notify  func()
	Answer  Answer

	ahead     []*instance // the faults still to meet
	decidedAt time.Duration
	left      bool
	onLeave   func()
	onFinish  []func()
}

// Answer is what the driver is to send.
type Answer struct {
	// Status is zero if the request is served, and the service's own answer applies.
	Status   int
	Replayed bool // served before under the same key, so the work was not done again

	RetryAfter    time.Duration // whole seconds
	HasRetryAfter bool
	RetryAt       time.Time // if set, sent in place of RetryAfter

	Stream *Stream // if set, the answer to a request that is served

	Delivery  Delivery
	DripGap   time.Duration
	DripBytes int
}

// Delivery is what happens to an answer on its way out.
type Delivery uint8

// The deliveries.
const (
	Whole Delivery = iota
	Reset
	Lost
	Truncated
	Dripped
)
