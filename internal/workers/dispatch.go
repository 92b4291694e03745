package workers

import (
	"time"

	"stampede/internal/clock"
	"stampede/internal/schedule"
	"stampede/internal/timerq"
)

const never = 2 * schedule.Forever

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
	for range min(wakeBurst, p.ready.Len(), p.freeSlots()) {
		p.freeWorker().inbox <- p.ready.Pop()
	}
	p.armed = p.nextDue()
	if p.ready.Len() > 0 && p.freeSlots() > 0 {
		p.armed = now
	}
	if p.open != nil && !p.more {
		p.loadEnded()
	} else if end := p.zero + p.Load.Duration; p.closed != nil && now < end {
		p.armed = min(p.armed, end)
	} else if p.closed != nil {
		p.loadEnded()
	}
	if p.finished() {
		p.loadEnded()
		return true
	}
	p.alarm.Set(min(p.armed, now+time.Hour))
	return false
}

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
	return !p.more && len(p.idle) == len(p.workers) && p.ready.Len() == 0 && p.sleeping.Len() == 0
}

// exchange takes a worker's pending call, if it has one, and gives it a call
// that is ready. If none is, the worker is now idle.
func (p *Pool) exchange(w *worker, c *call, pending bool, now time.Duration) (ready bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case pending && p.halted.Load():
		p.cancel(c, now)
	case pending:
		p.sleeping.Push(c.due, *c)
		p.wakeBy(c.due)
	}
	if p.ready.Len() > 0 {
		*c = p.ready.Pop()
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
	p.more = false
	p.loadEnded()
	now := clock.Now()
	for _, queue := range []*timerq.Queue[call]{&p.ready, &p.sleeping} {
		for c := range queue.Drain() {
			p.cancel(&c, now)
		}
	}
	p.wakeBy(0)
}
