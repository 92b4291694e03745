package retry

import (
	"cmp"
	"time"

	"stampede/internal/outcome"
)

// Partial describes an attempt that failed after its headers arrived. It is zero for any other attempt.
type Partial struct {
	Status outcome.Outcome
	Stream bool // the response was an event stream
	Reset  bool // the connection was reset, not closed
}

// bodyHandling is what a library does once a response's headers have arrived.
type bodyHandling struct {
	plain     bodyRule
	stream    bodyRule
	errorBody errorBodyRule
	// maxSilence, if not zero, ends any wait for data, whatever the timeout.
	maxSilence time.Duration
	// timeoutIsReset says that the library reports a body that times out as a broken connection.
	timeoutIsReset bool
}

// bodyRule is how a library treats one kind of body.
type bodyRule struct {
	// visible holds the failures that the library's retry loop can see. It is
	// empty if the library returns at the headers, and its caller reads the body.
	visible Triggers
	timeout timeoutScope
}

// timeoutScope is what a timeout limits after the headers.
type timeoutScope uint8

const (
	wholeAttempt timeoutScope = iota
	eachSilence
	headersOnly
)

// errorBodyRule is how a library judges an error response whose body also fails.
type errorBodyRule uint8

const (
	byFailure         errorBodyRule = iota // as it judges any other body that fails
	byEither                               // by its status if that is retried and time is left, and otherwise by the failure
	byStatus                               // by its status, when the body has ended
	byStatusAtHeaders                      // by its status, without waiting for the body if it will retry
)

// strategyBodies is stampede's own handling, for a policy that is not a preset.
var strategyBodies = bodyHandling{stream: bodyRule{timeout: eachSilence}}

func (p *Policy) bodies() *bodyHandling {
	if p.Preset == nil {
		return &strategyBodies
	}
	return &p.Preset.bodies
}

func (h *bodyHandling) rule(stream bool) *bodyRule {
	if stream {
		return &h.stream
	}
	return &h.plain
}

// judgesByStatus reports whether an error status always decides, whatever becomes of its body.
func (h *bodyHandling) judgesByStatus() bool {
	return h.errorBody == byStatus || h.errorBody == byStatusAtHeaders
}

// outcomeSeen returns an attempt's outcome as the policy's library sees it, and whether its retry loop sees it at all.
func (p *Policy) outcomeSeen(a *Attempt) (seen outcome.Outcome, visible bool) {
	status := a.Partial.Status
	if status == outcome.None || p.Preset == nil {
		return a.Outcome, true
	}
	bodies := p.bodies()
	isError := !status.Is2xx()
	statusDecides := isError && bodies.judgesByStatus()
	statusSuffices := isError && bodies.errorBody == byEither && a.Outcome != outcome.Timeout
	switch {
	case (statusDecides || statusSuffices) && p.On.Has(status):
		return status, true
	case p.On.namesBodyFailure(a.Outcome):
		return a.Outcome, true
	case statusDecides:
		return status, true
	}
	failure := a.Outcome
	if a.Partial.Reset || (failure == outcome.Timeout && bodies.timeoutIsReset) {
		failure = outcome.Reset
	}
	return failure, bodies.rule(a.Partial.Stream).visible.Has(failure)
}

// LongestStream limits an event stream under a plain strategy, when there is no deadline.
const LongestStream = 10 * time.Minute

// BodyLimits returns the limits that replace Expiry once the headers arrive, for an
// attempt that begins now: the longest silence, and the time by which the attempt must end.
func (r *Rules) BodyLimits(call *Call, now time.Duration, stream bool) (silence, final time.Duration) {
	bodies := r.bodies()
	deadline := r.Deadline
	silence = cmp.Or(bodies.maxSilence, noLimit)
	final = now + noLimit
	switch bodies.rule(stream).timeout {
	case headersOnly:
	case wholeAttempt:
		final = now + r.Timeout
	case eachSilence:
		silence = min(silence, r.Timeout)
		if r.timeoutSpansCall && deadline > 0 {
			// Each silence may last for whatever is left of the timeout when the attempt begins.
			silence = min(silence, call.Due+deadline-now)
			deadline = r.givenDeadline
		}
	}
	switch {
	case deadline > 0:
		final = min(final, call.Due+deadline)
	case stream && r.Preset == nil:
		final = now + max(LongestStream, r.Timeout)
	}
	return silence, final
}

// TimeoutStopsAtHeaders reports whether the timeout limits no body, of any kind.
func (p *Policy) TimeoutStopsAtHeaders() bool { return p.bodies().plain.timeout == headersOnly }

// DiscardWait is how long to wait for a body that will be discarded. A body that
// is already on its way should not cost the connection.
const DiscardWait = 50 * time.Millisecond

// DiscardsBodies reports whether the call's next attempt leaves the body unread if its status is in On.
func (r *Rules) DiscardsBodies(call *Call) bool {
	return r.bodies().errorBody == byStatusAtHeaders && int(call.Attempts) < r.Retries
}
