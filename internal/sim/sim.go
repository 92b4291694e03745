// Package sim runs a load in virtual time. It stands in for the workers,
// the network and the HTTP server; every rule is that of a real run, from
// packages agenda, retry and fault.
package sim

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	"stampede/internal/call"
	"stampede/internal/draw"
	"stampede/internal/fault"
	"stampede/internal/outcome"
	"stampede/internal/record"
	"stampede/internal/request"
	"stampede/internal/request/check"
	"stampede/internal/result"
	"stampede/internal/timerq"
)

// Config is one run.
type Config struct {
	call.Plan
	Faults    []fault.Spec
	RoundTrip time.Duration
	Source    *request.Source
	Recorder  *record.Recorder
	// Watch, if set, is called every WatchEvery, and stops the run with an error.
	Watch      func(elapsed time.Duration) error
	WatchEvery time.Duration
}

// Epoch is the wall-clock time of every simulated run, so that a seed gives the same file each time.
var Epoch = time.Unix(0, 0).UTC()

// Simulation runs one load, once.
//
// The server's clock runs half a round trip behind the clients'. A request then
// arrives, and a client is seen to leave, the moment that it happens, and only
// answers take time: a whole round trip.
type Simulation struct {
	Config
	agenda call.Agenda
	model  *fault.Model
	now    time.Duration
	zero   time.Duration // the run's time zero
	first  time.Duration // the server's; zero before any request

	elapsed, scheduled atomic.Int64 // for Progress

	flying, spare, decided []*flight
	landings               timerq.Queue[*flight]
	expiries               timerq.Queue[booking]

	loadEnd, drainEnd, nextWatch time.Duration
	halted                       bool
	cause                        error

	draft  request.Draft
	answer check.Answer
	hint   lastHint
	events []record.Event
}

// New returns a simulation that is ready to run.
func New(config Config) *Simulation {
	// The clock starts above zero, which stands for no time at all.
	s := &Simulation{Config: config, model: fault.NewModel(config.Rules.Seed, config.Faults), now: time.Second, events: make([]record.Event, 0, 128)}
	s.zero, s.loadEnd, s.drainEnd, s.nextWatch = s.now+s.Load.Warmup, call.Never, call.Never, call.Never
	if s.Watch != nil {
		s.nextWatch = s.zero
	}
	// A real run starts anywhere in a quota's window.
	s.model.Epoch = Epoch.Add(time.Duration(draw.Uniform(s.Rules.Seed, draw.Phase, 0, 0) * float64(24*time.Hour)))
	s.answer.StatusOnly = true
	s.agenda.Start(&s.Plan, s.zero, s.recordEnd)
	return s
}

// Run returns when every call has ended. If ctx ends first, so does the run.
func (s *Simulation) Run(ctx context.Context) (call.Ending, result.ServerAccount) {
	for steps := 0; len(s.flying) > 0 || !s.agenda.Empty(); steps++ {
		if s.step(); steps%4096 == 0 {
			if s.publish(); ctx.Err() != nil {
				s.abort(context.Cause(ctx))
			}
		}
	}
	s.endLoad()
	s.flush()
	s.publish()
	s.model.Advance(s.serverNow())
	return s.agenda.Ending(s.loadEnd, s.cause), s.model.Account()
}

// Progress says how far the run has come. It may be called during Run.
func (s *Simulation) Progress() (elapsed time.Duration, scheduled int64) {
	return time.Duration(s.elapsed.Load()), s.scheduled.Load()
}

func (s *Simulation) publish() {
	s.elapsed.Store(int64(s.now - s.zero))
	s.scheduled.Store(s.agenda.Scheduled())
}

// step moves the clock to the next thing that happens, and does that.
func (s *Simulation) step() {
	due, landing, expiry, timer := s.agenda.NextDue(), orNever(s.landings.Next()), s.nextExpiry(), orNever(s.model.NextTimer())+s.first
	if end := s.agenda.LoadEnd(); end <= max(s.now, min(due, landing, expiry, timer)) && s.loadEnd == call.Never {
		s.now = max(s.now, end)
		s.endLoad()
	}
	switch s.now = min(due, landing, expiry, timer, s.drainEnd, s.nextWatch); s.now {
	case timer:
		s.model.Advance(s.serverNow())
	case landing:
		s.land(s.landings.Pop())
	case expiry:
		s.giveUp(s.expiries.Pop().flight, outcome.Timeout)
	case due:
		var c call.Call
		if s.agenda.Release(s.now, s.Limit-len(s.flying), &c) {
			s.send(&c)
		}
	case s.drainEnd:
		s.abort(call.ErrDrained)
	default:
		s.flush()
		s.nextWatch += s.WatchEvery
		if err := s.Watch(s.now - s.zero); err != nil {
			s.abort(err)
		}
	}
	for s.agenda.Ready() > 0 && len(s.flying) < s.Limit {
		c := s.agenda.Take()
		s.send(&c)
	}
	// Not from within the model, which delivering calls again.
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

func (s *Simulation) serverNow() time.Duration { return s.now - s.first }

func (s *Simulation) endLoad() {
	if s.loadEnd == call.Never {
		s.loadEnd, s.drainEnd = s.now, s.now+s.Grace()
	}
}

// halt lets only the attempts in flight go on.
func (s *Simulation) halt(cause error) {
	s.halted, s.cause = true, cmp.Or(s.cause, cause)
	s.endLoad()
	s.agenda.Halt(s.now)
}

func (s *Simulation) abort(cause error) {
	for s.halt(cause); len(s.flying) > 0; {
		s.giveUp(s.flying[len(s.flying)-1], outcome.Cancelled)
	}
}

// record returns room for an event.
func (s *Simulation) record() *record.Event {
	if len(s.events) == cap(s.events) {
		s.flush()
	}
	s.events = append(s.events, record.Event{})
	return &s.events[len(s.events)-1]
}

func (s *Simulation) recordEnd(e *record.Event) {
	e.Request = s.Source.Name(e.Call)
	*s.record() = *e
}

func (s *Simulation) flush() {
	s.Recorder.Record(s.events)
	s.events = s.events[:0]
}
