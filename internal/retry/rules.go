package retry

import (
	"cmp"
	"math"
	"net/http"
	"time"

	"stampede/internal/backoff"
	"stampede/internal/draw"
	"stampede/internal/outcome"
)

// DefaultTimeout limits an attempt when nothing else does.
const DefaultTimeout = 10 * time.Second

// Rules is a policy together with the limits and the seed of one run.
// Times given to its methods are never negative, and may count from any start.
type Rules struct {
	Policy
	Seed uint64

	givenDeadline time.Duration // Deadline, before a timeout that spans the call shortened it
}

// NewRules applies a run's timeout and deadline, each zero if the user gave
// none. They replace a preset's own, but not those in the policy's keys.
func NewRules(p Policy, timeout, deadline time.Duration, seed uint64) Rules {
	p.Timeout = cmp.Or(p.OwnTimeout(timeout), p.Timeout, DefaultTimeout)
	p.Deadline = p.CallDeadline(deadline)
	if p.Hints.maxIsTimeout && p.Hints.Max == noLimit {
		p.Hints.Max = p.Timeout
	}
	r := Rules{Policy: p, Seed: seed, givenDeadline: p.Deadline}
	if p.timeoutSpansCall && r.HasTimeout() {
		r.Deadline = min(cmp.Or(p.Deadline, noLimit), p.Timeout)
	}
	return r
}

// HasTimeout is false for a library that waits for a response for ever.
func (r Rules) HasTimeout() bool { return r.Timeout < noLimit }

// LongestWait returns that of the policy, or the deadline if that comes first.
func (r Rules) LongestWait() (time.Duration, bool) {
	wait, bounded := r.Policy.LongestWait()
	if r.Deadline > 0 && (!bounded || wait > r.Deadline) {
		return r.Deadline, true
	}
	return wait, bounded
}

// WaitsPastDeadline reports whether even the shortest first wait ends after the deadline.
func (r *Rules) WaitsPastDeadline() bool {
	if r.Deadline == 0 || r.Hints.Mode == ExactHint { // an exact hint can shorten any wait
		return false
	}
	return r.Strategy.Wait(1, 0, 0) >= r.Deadline
}

// Call is all that is remembered of a call between its attempts. It is small
// because a million of them may be waiting.
type Call struct {
	Number        int64
	Due           time.Duration
	previousDelay time.Duration // what the strategy gave for the last retry
	Attempts      int32         // finished so far
	lastFailure   outcome.Outcome
	skippedSteps  uint16 // retries that do not make the strategy's delay grow
}

// Client is what the calls of one client share. The zero value is a new client.
type Client struct {
	bucket   bucket
	tries    *recentTries
	retrying int // retries that are waiting or in flight
}

// Attempt is what a policy needs to know about a finished attempt.
type Attempt struct {
	Outcome     outcome.Outcome
	Succeeded   bool
	FailedCheck bool
	Partial     Partial

	// Each of these means that sending the request again cannot do its work twice.
	Idempotent, Keyed, Unsent bool

	HasHint bool
	Hint    time.Duration // the wait that the server asked for
	// The server said in a header that the request should be retried, or that it should not.
	Invited, Forbidden bool
}

// Expiry returns when an attempt that begins now must end, unless BodyLimits replaces that.
// It returns false if the call's deadline has passed, and no attempt may begin.
func (r *Rules) Expiry(call *Call, now time.Duration) (time.Duration, bool) {
	expiry := now + min(r.Timeout, cmp.Or(r.bodies().maxSilence, noLimit))
	if r.Deadline > 0 {
		expiry = min(expiry, call.Due+r.Deadline)
	}
	return expiry, expiry > now
}

// EndRetry says that a call's retry is over, or will never be made.
func (r *Rules) EndRetry(call *Call, client *Client) {
	if r.maxConcurrentRetries > 0 && call.Attempts > 0 {
		client.retrying--
	}
}

// Decide records an attempt that ended now. It returns the call's fate and,
// if that is Retrying, how long to wait.
func (r *Rules) Decide(call *Call, client *Client, a *Attempt, now time.Duration) (Fate, time.Duration) {
	r.EndRetry(call, client)
	call.Attempts++
	switch {
	case a.Outcome == outcome.Cancelled:
		return Cancelled, 0
	case a.Outcome.IsLocal():
		return Dropped, 0
	}
	r.updateClient(client, call, a.Succeeded, now)
	if a.Succeeded {
		return Succeeded, 0
	}
	return r.decideFailure(call, client, *a, now)
}

// updateClient tells the client's budget and breaker how an attempt ended.
func (r *Rules) updateClient(client *Client, call *Call, succeeded bool, now time.Duration) {
	if r.Budget != nil && succeeded {
		client.bucket.recordSuccess(r.Budget, call)
	}
	if r.Breaker != nil && call.Attempts == 1 {
		if client.tries == nil {
			client.tries = new(recentTries)
		}
		client.tries.add(r.Breaker, now, !succeeded)
	}
}

func (r *Rules) decideFailure(call *Call, client *Client, a Attempt, now time.Duration) (Fate, time.Duration) {
	var visible bool
	a.Outcome, visible = r.outcomeSeen(&a)
	if fate := r.eligibility(call, client, &a, visible, now); fate != Retrying {
		return fate, 0
	}
	wait := r.wait(call, &a)
	if r.tooLateToRetry(call, now+wait) {
		return PastDeadline, 0
	}
	if r.breakerIsOpen(client, now) {
		return BreakerOpen, 0
	}
	// The budget comes last, so that only a retry that will be made costs a token.
	if r.Budget != nil && !client.bucket.take(r.Budget, a.Outcome) {
		return BudgetSpent, 0
	}
	call.lastFailure = a.Outcome
	if r.maxConcurrentRetries > 0 {
		client.retrying++
	}
	return Retrying, wait
}

// eligibility returns Retrying if the failure is one to retry, and otherwise the reason that it is not.
func (r *Rules) eligibility(call *Call, client *Client, a *Attempt, visible bool, now time.Duration) Fate {
	retryable := r.isRetryable(a)
	if retryable && visible && r.Budget != nil {
		client.bucket.recordFailure(r.Budget)
	}
	switch {
	case a.Outcome == outcome.Timeout && r.pastDeadline(call, now):
		return PastDeadline
	case !visible && (retryable || anyFailure.Has(a.Outcome)):
		return AfterHeaders
	case !retryable && a.FailedCheck:
		return FailedCheck
	case !retryable || a.Forbidden:
		return NotRetryable
	case int(call.Attempts) > r.Retries:
		return OutOfRetries
	case !r.Repeats.allow(a):
		return UnsafeWrite
	case a.HasHint && r.Hints.endsCall(a.Hint):
		return HintTooLong
	}
	return Retrying
}

// isRetryable reports whether the policy retries this kind of failure.
func (r *Rules) isRetryable(a *Attempt) bool {
	switch {
	case r.On.Has(a.Outcome), a.Invited:
		return true
	case a.HasHint && r.Hints.Unlock.Has(a.Outcome):
		return true
	}
	return a.FailedCheck && r.On.Has(failedCheck)
}

func (r *Rules) pastDeadline(call *Call, at time.Duration) bool {
	return r.Deadline > 0 && at >= call.Due+r.Deadline
}

func (r *Rules) tooLateToRetry(call *Call, at time.Duration) bool {
	if r.maxElapsed > 0 && at > call.Due+r.maxElapsed {
		return true
	}
	return r.pastDeadline(call, at)
}

// breakerIsOpen also covers a limit on concurrent retries, which Envoy calls a circuit breaker.
func (r *Rules) breakerIsOpen(client *Client, now time.Duration) bool {
	if r.Breaker != nil && client.tries.isOpen(r.Breaker, now) {
		return true
	}
	return r.maxConcurrentRetries > 0 && client.retrying >= r.maxConcurrentRetries
}

// wait returns how long to wait before the call's next retry, and moves its backoff on by a step.
func (r *Rules) wait(call *Call, a *Attempt) time.Duration {
	strategy := r.Strategy
	if r.strategyAfter429 != nil && a.Outcome == http.StatusTooManyRequests {
		strategy = r.strategyAfter429
	}
	random := draw.Uniform(r.Seed, draw.Wait, call.Number, int(call.Attempts))
	delay := strategy.Wait(int(call.Attempts)-int(call.skippedSteps), call.previousDelay, random)
	call.previousDelay = delay
	if !a.HasHint || r.Hints.ignores(a.Hint) {
		return delay
	}

	if r.Hints.restartsBackoff {
		call.skippedSteps = uint16(min(call.Attempts, math.MaxUint16))
	} else if r.Hints.pausesBackoff && call.skippedSteps < math.MaxUint16 {
		call.skippedSteps++
	}
	hint := min(a.Hint, r.Hints.Max)
	switch r.Hints.Mode {
	case ExactHint:
		return hint
	case AddHint:
		return hint + delay
	case floorHint:
		return max(delay, time.Duration(strategy.(backoff.Curve).Spread(float64(hint), random)))
	case clampedHint:
		return min(max(hint, delay), delay+clampedHintRange)
	default:
		return delay
	}
}
