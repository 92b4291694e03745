package fault

import (
	"math"
	"net/http"
	"strconv"
	"time"

	"stampede/internal/spec"
	"stampede/internal/timerq"
)

var capacityKind = Kind{
	Name:           "capacity",
	Example:        "capacity:workers=50,service=50ms,queue=50",
	Summary:        "responds 503 when the queue is full; also takes abandoned=drop",
	read:           readCapacity,
	needsOneServer: true,
}

// capacity is a pool of workers behind a first-in, first-out queue. By default
// it also serves requests whose clients have left. That wasted work is what lets
// retries keep a server down.
type capacity struct {
	idle          int // workers
	maxQueue      int
	service       time.Duration
	dropAbandoned bool

	queue   timerq.Queue[*Request] // may still hold requests that were dropped
	waiting int                    // the requests in the queue that were not dropped
	finish  func(*Model, *Request) // the served method, bound once so that a request allocates nothing
}

func readCapacity(s *spec.Spec) newBehavior {
	settings := capacity{
		idle:          spec.Get(s, "workers", 50, spec.Int(1, MaxHeld)),
		service:       spec.Get(s, "service", 50*time.Millisecond, spec.Duration),
		maxQueue:      spec.Get(s, "queue", 50, spec.IntOrUnlimited(0, MaxHeld)),
		dropAbandoned: spec.Get(s, "abandoned", "serve", spec.OneOf("serve", "drop")) == "drop",
	}
	return settings.start
}

// UnlimitedQueue is the queue length of a capacity fault that never turns a request away.
const UnlimitedQueue = math.MaxInt

// NewCapacity returns a fault with so many workers, each of which takes service to serve a request.
func NewCapacity(workers int, service time.Duration, queue int, w Window) Spec {
	queueText := strconv.Itoa(queue)
	if queue == UnlimitedQueue {
		queueText = "unlimited"
	}
	settings := capacity{idle: workers, service: service, maxQueue: queue}
	pairs := w.appendKeys("workers="+strconv.Itoa(workers), "service="+spec.FormatDuration(service), "queue="+queueText)
	return capacityKind.newSpec(settings.start, w, pairs)
}

// start returns a copy of the settings, as a pool in which every worker is idle.
func (f capacity) start() behavior {
	f.finish = f.served
	return &f
}

func (f *capacity) handle(m *Model, r *Request) {
	switch {
	case r.left && f.dropAbandoned:
		m.discard(r)
	case f.idle > 0:
		f.idle--
		m.after(f.service, r, f.finish)
	case f.waiting >= f.maxQueue:
		m.respond(r, http.StatusServiceUnavailable)
	default:
		f.queue.Push(m.now, r)
		f.addWaiting(m, +1)
		if f.dropAbandoned {
			r.onLeave = func() {
				f.addWaiting(m, -1)
				m.discard(r)
				f.skipDropped()
			}
		}
	}
}

func (f *capacity) addWaiting(m *Model, change int) {
	f.waiting += change
	m.accounting.queue(m.now, int64(change))
}

// skipDropped removes dropped requests from the front of the queue.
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
		f.addWaiting(m, -1)
		m.after(f.service, next, f.finish)
	}
	m.pass(r)
}
