package fault

import (
	"net/http"
	"time"

	"stampede/internal/outcome"
	"stampede/internal/timerq"
)

// MaxHeld bounds the requests that the model holds at once, those whose
// clients have left included. Past it, arrivals get 503.
const MaxHeld = 1_000_000

// Model is one server's faults and their state. Its times count from the
// server's first request. It is not safe for concurrent use.
type Model struct {
	// Epoch is the wall-clock time of time zero, for dates in Retry-After.
	Epoch time.Time
	// Forwards says that served requests go on to a real service, so a write
	// counts as done only once Wrote says so.
	Forwards bool

	seed       uint64
	now        time.Duration
	faults     []*instance
	installed  int64
	current    *instance // the fault now meeting a request
	timers     timerq.Queue[timer]
	held       int
	accounting accounting
}

// timer is work on a request, or on none. The two are apart so that a fault
// need not allocate a closure for each request.
type timer struct {
	work    func(*Model, *Request)
	request *Request
}

// NewModel returns a model at time zero.
func NewModel(seed uint64, faults []Spec) *Model {
	m := &Model{seed: seed, accounting: newAccounting()}
	m.Replace(0, faults)
	return m
}

// Arrive takes in a request.
func (m *Model) Arrive(now time.Duration, r *Request) {
	m.Advance(now)
	m.accounting.arrive(m.now, r)
	r.ahead = m.faults
	m.held++
	if m.held > MaxHeld {
		m.respond(r, http.StatusServiceUnavailable)
		return
	}
	m.pass(r)
	// A client that times out may be back before its leaving is noticed.
	if !r.Decided && r.Named {
		m.accounting.expect(r, 0)
	}
}

// Leave says that a request's client has gone, in place of Finish. The request
// itself carries on, as it would in a real server, unless a fault notices.
func (m *Model) Leave(now time.Duration, r *Request) {
	m.Advance(now)
	if r.Decided {
		m.Finish(now, r, outcome.Cancelled)
		return
	}
	r.left = true
	m.accounting.finish(m.now, r, outcome.Cancelled)
	if r.onLeave != nil {
		r.onLeave()
	}
}

// Finish says how a decided request ended for its client.
func (m *Model) Finish(now time.Duration, r *Request, o outcome.Outcome) {
	m.Advance(now)
	m.accounting.finish(m.now, r, o)
	r.release()
}

// Forwarded is what the real service is known to have done with a write.
type Forwarded uint8

// What can be known.
const (
	NotDone Forwarded = iota
	Accepted
	Replayed // it said that it knew the key
	PerhapsDone
)

// Wrote takes in what became of a forwarded write.
func (m *Model) Wrote(r *Request, what Forwarded) {
	switch what {
	case NotDone:
	case Replayed:
		m.accounting.WritesReplayed++
	case PerhapsDone:
		m.accounting.WritesUnknown++
	case Accepted:
		if m.accounting.write(r) { // the key may or may not have spared it
			m.accounting.WritesUnknown++
		}
	}
}

// Advance fires the timers that are due. Each runs at its own time, so a
// driver that is late does not slow the model down.
func (m *Model) Advance(now time.Duration) {
	for due, ok := m.timers.Next(); ok && due <= now; due, ok = m.timers.Next() {
		t := m.timers.Pop()
		m.now = max(m.now, due)
		if stalled := m.stalledBy(); stalled != nil {
			stalled.hold(m, t)
		} else {
			t.work(m, t.request)
		}
	}
	m.now = max(m.now, now)
}

// NextTimer is when Advance next has something to do, or false if never.
func (m *Model) NextTimer() (time.Duration, bool) { return m.timers.Next() }

// pass sends r on to the next fault that acts on it, or serves it.
func (m *Model) pass(r *Request) {
	r.onLeave = nil
	for len(r.ahead) > 0 {
		fault := r.ahead[0]
		r.ahead = r.ahead[1:]
		if fault.acts(m.now) {
			m.current = fault
			fault.behavior.handle(m, r)
			return
		}
	}
	if r.left && !m.Forwards {
		m.accounting.WorkAbandoned++
	}
	if r.Write && !m.Forwards {
		r.Response.Replayed = m.accounting.write(r)
		if r.Response.Replayed {
			m.accounting.WritesReplayed++
		}
	}
	m.respond(r, 0)
}

// respond decides on the response to r. A status of zero serves it.
func (m *Model) respond(r *Request, status int) {
	if r.left {
		m.discard(r)
		return
	}
	m.held--
	r.Response.Status = status
	r.Decided = true
	r.decidedAt = m.now
	if r.Notify != nil {
		r.Notify()
	}
}

// discard ends a request whose client has left.
func (m *Model) discard(r *Request) {
	m.held--
	r.release()
}

// after does work on r once d has passed.
func (m *Model) after(d time.Duration, r *Request, work func(*Model, *Request)) {
	m.timers.Push(m.now+d, timer{work, r})
}

func (r *Request) release() {
	if r.onFinish != nil {
		r.onFinish()
	}
	r.onFinish, r.onLeave = nil, nil
}
