package faultserver

import (
	"context"
	"sync"
	"time"

	"stampede/internal/clock"
	"stampede/internal/fault"
	"stampede/internal/outcome"
)

// lane drives one fault model in real time.
type lane struct {
	name    string
	alarm   *clock.Alarm
	stopped chan struct{}

	mu       sync.Mutex
	timeline *timeline
	armed    time.Duration // when the alarm will ring; zero if it will not
	closed   bool
}

// timeline is a model and its clock, which starts at the first request. A
// reset makes a new one, and requests under way finish with the old.
type timeline struct {
	model   *fault.Model
	started bool
	zero    time.Duration
}

func (t *timeline) start(at time.Duration) {
	t.started, t.zero, t.model.Epoch = true, at, time.Now().Add(at-clock.Now())
}

func (t *timeline) now() time.Duration {
	if !t.started {
		return 0
	}
	return max(0, clock.Now()-t.zero)
}

// visit is one request's passage through a lane.
type visit struct {
	fault.Request
	timeline *timeline
}

func newLane(name string, model *fault.Model) (*lane, error) {
	alarm, err := clock.NewAlarm()
	if err != nil {
		return nil, err
	}
	l := &lane{name: name, alarm: alarm, stopped: make(chan struct{}), timeline: &timeline{model: model}}
	go func() {
		defer close(l.stopped)
		alarm.Run(l.ring)
	}()
	return l, nil
}

func (l *lane) ring() (done bool) {
	l.mu.Lock()
	defer l.unlock()
	l.armed = 0
	l.timeline.model.Advance(l.timeline.now())
	return l.closed
}

// unlock first sets the alarm for any timer that the model has gained.
func (l *lane) unlock() {
	if next, ok := l.timeline.model.NextTimer(); ok && !l.closed {
		if at := l.timeline.zero + next; l.armed == 0 || at < l.armed {
			l.armed = at
			l.alarm.Set(at)
		}
	}
	l.mu.Unlock()
}

// decide waits for the model's answer to v. It is false if the client left first.
func (l *lane) decide(ctx context.Context, v *visit) bool {
	l.mu.Lock()
	t := l.timeline
	if !t.started {
		t.start(clock.Now())
	}
	v.timeline = t
	t.model.Arrive(t.now(), &v.Request)
	if v.Decided {
		l.unlock()
		return true
	}
	decided := make(chan struct{})
	v.Notify = func() { close(decided) }
	l.unlock()

	select {
	case <-decided:
		return true
	case <-ctx.Done():
		l.mu.Lock()
		defer l.unlock()
		t.model.Leave(t.now(), &v.Request)
		return false
	}
}

func (l *lane) finish(v *visit, o outcome.Outcome, write fault.Forwarded) {
	l.mu.Lock()
	defer l.unlock()
	v.timeline.model.Wrote(&v.Request, write)
	v.timeline.model.Finish(v.timeline.now(), &v.Request, o)
}

// with runs use on the model, brought up to the present.
func (l *lane) with(use func(m *fault.Model, now time.Duration)) {
	l.mu.Lock()
	defer l.unlock()
	now := l.timeline.now()
	l.timeline.model.Advance(now)
	use(l.timeline.model, now)
}

// reset starts again with a new model, and lets go of all that the old one held.
func (l *lane) reset(model *fault.Model) {
	l.mu.Lock()
	defer l.unlock()
	l.timeline.model.Flush(l.timeline.now())
	l.timeline = &timeline{model: model}
}

func (l *lane) close() {
	l.mu.Lock()
	l.closed = true
	l.alarm.Set(0)
	l.mu.Unlock()
	<-l.stopped
	l.alarm.Close()
}
