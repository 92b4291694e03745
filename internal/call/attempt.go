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

// judge fills in what the policy needs to know of an attempt. If a check is why it failed, it returns that check's name.
func (m *Machine) judge(c *Call, a *Attempt, verdict *retry.Attempt) (failedCheck string) {
	response := &a.Response
	verdict.Outcome = response.Outcome
	verdict.Partial.Status = response.Status
	verdict.Partial.Stream = response.Stream
	verdict.Partial.Reset = response.Reset
	verdict.Idempotent = a.Request.Idempotent
	verdict.Keyed = a.Request.Keyed
	verdict.Unsent = !response.Written

	a.checker.StatusOnly = m.driver.StatusOnly
	verdict.Succeeded, failedCheck = a.checker.Judge(a.Request.Checks, response)
	verdict.FailedCheck = failedCheck != ""
	if !verdict.Succeeded && len(response.Header) > 0 {
		m.readHint(c, a, verdict)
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

// readHint adds to verdict what the server said about retrying. Most failures repeat
// the one before, and parsing a date costs as much as a whole simulated attempt, so the last reading is kept.
func (m *Machine) readHint(c *Call, a *Attempt, verdict *retry.Attempt) {
	last, header, now := &a.lastHint, a.Response.Header, a.Response.Done
	if last.outcome != verdict.Outcome || last.partial != verdict.Partial || !bytes.Equal(last.header, header) {
		*last = hint{
			header:  append(message.Emptied(last.header), header...),
			outcome: verdict.Outcome,
			partial: verdict.Partial,
			read:    retry.Attempt{Outcome: verdict.Outcome, Partial: verdict.Partial},
			readAt:  now,
		}
		m.plan.Rules.ReadHeader(&last.read, header, func() time.Time {
			last.isDate = true // only a date needs the present time
			return m.driver.WallTime(now)
		})
	}
	verdict.Invited = last.read.Invited
	verdict.Forbidden = last.read.Forbidden
	verdict.HasHint = last.read.HasHint
	verdict.Hint = last.read.Hint
	if last.isDate {
		jitter := draw.Uniform(m.plan.Rules.Seed, draw.Wobble, c.Number, int(c.Attempts)) * float64(m.driver.TimerJitter)
		verdict.Hint = max(0, verdict.Hint-(now-last.readAt)) + time.Duration(jitter)
	}
}
