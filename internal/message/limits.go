package message

import (
	"time"

	"stampede/internal/outcome"
)

// Limits is how long an attempt may take.
type Limits struct {
	Expiry time.Duration // a reading of the clock
	// Once the head has come, one of these takes over if it ends later than Expiry.
	Body, Stream BodyLimits
	// Discard, if not nil, has the statuses whose bodies are not wanted. Such an
	// response counts as whole after DiscardWait, however much of it has come.
	Discard     interface{ Has(outcome.Outcome) bool }
	DiscardWait time.Duration
}

// BodyLimits is how long a body may take.
type BodyLimits struct {
	Silence time.Duration // a length
	Final   time.Duration // a reading of the clock
}

// AfterHearing is when a body expires if data came just now.
func (l BodyLimits) AfterHearing(now time.Duration) time.Duration { return min(now+l.Silence, l.Final) }

// ForBody returns the limits on a body whose head has just come, and whether the client does not want that body.
func (l *Limits) ForBody(status outcome.Outcome, isStream bool, now func() time.Duration) (_ BodyLimits, discarded bool) {
	switch {
	case l.Discard != nil && l.Discard.Has(status):
		return BodyLimits{Silence: l.DiscardWait, Final: min(now()+l.DiscardWait, l.Expiry)}, true
	case isStream:
		return l.Stream, false
	}
	return l.Body, false
}
