package retry

import (
	"time"

	"stampede/internal/draw"
	"stampede/internal/outcome"
)

// Rules is a policy together with the limits and the seed of one run.
// Times given to its methods are never negative, and may count from any start.
type Rules struct {
	Policy
	Timeout  time.Duration // for one attempt
	Deadline time.Duration // for one call; zero for none
	Seed     uint64
}

// Call is all that is remembered of a call between its attempts. It is small
// because a million of them may be waiting.
type Call struct {
	Number   int64
	Due      time.Duration
	Attempts int32 // finished so far
	previous time.Duration
}

// Client is what the calls of one client share. The zero value is a new client.
type Client struct {
	bucket bucket
	tries  *recentTries
}

// Attempt is what a policy needs to know about a finished attempt.
type Attempt struct {
	Outcome     outcome.Outcome
	Succeeded   bool
	FailedCheck bool
	Repeatable  bool // sending it again cannot do its work twice
	HasHint     bool
	Hint        time.Duration // from Retry-After
}

// SharesState reports whether calls affect each other through their Client.
// If not, Decide ignores its client and is safe for concurrent use.
func (p *Policy) SharesState() bool { return p.Budget != nil || p.Breaker != nil }

// Expiry is when an attempt that begins now must end. It is false if the
// call's deadline has passed, and no attempt may begin.
func (r *Rules) Expiry(call *Call, now time.Duration) (time.Duration, bool) {
	expiry := now + r.Timeout
	if r.Deadline > 0 {
		expiry = min(expiry, call.Due+r.Deadline)
	}
	return expiry, expiry > now
}

// LongestStream bounds an event stream when there is no deadline.
const LongestStream = 10 * time.Minute

// StreamExpiry is when an attempt that begins now must end if its answer is an
// event stream, for which the timeout limits only each silence.
func (r *Rules) StreamExpiry(call *Call, now time.Duration) time.Duration {
	if r.Deadline > 0 {
		return call.Due + r.Deadline
	}
	return now + max(LongestStream, r.Timeout)
}

// Decide takes in an attempt that ended now. It returns the call's fate and,
// if that is Retrying, how long to wait.
func (r *Rules) Decide(call *Call, client *Client, a Attempt, now time.Duration) (Fate, time.Duration) {
	call.Attempts++
	switch {
	case a.Outcome == outcome.Cancelled:
		return Cancelled, 0
	case a.Outcome.IsLocal():
		return Dropped, 0
	}
	r.inform(client, call, a.Succeeded, now)
	switch {
	case a.Succeeded:
		return Succeeded, 0
	case a.Outcome == outcome.Timeout && r.pastDeadline(call, now):
		return PastDeadline, 0
	case a.FailedCheck && !r.On.Has(a.Outcome) && !r.On.Has(onCheck):
		return FailedCheck, 0
	case !a.FailedCheck && !r.On.Has(a.Outcome):
		return NotRetryable, 0
	case int(call.Attempts) > r.Retries:
		return OutOfRetries, 0
	case !a.Repeatable && !r.Unsafe:
		return UnsafeWrite, 0
	case a.HasHint && r.Hint != IgnoreHint && a.Hint > r.MaxHint:
		return HintTooLong, 0
	}
	wait := r.wait(call, a)
	switch {
	case r.pastDeadline(call, now+wait):
		return PastDeadline, 0
	case r.Breaker != nil && client.tries.open(r.Breaker, now):
		return BreakerOpen, 0
	case r.Budget != nil && !client.bucket.spend(r.Budget): // last, so that only a real retry costs a token
		return BudgetSpent, 0
	}
	return Retrying, wait
}

func (r *Rules) inform(client *Client, call *Call, succeeded bool, now time.Duration) {
	if r.Budget != nil && succeeded {
		client.bucket.earn(r.Budget)
	}
	if r.Breaker != nil && call.Attempts == 1 {
		if client.tries == nil {
			client.tries = new(recentTries)
		}
		client.tries.add(r.Breaker, now, !succeeded)
	}
}

func (r *Rules) pastDeadline(call *Call, at time.Duration) bool {
	return r.Deadline > 0 && at >= call.Due+r.Deadline
}

func (r *Rules) wait(call *Call, a Attempt) time.Duration {
	n := int(call.Attempts)
	call.previous = r.Strategy.Wait(n, call.previous, draw.Uniform(r.Seed, draw.Wait, call.Number, n))
	switch {
	case a.HasHint && r.Hint == ExactHint:
		return a.Hint
	case a.HasHint && r.Hint == AddHint:
		return a.Hint + call.previous
	}
	return call.previous
}

// WaitsPastDeadline reports whether even the shortest first wait ends too late.
func (r *Rules) WaitsPastDeadline() bool {
	return r.Deadline > 0 && r.Hint != ExactHint && r.Strategy.Wait(1, 0, 0) >= r.Deadline
}
