package fault

import (
	"net/http"
	"time"

	"stampede/internal/spec"
	"stampede/internal/timerq"
)

// capacity is a pool of workers behind a first-in, first-out queue. By default
// it serves requests whose clients have left, the waste that lets retries keep
// a server down.
type capacity struct {
	idle, maxQueue int
	service        time.Duration
	dropAbandoned  bool

	queue   timerq.Queue[*Request] // may hold some that were dropped
	waiting int
	finish  func(*Model, *Request)
}

func readCapacity(s *spec.Spec) func() behavior {
	settings := capacity{
		idle:          spec.Get(s, "workers", 50, spec.Int(1, MaxHeld)),
		service:       spec.Get(s, "service", 50*time.Millisecond, spec.Duration),
		maxQueue:      spec.Get(s, "queue", 50, spec.IntOrUnlimited(0, MaxHeld)),
		dropAbandoned: spec.Get(s, "abandoned", "serve", spec.OneOf("serve", "drop")) == "drop",
	}
	return func() behavior {
		f := settings
		f.finish = f.served
		return &f
	}
}

func (f *capacity) meet(m *Model, r *Request) {
	switch {
	case r.left && f.dropAbandoned:
		m.discard(r)
	case f.idle > 0:
		f.idle--
		m.after(f.service, r, f.finish)
	case f.waiting >= f.maxQueue:
		m.answer(r, http.StatusServiceUnavailable)
	default:
		f.queue.Push(m.now, r)
		f.count(m, +1)
		if f.dropAbandoned {
			r.onLeave = func() {
				f.count(m, -1)
				m.discard(r)
				f.skipDropped()
			}
		}
	}
}

func (f *capacity) count(m *Model, change int) {
	f.waiting += change
	m.books.queue(m.now, int64(change))
}

func (f *capacity) skipDropped() {
	for f.dropAbandoned && f.queue.Len() > 0 && (*f.queue.Peek()).left {
		f.queue.Pop()
	}
}

// served passes r on, and gives its worker the next request.
func (f *capacity) served(m *Model, r *Request) {
	if f.waiting == 0 {
		f.idle++
	} else {
		next := f.queue.Pop()
		next.onLeave = nil
		f.skipDropped()
		f.count(m, -1)
		m.after(f.service, next, f.finish)
	}
	m.pass(r)
}
