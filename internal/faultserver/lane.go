package faultserver

import (
	"context"
	"sync"
	"time"

	"stampede/internal/clock"
	"stampede/internal/fault"
	"stampede/internal/outcome"
)

// Lane is one copy of the faults, with an account of its own. It drives a fault model in real time.
type Lane struct {
	Name    string
	alarm   *clock.Alarm
	stopped chan struct{}

	mu       sync.Mutex
	timeline *timeline
	alarmAt  time.Duration // when the alarm will ring; zero if it will not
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
	t.started = true
	t.zero = at
	t.model.Epoch = clock.WallTime(at)
}

func (t *timeline) now() time.Duration {
	if !t.started {
		return 0
	}
	return max(0, clock.Now()-t.zero)
}

// arrival is a request, and the timeline that it arrived in.
type arrival struct {
	fault.Request
	timeline *timeline
}

func newLane(name string, model *fault.Model) (*Lane, error) {
	alarm, err := clock.NewAlarm()
	if err != nil {
		return nil, err
	}
	l := &Lane{Name: name, alarm: alarm, stopped: make(chan struct{}), timeline: &timeline{model: model}}
	go func() {
		defer close(l.stopped)
		alarm.Run(l.ring)
	}()
	return l, nil
}

func (l *Lane) ring() (done bool) {
	l.mu.Lock()
	defer l.unlock()
	l.alarmAt = 0
	l.timeline.model.Advance(l.timeline.now())
	return l.closed
}

// unlock first sets the alarm for any timer that the model has gained.
func (l *Lane) unlock() {
	if next, ok := l.timeline.model.NextTimer(); ok && !l.closed {
		if at := l.timeline.zero + next; l.alarmAt == 0 || at < l.alarmAt {
			l.alarmAt = at
			l.alarm.Set(at)
		}
	}
	l.mu.Unlock()
}

// decide waits for the model's response to a. It is false if the client left first.
func (l *Lane) decide(ctx context.Context, a *arrival) bool {
	l.mu.Lock()
	t := l.timeline
	if !t.started {
		t.start(clock.Now())
	}
	a.timeline = t
	t.model.Arrive(t.now(), &a.Request)
	if a.Decided {
		l.unlock()
		return true
	}
	decided := make(chan struct{})
	a.Notify = func() { close(decided) }
	l.unlock()

	select {
	case <-decided:
		return true
	case <-ctx.Done():
		l.mu.Lock()
		defer l.unlock()
		t.model.Leave(t.now(), &a.Request)
		return false
	}
}

func (l *Lane) finish(a *arrival, o outcome.Outcome, write fault.Forwarded) {
	l.mu.Lock()
	defer l.unlock()
	a.timeline.model.Wrote(&a.Request, write)
	a.timeline.model.Finish(a.timeline.now(), &a.Request, o)
}

// With runs use on the model, brought up to the present. The model must not be kept beyond that.
func (l *Lane) With(use func(m *fault.Model, now time.Duration)) {
	l.mu.Lock()
	defer l.unlock()
	now := l.timeline.now()
	l.timeline.model.Advance(now)
	use(l.timeline.model, now)
}

// reset starts again with a new model, and lets go of all that the old one held.
func (l *Lane) reset(model *fault.Model) {
	l.mu.Lock()
	defer l.unlock()
	l.timeline.model.Flush(l.timeline.now())
	l.timeline = &timeline{model: model}
}

func (l *Lane) close() {
	l.mu.Lock()
	l.closed = true
	l.alarm.Set(0)
	l.mu.Unlock()
	<-l.stopped
	l.alarm.Close()
}
