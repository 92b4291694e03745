// Package call is the scheduler of a run, and the one state machine of a call.
// A driver tells it what has happened, and it says what to do next. It has no
// clock and no socket, so real and simulated runs follow the same rules.
//
// docs/architecture.md has a diagram of a call's life. Each driver is this loop:
//
//	until the machine is Idle and no attempt is in flight:
//	    at NextTimer:            Advance, and cancel what is in flight if it says so
//	    at NextDue:              Release a call
//	    when a slot is free:     Take a Ready call, and Begin it; if the step is Send, send it
//	    when an attempt ends:    Finish it, and record the event
//	    after a step of Wait:    Sleep
//	    every WatchEvery:        Watch, if the plan NeedsWatching
//	End
package call

import (
	"sync"
	"sync/atomic"
	"time"

	"stampede/internal/message"
	"stampede/internal/record"
	"stampede/internal/retry"
	"stampede/internal/schedule"
)

// Call is all that is kept of a call between its attempts. Its instants are readings of the driver's clock.
type Call struct {
	retry.Call
	// NextDue is when its next attempt is due.
	NextDue time.Duration
	// Scratch is the driver's to use. It starts at zero, and stays with the call.
	Scratch int64

	blockedAt time.Duration // when it found every slot taken; zero if it did not
	loop      int32         // its client, in a closed loop
}

// Step is what a driver is to do next with a Call.
type Step uint8

// The steps.
const (
	// Send an attempt now, and pass its response to Finish.
	Send Step = iota
	// Wait until the call's NextDue, by passing it to Sleep. The call is either
	// the same one, which will be retried, or the one that follows it.
	Wait
	// Done means that the call has ended, and that none follows it.
	Done
)

// Machine runs the calls of one load, once.
//
// Begin, Limits, TakeRequest, Finish, Stop, Watch and NextTimer are safe for concurrent
// use, so that attempts need not share a lock. The driver must guard the other methods with one.
type Machine struct {
	plan   Plan
	driver DriverConfig
	zero   time.Duration // the clock's reading at the run's time zero

	scheduler
	lifecycle    lifecycle
	target       Reachability  // as this run's own attempts have found it
	watched      *Reachability // what decides on failing fast: target, or Plan.Upstream, which may be nil
	hopefulUntil atomic.Int64  // a call succeeded lately, so the run does not fail fast before this
	requests     atomic.Int64  // counted only under Plan.MaxRequests

	clientsMu sync.Mutex
	clients   []retry.Client // nil unless the policy has a budget or a breaker
}

// NewMachine starts a run whose time zero is the given reading of the driver's clock.
func NewMachine(plan Plan, driver DriverConfig, zero time.Duration) *Machine {
	m := &Machine{plan: plan, driver: driver, zero: zero}
	if plan.Rules.SharesState() {
		m.clients = make([]retry.Client, plan.Clients)
	}
	m.watched = &m.target
	if plan.Injected {
		m.watched = plan.Upstream
	}
	m.startLifecycle()
	m.startScheduler()
	return m
}

// Begin takes in a call that is due and has a slot. If the step is Send, the
// response's headers must come by expiry. Otherwise the call has ended without
// an attempt, and if the step is Wait, c holds the call that follows it.
func (m *Machine) Begin(c *Call, now time.Duration) (step Step, expiry time.Duration) {
	expiry, inTime := m.plan.Rules.Expiry(&c.Call, now)
	var fate retry.Fate
	switch {
	case m.lifecycle.halted.Load():
		fate = retry.Cancelled
	case !inTime:
		fate = retry.PastDeadline
	case !m.TakeRequest(now):
		fate = retry.Cancelled
	default:
		return Send, expiry
	}
	m.forgoRetry(c)
	m.endBetweenAttempts(c, fate, now)
	return m.follow(c, now), 0
}

// Limits returns all the limits on the time of an attempt that Begin has admitted.
func (m *Machine) Limits(c *Call, began, expiry time.Duration) message.Limits {
	rules := &m.plan.Rules
	limits := message.Limits{Expiry: expiry}
	limits.Body.Silence, limits.Body.Final = rules.BodyLimits(&c.Call, began, false)
	limits.Stream.Silence, limits.Stream.Final = rules.BodyLimits(&c.Call, began, true)
	if rules.DiscardsBodies(&c.Call) {
		limits.Discard = &rules.On
		limits.DiscardWait = retry.DiscardWait
	}
	return limits
}

// TakeRequest takes one request out of Plan.MaxRequests, and halts the run if none is left.
// Begin does this for an attempt's first request, and the driver for any redirect or resend.
func (m *Machine) TakeRequest(now time.Duration) bool {
	if m.plan.MaxRequests == 0 || m.requests.Add(1) <= m.plan.MaxRequests {
		return true
	}
	m.reachMaxRequests(now)
	return false
}

// Finish takes in an attempt that has ended, and describes it in event, for the driver to record.
func (m *Machine) Finish(c *Call, a *Attempt, event *record.Event) Step {
	now := a.Response.Done
	m.describe(c, a, event)

	var summary retry.Attempt
	event.FailedCheck = m.judge(c, a, &summary)
	event.Fate, event.Wait = m.decide(c, &summary, now)
	event.Attempt = c.Attempts
	m.failFast(&a.Response, event.Fate)

	if event.Fate != retry.Retrying {
		return m.follow(c, now)
	}
	c.NextDue = now + event.Wait
	c.blockedAt = 0
	return Wait
}

// follow replaces a call that has ended with the one that it leads to, if there
// is one. That is its client's next call, in a closed loop.
func (m *Machine) follow(c *Call, now time.Duration) Step {
	if m.closed == nil || m.lifecycle.halted.Load() {
		return Done
	}
	slot, ok := m.closed.After(now - m.zero)
	if !ok {
		if inTime := slot.Due < m.plan.Load.Duration; inTime { // so it is the count of calls that has run out
			m.endLoad(now)
		}
		return Done
	}
	m.startCall(c, slot, c.loop)
	return Wait
}

// IsWarmup reports whether the call is one of the warm-up, which the figures leave out.
func (c *Call) IsWarmup() bool { return c.Number < 0 }

// decide asks the policy what becomes of the call, and how long it waits if that is a retry.
func (m *Machine) decide(c *Call, summary *retry.Attempt, now time.Duration) (retry.Fate, time.Duration) {
	if m.clients == nil {
		return m.plan.Rules.Decide(&c.Call, nil, summary, now)
	}
	m.clientsMu.Lock()
	defer m.clientsMu.Unlock()
	return m.plan.Rules.Decide(&c.Call, m.clientOf(c), summary, now)
}

// forgoRetry tells the call's client that a retry which it had allowed will never be made.
func (m *Machine) forgoRetry(c *Call) {
	if m.clients == nil {
		return
	}
	m.clientsMu.Lock()
	defer m.clientsMu.Unlock()
	m.plan.Rules.EndRetry(&c.Call, m.clientOf(c))
}

func (m *Machine) clientOf(c *Call) *retry.Client {
	n := c.Number
	if m.closed != nil {
		n = int64(c.loop)
	}
	return &m.clients[schedule.ClientOf(n, len(m.clients))]
}

// endBetweenAttempts records a call that ends with no attempt in flight.
func (m *Machine) endBetweenAttempts(c *Call, fate retry.Fate, now time.Duration) {
	m.driver.Record(record.Event{
		Call:    c.Number,
		Request: m.plan.Source.Name(c.Number),
		Attempt: c.Attempts,
		Fate:    fate,
		CallDue: c.Due - m.zero,
		Done:    now - m.zero,
		Wait:    min(0, now-c.NextDue), // negative, to take back the part of its sleep that never happened
	})
}
