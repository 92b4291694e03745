package call

import (
	"time"

	"stampede/internal/record"
	"stampede/internal/retry"
	"stampede/internal/schedule"
)

// The methods in this file are safe for concurrent use, each on a call of its own.

// Admit says when an attempt that begins now must end. If it may not begin,
// the fate is not Retrying: Cancelled means that MaxRequests has been reached.
func (a *Agenda) Admit(c *Call, now time.Duration) (expiry time.Duration, fate retry.Fate) {
	expiry, inTime := a.plan.Rules.Expiry(&c.Call, now)
	switch {
	case !inTime:
		fate = retry.PastDeadline
	case a.MayWrite():
		return expiry, retry.Retrying
	default:
		fate = retry.Cancelled
	}
	if a.clients != nil {
		a.clientsMu.Lock()
		defer a.clientsMu.Unlock()
		a.plan.Rules.Release(&c.Call, a.clientOf(c))
	}
	return 0, fate
}

// MayWrite takes one request out of MaxRequests.
func (a *Agenda) MayWrite() bool {
	return a.plan.MaxRequests == 0 || a.requests.Add(1) <= a.plan.MaxRequests
}

// Decide takes in an attempt that was taken up at began and ended at done. It
// fills in what e says of the call, and sets when the call is next due.
func (a *Agenda) Decide(c *Call, attempt *retry.Attempt, began, done time.Duration, e *record.Event) {
	if a.clients == nil {
		e.Fate, e.Wait = a.plan.Rules.Decide(&c.Call, nil, attempt, done)
	} else {
		a.clientsMu.Lock()
		e.Fate, e.Wait = a.plan.Rules.Decide(&c.Call, a.clientOf(c), attempt, done)
		a.clientsMu.Unlock()
	}
	e.Call, e.Attempt, e.Outcome = c.Number, c.Attempts, attempt.Outcome
	e.CallDue, e.Due, e.Done = c.Due-a.zero, c.NextDue-a.zero, done-a.zero
	if c.Blocked != 0 {
		e.SlotWait += began - c.Blocked
	}
	c.NextDue, c.Blocked = done+e.Wait, 0
}

// End describes a call that ends with no attempt under way.
func (a *Agenda) End(c *Call, fate retry.Fate, now time.Duration) *record.Event {
	return &record.Event{Call: c.Number, Attempt: c.Attempts, Fate: fate, CallDue: c.Due - a.zero, Done: now - a.zero, Wait: min(0, now-c.NextDue)}
}

func (a *Agenda) clientOf(c *Call) *retry.Client {
	if a.closed != nil {
		return &a.clients[schedule.ClientOf(int64(c.loop), len(a.clients))]
	}
	return &a.clients[schedule.ClientOf(c.Number, len(a.clients))]
}

// Follow replaces an ended call of a closed loop with its client's next one, if
// it has one. If not, countedOut says whether that is because of the count of calls.
func (a *Agenda) Follow(c *Call, now time.Duration) (followed, countedOut bool) {
	if a.closed == nil {
		return false, false
	}
	slot, ok := a.closed.After(now - a.zero)
	if ok {
		if a.fill(c, slot, c.loop); slot.Number >= 0 {
			a.followed.Add(1)
		}
	}
	return ok, !ok && slot.Number > 0
}
