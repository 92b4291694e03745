package fault

import (
	"container/list"
	"net/http"
	"time"

	"stampede/internal/spec"
)

// capacity is a pool of workers behind a first-in, first-out queue. By default
// it serves requests whose clients have left, the waste that lets retries keep
// a server down.
type capacity struct {
	idle, maxQueue int
	service        time.Duration
	dropAbandoned  bool
	queue          *list.List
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
		f.queue = list.New()
		return &f
	}
}

func (f *capacity) meet(m *Model, r *Request) {
	switch {
	case r.left && f.dropAbandoned:
		m.discard(r)
	case f.idle > 0:
		f.idle--
		f.serve(m, r)
	case f.queue.Len() >= f.maxQueue:
		m.answer(r, http.StatusServiceUnavailable)
	default:
		place := f.queue.PushBack(r)
		m.books.queue(m.now, +1)
		if f.dropAbandoned {
			r.onLeave = func() { m.discard(f.take(m, place)) }
		}
	}
}

func (f *capacity) take(m *Model, place *list.Element) *Request {
	r := f.queue.Remove(place).(*Request)
	r.onLeave = nil
	m.books.queue(m.now, -1)
	return r
}

func (f *capacity) serve(m *Model, r *Request) {
	m.after(f.service, func() {
		if next := f.queue.Front(); next != nil {
			f.serve(m, f.take(m, next))
		} else {
			f.idle++
		}
		m.pass(r)
	})
}
