// Package call keeps a run's calls between their attempts: which are due,
// which wait for a slot, and which are dropped. It is pure, so that real and
// simulated runs keep to the same rules.
package call

import (
	"sync"
	"sync/atomic"
	"time"

	"stampede/internal/record"
	"stampede/internal/retry"
	"stampede/internal/schedule"
	"stampede/internal/timerq"
)

// MaxUnderWay bounds the calls that wait to retry, and so the memory that they
// take. Past it, new calls are dropped.
const MaxUnderWay = 5_000_000

// Never is later than any call is due.
const Never = 2 * schedule.Forever

// Plan is what a run is to do, whichever clock it keeps.
type Plan struct {
	Load    schedule.Load
	Rules   retry.Rules
	Clients int
	Limit   int // the most attempts in flight
	Drain   time.Duration
	// MaxRequests stops the run before it writes more. Zero is no limit.
	MaxRequests int64
}

// Call is a call between attempts. Its instants are readings of the driver's clock.
type Call struct {
	retry.Call
	NextDue time.Duration
	Blocked time.Duration // when it found every slot taken; zero if it did not
	// Note is the driver's to use.
	Note int64
	loop int32 // its client, in a closed loop
}

// Agenda holds every call that has no attempt in flight. Its driver must keep
// calls of its methods apart, but for those in attempts.go.
type Agenda struct {
	plan *Plan
	zero time.Duration
	// ended is given each call that ends between attempts. Its Request is not filled in.
	ended func(*record.Event)

	open     *schedule.Open
	closed   *schedule.Closed
	next     schedule.Slot // of open
	more     bool          // next is valid
	sleeping timerq.Queue[Call]
	ready    timerq.Queue[Call]
	maxReady int

	// Calls that have fallen due. Only Follow needs the costlier kind of count.
	scheduled int64
	followed  atomic.Int64
	requests  atomic.Int64 // counted only under MaxRequests
	clientsMu sync.Mutex
	clients   []retry.Client
}

// Start readies the agenda of a run whose time zero is the given reading of the clock.
func (a *Agenda) Start(plan *Plan, zero time.Duration, ended func(*record.Event)) {
	a.plan, a.zero, a.ended = plan, zero, ended
	if plan.Rules.SharesState() {
		a.clients = make([]retry.Client, plan.Clients)
	}
	load := plan.Load
	if !load.Closed() {
		a.open = schedule.NewOpen(load, plan.Rules.Seed)
		a.next, a.more = a.open.Next()
		// Room for a whole herd, and for a second of the rate.
		a.maxReady = load.OwnHerd() + max(10_000, int(load.Shard.Owned(int64(load.PeakRate()))))
		return
	}
	a.closed = schedule.NewClosed(load)
	for _, loop := range a.closed.Loops() {
		if slot, ok := a.closed.First(); ok {
			var c Call
			a.begin(&c, slot, loop)
			a.Sleep(&c)
		}
	}
}

// begin counts a call as scheduled. From here on it must be given a fate.
func (a *Agenda) begin(c *Call, slot schedule.Slot, loop int32) {
	if a.fill(c, slot, loop); slot.Number >= 0 {
		a.scheduled++
	}
}

func (a *Agenda) fill(c *Call, slot schedule.Slot, loop int32) {
	*c = Call{}
	c.Number, c.Due, c.NextDue, c.loop = slot.Number, a.zero+slot.Due, a.zero+slot.Due, loop
}

// Scheduled is how many calls have fallen due so far.
func (a *Agenda) Scheduled() int64 { return a.scheduled + a.followed.Load() }

// Sleep keeps a call until its next attempt is due.
func (a *Agenda) Sleep(c *Call) { a.sleeping.Push(c.NextDue, *c) }

// NextDue is when there will next be a call to release.
func (a *Agenda) NextDue() time.Duration {
	next := Never
	if a.more {
		next = a.zero + a.next.Due
	}
	if due, ok := a.sleeping.Next(); ok {
		next = min(next, due)
	}
	return next
}

// Release takes the call that is due at NextDue. If one of the free slots is
// left for it, and nothing is ahead of it, it is put into c for the driver to
// attempt. Otherwise it joins the calls that are Ready, or is dropped.
func (a *Agenda) Release(now time.Duration, freeSlots int, c *Call) (attempt bool) {
	if due, ok := a.sleeping.Next(); ok && (!a.more || due < a.zero+a.next.Due) {
		*c = a.sleeping.Pop()
	} else {
		a.begin(c, a.next, 0)
		a.next, a.more = a.open.Next()
		if a.ready.Len() >= a.maxReady+freeSlots || a.sleeping.Len() >= MaxUnderWay {
			a.ended(a.End(c, retry.Dropped, now))
			return false
		}
	}
	if c.Blocked = 0; a.ready.Len() >= freeSlots {
		c.Blocked = now
	} else if a.ready.Len() == 0 {
		return true
	}
	a.Queue(c)
	return false
}

// Queue puts a call that is due among those that are Ready.
func (a *Agenda) Queue(c *Call) { a.ready.Push(c.NextDue, *c) }

// Ready is how many calls are due, and wait to be taken.
func (a *Agenda) Ready() int { return a.ready.Len() }

// Take removes the Ready call that has been due the longest.
func (a *Agenda) Take() Call { return a.ready.Pop() }

// Empty reports whether no call waits, and none is still to fall due.
func (a *Agenda) Empty() bool { return !a.more && a.ready.Len() == 0 && a.sleeping.Len() == 0 }

// LoadEnd is a time at which new calls will have stopped, or Never if that is not known yet.
func (a *Agenda) LoadEnd() time.Duration {
	switch {
	case a.closed != nil:
		return min(Never, a.zero+a.plan.Load.Duration)
	case a.more:
		return Never
	}
	return 0
}

// Cancel ends a call that will not make its next attempt.
func (a *Agenda) Cancel(c *Call, now time.Duration) {
	if c.Attempts == 0 && c.NextDue > now { // its client was still thinking, so it never fell due
		if c.Number >= 0 {
			a.scheduled--
		}
		return
	}
	a.ended(a.End(c, retry.Cancelled, now))
}

// Halt stops new calls, and cancels every call that waits.
func (a *Agenda) Halt(now time.Duration) {
	a.more = false
	for _, queue := range []*timerq.Queue[Call]{&a.ready, &a.sleeping} {
		for queue.Len() > 0 {
			a.Cancel(new(queue.Pop()), now)
		}
	}
}
