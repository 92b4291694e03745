// Package sim drives the call state machine in virtual time. It stands in for
// the workers, the network and the HTTP server. Every rule is that of a real
// run, from packages call, retry and fault.
package sim

import (
	"context"
	"sync/atomic"
	"time"

	"stampede/internal/call"
	"stampede/internal/fault"
	"stampede/internal/outcome"
	"stampede/internal/record"
	"stampede/internal/request"
	"stampede/internal/result"
	"stampede/internal/timerq"
)

// Config is one run.
type Config struct {
	call.Plan
	Faults    []fault.Spec
	RoundTrip time.Duration
	HTTP2     bool
	Recorder  *record.Recorder
}

// Epoch is the wall-clock time of every simulated run, so that a seed gives the same file each time.
var Epoch = time.Unix(0, 0).UTC()

const (
	// clockStart is above zero, since zero stands for no time at all.
	clockStart = time.Second
	// timerJitter is about how late a real timer fires.
	timerJitter = 100 * time.Microsecond
	batchSize   = 128
	// pollEvery is how many steps pass between looks at the context.
	pollEvery = 4096
)

// Simulation runs one load, once.
type Simulation struct {
	Config
	machine   *call.Machine
	server    server
	now       time.Duration
	zero      time.Duration // the run's time zero
	nextWatch time.Duration

	inFlight []*flight
	spare    []*flight             // for reuse
	decided  []*flight             // the server has just decided on their responses
	endings  timerq.Queue[*flight] // those whose responses are on their way, by when they end
	timeouts timerq.Queue[timeout] // of those that the server holds

	// These are reused from one attempt to the next.
	draft      request.Draft
	attempt    call.Attempt
	retryAfter retryAfterHeader
	events     []record.Event

	elapsed, scheduled atomic.Int64 // for Progress
}

// New returns a simulation that is ready to run.
func New(config Config) *Simulation {
	s := &Simulation{
		Config:    config,
		server:    newServer(config.Rules.Seed, config.Faults),
		now:       clockStart,
		zero:      clockStart + config.Load.Warmup,
		nextWatch: call.Never,
		events:    make([]record.Event, 0, batchSize),
	}
	if s.NeedsWatching() {
		s.nextWatch = s.zero
	}
	s.attempt.Request = &s.draft.Traits
	s.attempt.Response.Written = true // connecting never fails
	s.machine = call.NewMachine(s.Plan, call.DriverConfig{
		Record:      func(event record.Event) { *s.nextEvent() = event },
		WallTime:    func(at time.Duration) time.Time { return s.server.wallTime(at - s.RoundTrip/2) },
		TimerJitter: timerJitter,
		StatusOnly:  true,
	}, s.zero)
	return s
}

// Run returns when every call has ended. If ctx ends first, the run is stopped.
func (s *Simulation) Run(ctx context.Context) (call.Ending, result.ServerAccount) {
	for steps := 0; len(s.inFlight) > 0 || !s.machine.Idle(); steps++ {
		s.step()
		if steps%pollEvery != 0 {
			continue
		}
		s.publishProgress()
		if ctx.Err() != nil {
			s.machine.Stop(result.StopInterrupted, context.Cause(ctx), s.now)
		}
	}
	s.flush()
	s.publishProgress()
	s.server.Advance(s.server.clock(s.now))
	return s.machine.End(s.now), s.server.Account()
}

// Progress says how far the run has come. It may be called during Run.
func (s *Simulation) Progress() (elapsed time.Duration, scheduled int64) {
	return time.Duration(s.elapsed.Load()), s.scheduled.Load()
}

func (s *Simulation) publishProgress() {
	s.elapsed.Store(int64(s.now - s.zero))
	s.scheduled.Store(s.machine.Scheduled())
}

// step moves the clock to the next thing that happens, and does that. The order
// of the cases settles ties, and so is part of what a seed gives.
func (s *Simulation) step() {
	serverTimer := orNever(s.server.NextTimer()) + s.server.zero
	ending := orNever(s.endings.Next())
	timeout := s.nextTimeout()
	due := s.machine.NextDue()
	machineTimer := s.machine.NextTimer()

	next := min(serverTimer, ending, timeout, due, machineTimer, s.nextWatch)
	s.now = max(s.now, next)
	switch next {
	case serverTimer:
		s.server.Advance(s.server.clock(s.now))
	case ending:
		s.finish(s.endings.Pop())
	case timeout:
		s.abandon(s.timeouts.Pop().flight, outcome.Timeout)
	case due:
		f := s.newFlight()
		if s.machine.Release(s.now, s.MaxInFlight-len(s.inFlight), &f.call) {
			s.begin(f)
		} else {
			s.spare = append(s.spare, f)
		}
	case machineTimer:
		abort := s.machine.Advance(s.now)
		for abort && len(s.inFlight) > 0 {
			s.abandon(s.inFlight[len(s.inFlight)-1], outcome.Cancelled)
		}
	default:
		s.flush()
		s.machine.Watch(s.now)
		s.nextWatch += call.WatchEvery
	}

	for s.machine.Ready() > 0 && len(s.inFlight) < s.MaxInFlight {
		f := s.newFlight()
		f.call = s.machine.Take()
		s.begin(f)
	}
	// Delivering calls the model, so it cannot be done from within the model's Notify.
	for i := 0; i < len(s.decided); i++ { //nolint:intrange // the list may grow meanwhile
		s.deliver(s.decided[i])
	}
	s.decided = s.decided[:0]
}

func orNever(at time.Duration, ok bool) time.Duration {
	if !ok {
		return call.Never
	}
	return at
}

// nextEvent returns room for an event, which the caller must fill in whole.
func (s *Simulation) nextEvent() *record.Event {
	if len(s.events) == cap(s.events) {
		s.flush()
	}
	s.events = s.events[:len(s.events)+1]
	return &s.events[len(s.events)-1]
}

func (s *Simulation) flush() {
	s.Recorder.Record(s.events)
	s.events = s.events[:0]
}
