package workers

import (
	"time"

	"stampede/internal/retry"
	"stampede/internal/schedule"
	"stampede/internal/timerq"
)

// MaxUnderWay bounds the calls that wait to retry, and so the memory that they
// take. Past it, new calls are dropped.
const MaxUnderWay = 5_000_000

// call is a call between attempts. Its instants are readings of the clock.
type call struct {
	retry.Call
	due     time.Duration // of its next attempt
	blocked time.Duration // when it found every slot taken; zero if it did not
	loop    int32         // its client, in a closed loop
}

// agenda holds every call that no worker has.
type agenda struct {
	open     *schedule.Open
	closed   *schedule.Closed
	next     schedule.Slot // of open
	more     bool          // next is valid
	sleeping timerq.Queue[call]
	ready    timerq.Queue[call]
	maxReady int
}

func (p *Pool) plan() {
	if !p.Load.Closed() {
		p.open = schedule.NewOpen(p.Load, p.Rules.Seed)
		p.next, p.more = p.open.Next()
		// Room for a whole herd, and for a second of the rate.
		p.maxReady = p.Load.Herd + max(10_000, int(p.Load.PeakRate()))
		return
	}
	p.closed, p.maxReady = schedule.NewClosed(p.Load), p.Load.Loops
	for loop := range int32(p.Load.Loops) {
		if slot, ok := p.closed.First(); ok {
			c := p.begin(slot, loop)
			p.sleeping.Push(c.due, c)
		}
	}
}

// begin counts a call as scheduled. From here on it must be given a fate.
func (p *Pool) begin(slot schedule.Slot, loop int32) call {
	if slot.Number >= 0 {
		p.scheduled.Add(1)
	}
	due := p.zero + slot.Due
	return call{Call: retry.Call{Number: slot.Number, Due: due}, due: due, loop: loop}
}

// release moves what is due by now to the ready queue, oldest first. It stops
// after a while, so that a huge herd does not keep the workers from the lock.
func (p *Pool) release(now time.Duration) {
	for range 4096 {
		due := p.nextDue()
		if due > now {
			return
		}
		if !p.more || due != p.zero+p.next.Due {
			p.enqueue(p.sleeping.Pop(), now)
			continue
		}
		c := p.begin(p.next, 0)
		p.next, p.more = p.open.Next()
		if p.ready.Len() >= p.maxReady+p.freeSlots() || p.sleeping.Len() >= MaxUnderWay {
			p.recordEnd(&p.batches[0], &c, retry.Dropped, now)
		} else {
			p.enqueue(c, now)
		}
	}
}

func (p *Pool) freeSlots() int { return p.Limit - len(p.workers) + len(p.idle) }

func (p *Pool) enqueue(c call, now time.Duration) {
	if c.blocked = 0; p.ready.Len() >= p.freeSlots() {
		c.blocked = now
	}
	p.ready.Push(c.due, c)
}

// nextDue is when release will next have something to do.
func (p *Pool) nextDue() time.Duration {
	next := never
	if p.more {
		next = p.zero + p.next.Due
	}
	if due, ok := p.sleeping.Next(); ok {
		next = min(next, due)
	}
	return next
}

// cancel ends a call that will not make its next attempt.
func (p *Pool) cancel(c *call, now time.Duration) {
	if c.Attempts == 0 && c.due > now { // its client was still thinking, so it never fell due
		if c.Number >= 0 {
			p.scheduled.Add(-1)
		}
		return
	}
	p.recordEnd(&p.batches[0], c, retry.Cancelled, now)
}
