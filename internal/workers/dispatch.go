package workers

import (
	"time"

	"stampede/internal/call"
	"stampede/internal/clock"
)

// wakeBurst is how many workers are woken or hired before the poller gets a
// turn. Go polls only when nothing is runnable, so waking a whole herd at once
// would leave answers unread and other runs' alarms unheard until all of it
// had been sent; and a hiccup would open a connection for every late call.
// The next burst follows as soon as a core is free, so a herd stays sharp.
const wakeBurst = 16

// dispatch runs whenever the alarm rings. It hands all that is due to workers,
// and returns true once no call is left.
func (p *Pool) dispatch() (done bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := clock.Now()
	p.release(now)
	for range min(wakeBurst, p.agenda.Ready(), p.freeSlots()) {
		p.freeWorker().inbox <- p.agenda.Take()
	}
	p.armed = p.agenda.NextDue()
	if p.agenda.Ready() > 0 && p.freeSlots() > 0 {
		p.armed = now
	}
	if end := p.agenda.LoadEnd(); now < end {
		p.armed = min(p.armed, end)
	} else {
		p.loadEnded()
	}
	if p.finished() {
		p.loadEnded()
		return true
	}
	p.alarm.Set(min(p.armed, now+time.Hour))
	return false
}

// release readies what is due by now, oldest first. It stops after a while, so
// that a huge herd does not keep the workers from the lock.
func (p *Pool) release(now time.Duration) {
	var c call.Call
	for n := 0; n < 4096 && p.agenda.NextDue() <= now; n++ {
		if p.agenda.Release(now, p.freeSlots(), &c) {
			p.agenda.Queue(&c)
		}
	}
}

func (p *Pool) freeSlots() int { return p.Limit - len(p.workers) + len(p.idle) }

// freeWorker prefers the one that worked last, whose connection is the least
// likely to have been closed.
func (p *Pool) freeWorker() *worker {
	last := len(p.idle) - 1
	if last < 0 {
		return p.hire()
	}
	w := p.idle[last]
	p.idle = p.idle[:last]
	return w
}

func (p *Pool) finished() bool {
	return len(p.idle) == len(p.workers) && p.agenda.Empty()
}

// exchange takes a worker's pending call, if it has one, and gives it a call
// that is ready. If none is, the worker is now idle.
func (p *Pool) exchange(w *worker, c *call.Call, pending bool, now time.Duration) (ready bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case pending && p.halted.Load():
		p.agenda.Cancel(c, now)
	case pending:
		p.agenda.Sleep(c)
		p.wakeBy(c.NextDue)
	}
	if p.agenda.Ready() > 0 {
		*c = p.agenda.Take()
		return true
	}
	if p.idle = append(p.idle, w); p.finished() {
		p.wakeBy(0)
	}
	return false
}

func (p *Pool) wakeBy(at time.Duration) {
	if at < p.armed {
		p.armed = at
		p.alarm.Set(at)
	}
}

// halt stops new attempts, and cancels every call that is not in flight.
func (p *Pool) halt() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.halted.Store(true)
	p.loadEnded()
	p.agenda.Halt(clock.Now())
	p.wakeBy(0)
}
