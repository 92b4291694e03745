package record

import (
	"time"

	"stampede/internal/outcome"
	"stampede/internal/retry"
)

// Event is one finished attempt, or the end of a call between attempts.
// Instants count from the run's time zero.
type Event struct {
	Call        int64 // negative in the warm-up
	Attempt     int32 // attempts that the call has made, this one included
	Outcome     outcome.Outcome
	Fate        retry.Fate
	Request     uint16 // an index into the recorder's names
	Err         error
	FailedCheck string

	CallDue time.Duration // when the call's first attempt was due
	Due     time.Duration // when this attempt was
	Began   time.Duration
	Sent    time.Duration // after any connecting
	Done    time.Duration

	// Lengths, each zero where it does not apply.
	SlotWait, Connect, Handshake, FirstByte time.Duration
	// Wait is the sleep chosen before the next attempt. A call that is
	// cancelled in its sleep gives the rest back, as a negative Wait.
	Wait time.Duration

	BodyBytes         int64
	Redirects, Resent int32
}
