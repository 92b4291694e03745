package call

import (
	"time"

	"stampede/internal/retry"
	"stampede/internal/schedule"
	"stampede/internal/timerq"
)

// MaxSleeping bounds the calls that wait to retry, and so the memory that they
// take. Past it, new calls are dropped.
const MaxSleeping = 5_000_000

// leastBacklog is how many calls may wait for a slot, however low the rate.
const leastBacklog = 10_000

// scheduler holds every call that has no attempt in flight.
type scheduler struct {
	// One of these is nil.
	open   *schedule.Open
	closed *schedule.Closed

	upcoming    schedule.Slot // the open loop's next call
	hasUpcoming bool

	sleeping timerq.Queue[Call] // until their next attempt is due: a retry, or a closed loop's next call
	ready    timerq.Queue[Call] // due, and waiting for a slot
	maxReady int

	released int64 // calls of the open loop
	neverDue int64 // calls of the closed loop that were cancelled while their clients were thinking
}

func (m *Machine) startScheduler() {
	load := m.plan.Load
	if load.Closed() {
		m.closed = schedule.NewClosed(load)
		for _, loop := range m.closed.Loops() {
			if slot, ok := m.closed.First(); ok {
				var c Call
				m.startCall(&c, slot, loop)
				m.sleeping.Push(c.NextDue, c)
			}
		}
		return
	}
	m.open = schedule.NewOpen(load, m.plan.Rules.Seed)
	m.upcoming, m.hasUpcoming = m.open.Next()
	// There is room for a whole herd, and for a second of the rate.
	m.maxReady = load.OwnHerd() + max(leastBacklog, int(load.Shard.Owned(int64(load.PeakRate()))))
}

// startCall makes c a new call. It works in place, since copying a Call just after it is written stalls the processor.
func (m *Machine) startCall(c *Call, slot schedule.Slot, loop int32) {
	*c = Call{}
	c.Number = slot.Number
	c.Due = m.zero + slot.Due
	c.NextDue = c.Due
	c.loop = loop
}

// Scheduled is how many calls have fallen due so far. Each must be given a fate.
func (m *Machine) Scheduled() int64 {
	if m.closed != nil {
		return m.closed.Started() - m.neverDue
	}
	return m.released
}

// Sleep keeps a call until its next attempt is due, or cancels it if the run has been halted.
func (m *Machine) Sleep(c *Call, now time.Duration) {
	if m.lifecycle.halted.Load() {
		m.cancel(c, now)
		return
	}
	m.sleeping.Push(c.NextDue, *c)
}

// NextDue is when there will next be a call to Release.
func (m *Machine) NextDue() time.Duration {
	next := Never
	if m.hasUpcoming {
		next = m.zero + m.upcoming.Due
	}
	if due, ok := m.sleeping.Next(); ok {
		next = min(next, due)
	}
	return next
}

// Release takes the call that is due at NextDue. If a slot is free for it and no
// call is ahead of it, Release puts it into c and returns true, for the driver to
// Begin or Queue it. Otherwise the call joins those that are Ready, or is dropped.
func (m *Machine) Release(now time.Duration, freeSlots int, c *Call) bool {
	due, anySleeping := m.sleeping.Next()
	if anySleeping && (!m.hasUpcoming || due < m.zero+m.upcoming.Due) {
		*c = m.sleeping.Pop()
	} else if !m.admitUpcoming(now, freeSlots, c) {
		return false
	}
	ahead := m.ready.Len()
	if ahead == 0 && freeSlots > 0 {
		return true
	}
	if ahead >= freeSlots { // no slot is left for it
		c.blockedAt = now
	}
	m.Queue(c)
	return false
}

// admitUpcoming puts the open loop's next call into c. It is false if there is no room, and the call was dropped.
func (m *Machine) admitUpcoming(now time.Duration, freeSlots int, c *Call) bool {
	m.startCall(c, m.upcoming, 0)
	if !c.IsWarmup() {
		m.released++
	}
	m.upcoming, m.hasUpcoming = m.open.Next()
	if !m.hasUpcoming {
		m.endLoad(now)
	}
	if m.ready.Len() >= m.maxReady+freeSlots || m.sleeping.Len() >= MaxSleeping {
		m.endBetweenAttempts(c, retry.Dropped, now)
		return false
	}
	return true
}

// Queue puts a call that is due among those that are Ready.
func (m *Machine) Queue(c *Call) { m.ready.Push(c.NextDue, *c) }

// Ready is how many calls are due, and wait to be taken.
func (m *Machine) Ready() int { return m.ready.Len() }

// Take removes the Ready call that has been due the longest, for the driver to Begin.
func (m *Machine) Take() Call { return m.ready.Pop() }

// Idle reports whether no call waits and none is still to come. Once no attempt is in flight either, the run is over.
func (m *Machine) Idle() bool { return !m.hasUpcoming && m.ready.Len() == 0 && m.sleeping.Len() == 0 }

// cancel ends a call that will not make its next attempt.
func (m *Machine) cancel(c *Call, now time.Duration) {
	stillThinking := c.Attempts == 0 && c.NextDue > now
	switch {
	case !stillThinking:
		m.endBetweenAttempts(c, retry.Cancelled, now)
	case !c.IsWarmup():
		m.neverDue++
	}
}

// cancelWaiting stops new calls, and cancels every call that has no attempt in flight.
func (m *Machine) cancelWaiting(now time.Duration) {
	m.hasUpcoming = false
	for _, queue := range []*timerq.Queue[Call]{&m.ready, &m.sleeping} {
		for queue.Len() > 0 {
			c := queue.Pop()
			m.cancel(&c, now)
		}
	}
}
