package workers

import (
	"time"

	"stampede/internal/call"
	"stampede/internal/clock"
)

const (
	// wakeBurst is how many workers are woken or started before the poller gets a
	// turn. Go polls only when nothing is runnable, so waking a whole herd at once
	// would leave responses unread and other runs' alarms unheard until all of it
	// had been sent; and a hiccup would open a connection for every late call.
	// The next burst follows as soon as a core is free, so a herd stays sharp.
	wakeBurst = 16
	// releaseBurst is how many calls are made ready at a time, so that a huge herd does not keep workers from the lock.
	releaseBurst = 4096
)

// dispatch runs whenever the alarm rings. It hands the calls that are due to
// workers, and returns true once no call is left.
func (p *Pool) dispatch() (finished bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := clock.Now()
	if abort := p.machine.Advance(now); abort {
		p.Network.Abort()
	}
	p.release(now)
	for range min(wakeBurst, p.machine.Ready(), p.freeSlots()) {
		p.freeWorker().inbox <- p.machine.Take()
	}
	if p.finished() {
		p.alarmAt = 0 // so that nothing sets the alarm again
		return true
	}
	p.alarmAt = min(p.machine.NextDue(), p.machine.NextTimer())
	if p.machine.Ready() > 0 && p.freeSlots() > 0 {
		p.alarmAt = now
	}
	p.alarm.Set(min(p.alarmAt, now+time.Hour))
	return false
}

// release makes the calls that are due ready, oldest first.
func (p *Pool) release(now time.Duration) {
	var c call.Call
	for n := 0; n < releaseBurst && p.machine.NextDue() <= now; n++ {
		if p.machine.Release(now, p.freeSlots(), &c) {
			p.machine.Queue(&c)
		}
	}
}

func (p *Pool) freeSlots() int { return p.MaxInFlight - len(p.workers) + len(p.idle) }

// freeWorker prefers the one that worked last, whose connection is the least
// likely to have been closed.
func (p *Pool) freeWorker() *worker {
	last := len(p.idle) - 1
	if last < 0 {
		return p.startWorker()
	}
	w := p.idle[last]
	p.idle = p.idle[:last]
	return w
}

func (p *Pool) finished() bool { return len(p.idle) == len(p.workers) && p.machine.Idle() }

// nextCall takes back the call of a worker that has no more to do for it, and
// puts a ready call in its place. It is false if none is ready, and the worker is idle.
func (p *Pool) nextCall(w *worker, c *call.Call, step call.Step, now time.Duration) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if step == call.Wait {
		p.machine.Sleep(c, now)
		p.wakeBy(c.NextDue)
	}
	p.wakeBy(p.machine.NextTimer()) // the worker's attempt may have ended the load, or halted the run
	if p.machine.Ready() > 0 {
		*c = p.machine.Take()
		return true
	}
	p.idle = append(p.idle, w)
	if p.finished() {
		p.wakeBy(0)
	}
	return false
}

// wakeBy makes sure that dispatch runs no later than at. The lock must be held.
func (p *Pool) wakeBy(at time.Duration) {
	if at < p.alarmAt {
		p.alarmAt = at
		p.alarm.Set(at)
	}
}
