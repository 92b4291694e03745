// Package workers runs a load in real time: a queue of the attempts that are
// due, and a pool of goroutines, one per connection, that make them.
package workers

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"stampede/internal/call"
	"stampede/internal/clock"
	"stampede/internal/record"
	"stampede/internal/request"
	"stampede/internal/transport"
)

// stopGrace is how long attempts in flight may go on once a run is stopped.
const stopGrace = time.Second

// Config is one run.
type Config struct {
	call.Plan
	Cold   bool // do not connect ahead of a herd
	Follow bool // redirects
	// Trace, if set, is shown each attempt and its answer.
	Trace func(Trace)
	// ExpectSilence lets the run go on when nothing answers, because a fault is meant to cause that.
	ExpectSilence bool

	Source   *request.Source
	Network  *transport.Network
	Recorder *record.Recorder
}

// Pool runs one load, once.
type Pool struct {
	Config
	zero    time.Duration // the clock's reading at the run's time zero
	alarm   *clock.Alarm
	batches []batch
	watch   call.Watch
	pauses  pauses
	futile  atomic.Pointer[error] // why the watch stopped the run
	stop    context.CancelCauseFunc
	running sync.WaitGroup

	halted    atomic.Bool
	loadEnded func()
	reachCap  func()        // halts the run at MaxRequests
	drainFrom chan struct{} // closed by loadEnded
	capped    chan struct{} // closed by reachCap
	loadEnd   time.Duration

	mu      sync.Mutex // guards agenda, and the fields below
	agenda  call.Agenda
	workers []*worker
	idle    []*worker
	armed   time.Duration // when the alarm will ring
}

// New returns a pool that is ready to run, with a herd's connections open.
func New(ctx context.Context, config Config) (*Pool, error) {
	alarm, err := clock.NewAlarm()
	if err != nil {
		return nil, err
	}
	p := &Pool{Config: config, alarm: alarm, batches: make([]batch, runtime.GOMAXPROCS(0)), drainFrom: make(chan struct{}), capped: make(chan struct{})}
	p.loadEnded = sync.OnceFunc(func() {
		p.loadEnd = clock.Now()
		close(p.drainFrom)
	})
	p.reachCap = sync.OnceFunc(func() {
		p.halted.Store(true)
		close(p.capped)
	})
	if !p.Cold {
		p.connect(ctx, min(p.Load.OwnHerd(), p.Limit))
	}
	return p, nil
}

// Run sends the load, with its time zero at the given reading of the clock,
// and returns when every call has ended. If ctx ends first, so does the run.
func (p *Pool) Run(ctx context.Context, zero time.Duration) call.Ending {
	ctx, p.stop = context.WithCancelCause(ctx)
	defer p.stop(nil)
	p.zero = zero
	watching, stopWatching := context.WithCancel(context.Background()) // ctx may end well before the run does
	defer stopWatching()
	p.pauses.watch(watching)
	p.mu.Lock()
	p.agenda.Start(&p.Plan, zero, func(e *record.Event) { p.recordEnd(&p.batches[0], e) })
	p.mu.Unlock()
	finished := make(chan struct{})
	go func() {
		defer close(finished)
		p.alarm.Run(p.dispatch)
	}()
	cause := p.supervise(ctx, finished)
	p.flush()
	ending := p.agenda.Ending(p.loadEnd, cause)
	ending.Paused = p.pauses.length()
	if futile := p.futile.Load(); futile != nil {
		ending.NoAnswer = *futile
	} else if !p.ExpectSilence && ending.Whole() {
		ending.NoAnswer = p.watch.Silence()
	}
	return ending
}

// Close ends the workers and their connections, whether or not Run was called.
func (p *Pool) Close() {
	for _, w := range p.workers {
		close(w.inbox)
	}
	p.running.Wait()
	p.Network.Close()
	p.alarm.Close()
}

// supervise waits for the run to finish, and cuts it short when it must.
func (p *Pool) supervise(ctx context.Context, finished <-chan struct{}) (cause error) {
	tick := time.NewTicker(flushEvery)
	defer tick.Stop()
	stopped, drainFrom, capped := ctx.Done(), p.drainFrom, p.capped
	var abort <-chan time.Time
	for {
		select {
		case <-finished:
			if cause == nil && p.halted.Load() {
				return cmp.Or(context.Cause(ctx), call.ErrMaxRequests)
			}
			return cause
		case <-tick.C:
			p.flush()
		case <-drainFrom:
			drainFrom, abort = nil, time.After(p.Grace())
		case <-stopped:
			stopped, drainFrom, abort, cause = nil, nil, time.After(stopGrace), context.Cause(ctx)
			p.halt()
		case <-capped: // what is in flight has been paid for, so it may finish
			capped, cause = nil, cmp.Or(cause, call.ErrMaxRequests)
			p.halt()
		case <-abort:
			if stopped = nil; cause == nil {
				cause = call.ErrDrained
			}
			p.halt()
			p.Network.Abort()
		}
	}
}

// Sent is how many first tries have begun so far.
func (p *Pool) Sent() (n int64) {
	for i := range p.batches {
		n += p.batches[i].sent.Load()
	}
	return n
}

// Scheduled is how many calls have fallen due so far.
func (p *Pool) Scheduled() int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.agenda.Scheduled()
}

// connect opens n connections, a few at a time so as not to overflow the
// server's backlog. It gives up at the first failure, which attempts will meet
// and report.
func (p *Pool) connect(ctx context.Context, n int) {
	const atOnce = 32
	defer context.AfterFunc(ctx, p.Network.Abort)()
	for range n {
		p.idle = append(p.idle, p.hire())
	}
	slices.Reverse(p.idle) // so that if only some connect, those are called on first
	var next atomic.Int64
	var dialing sync.WaitGroup
	for range min(n, atOnce) {
		dialing.Go(func() {
			for i := next.Add(1) - 1; i < int64(n); i = next.Add(1) - 1 {
				if p.workers[i].lane.Prepare(p.Source.Origin(i), clock.Now()+p.Rules.Timeout) != nil {
					next.Store(int64(n))
				}
			}
		})
	}
	dialing.Wait()
}
