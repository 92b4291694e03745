package call

import (
	"bytes"
	"time"

	"stampede/internal/draw"
	"stampede/internal/message"
	"stampede/internal/outcome"
	"stampede/internal/record"
	"stampede/internal/request"
	"stampede/internal/request/check"
	"stampede/internal/retry"
)

// Attempt is one request and its response. It is apart from Call so that a call
// which waits stays small. A driver reuses an Attempt, to save allocating.
type Attempt struct {
	Request *request.Traits
	// Admitted is the time that was given to Begin.
	Admitted  time.Duration
	Response  message.Response
	Redirects int32 // followed on the way to Response

	checker  check.Checker
	lastHint hint
}

// Body returns the response's body, decompressed if it can be.
func (a *Attempt) Body() []byte { return a.checker.Text(&a.Response) }

// describe fills in all of event that does not depend on the policy.
func (m *Machine) describe(c *Call, a *Attempt, event *record.Event) {
	response := &a.Response
	event.Call = c.Number
	event.Request = a.Request.Name
	event.Outcome = response.Outcome
	event.Err = response.Err

	event.CallDue = c.Due - m.zero
	event.Due = c.NextDue - m.zero
	event.Began = response.Began - m.zero
	event.Sent = response.Sent - m.zero
	event.Done = response.Done - m.zero

	event.SlotWait = response.StreamWait
	if c.blockedAt != 0 {
		event.SlotWait += a.Admitted - c.blockedAt
	}
	event.Connect = response.Connect
	event.Handshake = response.Handshake
	event.FirstByte = 0
	if response.FirstByte != 0 {
		event.FirstByte = max(1, response.FirstByte-response.Began) // zero would mean that there was no body
	}

	event.BodyBytes = response.BodyBytes
	event.Redirects = a.Redirects
	event.Resent = response.Resent
}

// judge fills in summary, which is what the policy needs to know of an attempt.
// If a check is why it failed, it returns that check's name.
func (m *Machine) judge(c *Call, a *Attempt, summary *retry.Attempt) (failedCheck string) {
	response := &a.Response
	summary.Outcome = response.Outcome
	summary.Partial.Status = response.Status
	summary.Partial.Stream = response.Stream
	summary.Partial.Reset = response.Reset
	summary.Idempotent = a.Request.Idempotent
	summary.Keyed = a.Request.Keyed
	summary.Unsent = !response.Written

	a.checker.StatusOnly = m.driver.StatusOnly
	summary.Succeeded, failedCheck = a.checker.Judge(a.Request.Checks, response)
	summary.FailedCheck = failedCheck != ""
	if !summary.Succeeded && len(response.Header) > 0 {
		m.readHint(c, a, summary)
	}
	return failedCheck
}

// hint is what the policy made of a failed response's headers, such as Retry-After.
type hint struct {
	header  []byte
	outcome outcome.Outcome
	partial retry.Partial

	read   retry.Attempt
	isDate bool
	readAt time.Duration
}

// readHint adds to summary what the server said about retrying. Most failures repeat
// the one before, and parsing a date costs as much as a whole simulated attempt, so the last reading is kept.
func (m *Machine) readHint(c *Call, a *Attempt, summary *retry.Attempt) {
	last, header, now := &a.lastHint, a.Response.Header, a.Response.Done
	if last.outcome != summary.Outcome || last.partial != summary.Partial || !bytes.Equal(last.header, header) {
		*last = hint{
			header:  append(message.Emptied(last.header), header...),
			outcome: summary.Outcome,
			partial: summary.Partial,
			read:    retry.Attempt{Outcome: summary.Outcome, Partial: summary.Partial},
			readAt:  now,
		}
		m.plan.Rules.ReadHeader(&last.read, header, func() time.Time {
			last.isDate = true // only a date needs the present time
			return m.driver.WallTime(now)
		})
	}
	summary.Invited = last.read.Invited
	summary.Forbidden = last.read.Forbidden
	summary.HasHint = last.read.HasHint
	summary.Hint = last.read.Hint
	if last.isDate {
		jitter := draw.Uniform(m.plan.Rules.Seed, draw.Wobble, c.Number, int(c.Attempts)) * float64(m.driver.TimerJitter)
		summary.Hint = max(0, summary.Hint-(now-last.readAt)) + time.Duration(jitter)
	}
}
