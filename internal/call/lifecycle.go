package call

import (
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"stampede/internal/result"
)

const (
	// WatchEvery is how often a driver calls Watch.
	WatchEvery = 200 * time.Millisecond
	// stopGrace is how long attempts in flight may go on once a run is stopped.
	stopGrace = time.Second
)

var (
	errDrained     = errors.New("calls were still under way when --drain ran out")
	errMaxRequests = errors.New("it reached --max-attempts")
)

// lifecycle is how far a run is from its end. First its load ends, and the calls
// under way drain. It may also be halted, after which no attempt begins. When the
// time to drain or to stop runs out, the attempts still in flight are aborted.
type lifecycle struct {
	halted    atomic.Bool
	nextTimer atomic.Int64 // a reading of the clock

	mu      sync.Mutex
	loadEnd time.Duration // when new calls stopped, or will stop; Never if that is not known yet
	abortAt time.Duration // Never until the load has ended
	aborted bool
	reason  result.StopReason
	cause   error
}

func (m *Machine) startLifecycle() {
	l := &m.lifecycle
	l.loadEnd = Never
	l.abortAt = Never
	if m.plan.Load.Closed() {
		l.loadEnd = min(Never, m.zero+m.plan.Load.Duration)
	}
	l.nextTimer.Store(int64(l.loadEnd))
}

// NextTimer is when Advance next has something to do. Begin, Finish, Release, Stop
// and Watch can each bring that forward, even into the past.
func (m *Machine) NextTimer() time.Duration { return time.Duration(m.lifecycle.nextTimer.Load()) }

// Advance does what has to be done by now. If it returns true, the driver must
// end every attempt in flight as cancelled.
func (m *Machine) Advance(now time.Duration) (abort bool) {
	if now < m.NextTimer() {
		return false
	}
	l := &m.lifecycle
	l.mu.Lock()
	defer l.mu.Unlock()
	m.startDraining(now)
	abort = now >= l.abortAt && !l.aborted
	if abort {
		l.aborted = true
		if l.cause == nil {
			m.halt(result.StopDrained, errDrained, now)
		}
	}
	if l.halted.Load() {
		m.cancelWaiting(now)
	}
	if l.aborted {
		l.nextTimer.Store(int64(Never))
	} else {
		l.nextTimer.Store(int64(l.abortAt))
	}
	return abort
}

// Stop halts the run for a reason other than its limits, and aborts it a second later.
// The first reason to stop is the one that is reported. Reaching Plan.MaxRequests gives
// way to any other, since a gate that fails while the last attempts drain has still failed.
func (m *Machine) Stop(reason result.StopReason, cause error, now time.Duration) {
	l := &m.lifecycle
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.aborted || l.cause != nil && l.reason != result.StopMaxAttempts {
		return
	}
	m.halt(reason, cause, now)
	l.abortAt = now + stopGrace // however long or short the time to drain is
}

// NeedsWatching reports whether the driver must call Watch.
func (p *Plan) NeedsWatching() bool { return p.AbortIf != nil || p.Upstream != nil }

// Watch stops the run for a reason that no single attempt shows. The recorder must be up to date.
func (m *Machine) Watch(now time.Duration) {
	// The proxy learns that its upstream is silent only after a client has given up and left.
	if m.plan.Upstream != nil {
		m.stopIfHopeless(now)
	}
	if m.plan.AbortIf == nil {
		return
	}
	if err := m.plan.AbortIf(now - m.zero); err != nil {
		m.Stop(result.StopAbortIf, err, now)
	}
}

// reachMaxRequests halts the run. What is in flight has been paid for, so it has the whole time to drain.
func (m *Machine) reachMaxRequests(now time.Duration) {
	l := &m.lifecycle
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.cause == nil {
		m.halt(result.StopMaxAttempts, errMaxRequests, now)
	}
}

// endLoad notes that the last call has been scheduled.
func (m *Machine) endLoad(now time.Duration) {
	l := &m.lifecycle
	l.mu.Lock()
	defer l.mu.Unlock()
	m.startDraining(now)
	l.nextTimer.Store(int64(min(m.NextTimer(), l.abortAt)))
}

// halt must be called with the lifecycle's lock held.
func (m *Machine) halt(reason result.StopReason, cause error, now time.Duration) {
	l := &m.lifecycle
	l.reason = reason
	l.cause = cause
	l.halted.Store(true)
	m.startDraining(now)
	l.nextTimer.Store(0) // only Advance may touch the scheduler, to cancel the calls that wait
}

// startDraining ends the load, unless it has ended already. It must be called with the lifecycle's lock held.
func (m *Machine) startDraining(now time.Duration) {
	l := &m.lifecycle
	if l.abortAt != Never {
		return
	}
	l.loadEnd = now
	// A closed loop schedules its last calls a think time before they are due.
	l.abortAt = now + m.plan.Drain + m.plan.Load.Think
}

// Ending is how a run ended.
type Ending struct {
	Scheduled int64
	LoadTime  time.Duration // from time zero until new calls stopped
	// Reason and Cause say why the run was stopped. Both are zero if it was not.
	Reason result.StopReason
	Cause  error
	// NoAnswer, if set, is why the run learned nothing about its target.
	NoAnswer *NoAnswerError
}

// SentWholeLoad reports whether every call of the load was started.
func (e Ending) SentWholeLoad() bool { return e.Cause == nil || e.Reason == result.StopDrained }

// End sums up a run that is over.
func (m *Machine) End(now time.Duration) Ending {
	m.endLoad(now)
	l := &m.lifecycle
	l.mu.Lock()
	defer l.mu.Unlock()
	ending := Ending{Scheduled: m.Scheduled(), LoadTime: max(0, l.loadEnd-m.zero), Reason: l.reason, Cause: l.cause}
	ending.NoAnswer, _ = errors.AsType[*NoAnswerError](l.cause)
	if !ending.SentWholeLoad() {
		return ending
	}
	ending.NoAnswer = m.target.Silence()
	if m.plan.Load.Timed() && !m.countedOut() { // its last call was due some time before its end
		ending.LoadTime = max(ending.LoadTime, m.plan.Load.Duration)
	}
	return ending
}

// countedOut reports whether the load ended by reaching its count of calls.
func (m *Machine) countedOut() bool {
	if m.closed != nil {
		return m.closed.CountedOut()
	}
	return m.open.CountedOut()
}
