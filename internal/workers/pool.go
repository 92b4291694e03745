// Package workers drives the call state machine in real time, over sockets.
// Each worker is a goroutine that makes one attempt at a time.
package workers

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"stampede/internal/call"
	"stampede/internal/clock"
	"stampede/internal/record"
	"stampede/internal/result"
	"stampede/internal/transport"
)

// Config is one run.
type Config struct {
	call.Plan
	Cold            bool // do not connect ahead of a herd
	FollowRedirects bool
	// Trace, if set, is shown each attempt and its response.
	Trace func(Trace)

	Network  *transport.Network
	Recorder *record.Recorder
}

// Pool runs one load, once.
type Pool struct {
	Config
	alarm   *clock.Alarm
	batches []batch
	pauses  pauses
	running sync.WaitGroup // the workers

	mu      sync.Mutex // guards the fields below, and the machine's scheduler
	machine *call.Machine
	workers []*worker
	idle    []*worker
	alarmAt time.Duration
}

// New returns a pool that is ready to run, with a herd's connections open.
func New(ctx context.Context, config Config) (*Pool, error) {
	alarm, err := clock.NewAlarm()
	if err != nil {
		return nil, err
	}
	p := &Pool{Config: config, alarm: alarm, batches: make([]batch, runtime.GOMAXPROCS(0))}
	if !p.Cold {
		p.connect(ctx, min(p.Load.OwnHerd(), p.MaxInFlight))
	}
	return p, nil
}

// Run sends the load, with its time zero at the given reading of the clock,
// and returns when every call has ended. If ctx ends first, the run is stopped.
func (p *Pool) Run(ctx context.Context, zero time.Duration) call.Ending {
	stopWatching := p.pauses.watch()
	defer stopWatching()

	driver := call.DriverConfig{
		Record:   func(event record.Event) { p.batches[0].add(p.Recorder, &event) },
		WallTime: clock.WallTime,
	}
	p.mu.Lock()
	p.machine = call.NewMachine(p.Plan, driver, zero)
	p.mu.Unlock()

	finished := make(chan struct{})
	go func() {
		defer close(finished)
		p.alarm.Run(p.dispatch)
	}()
	p.supervise(ctx, finished)
	p.flush()
	return p.machine.End(clock.Now())
}

// supervise does what is too slow for the dispatcher, until the run has finished.
func (p *Pool) supervise(ctx context.Context, finished <-chan struct{}) {
	flushTicks := time.Tick(flushEvery)
	var watchTicks <-chan time.Time
	if p.NeedsWatching() {
		watchTicks = time.Tick(call.WatchEvery)
	}
	interrupted := ctx.Done()
	for {
		select {
		case <-finished:
			return
		case <-flushTicks:
			p.flush()
			continue
		case <-watchTicks:
			p.flush()
			p.machine.Watch(clock.Now())
		case <-interrupted:
			interrupted = nil
			p.machine.Stop(result.StopInterrupted, context.Cause(ctx), clock.Now())
		}
		p.mu.Lock()
		p.wakeBy(p.machine.NextTimer())
		p.mu.Unlock()
	}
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

// Paused is how long the whole process stood still during Run.
func (p *Pool) Paused() time.Duration { return time.Duration(p.pauses.total.Load()) }

// FirstTries is how many calls have begun their first attempt so far.
func (p *Pool) FirstTries() (n int64) {
	for i := range p.batches {
		n += p.batches[i].firstTries.Load()
	}
	return n
}

// Scheduled is how many calls have fallen due so far.
func (p *Pool) Scheduled() int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.machine == nil { // Run has not been called yet
		return 0
	}
	return p.machine.Scheduled()
}

// connect opens n connections, a few at a time so as not to overflow the
// server's backlog. It gives up at the first failure, which attempts will meet
// and report.
func (p *Pool) connect(ctx context.Context, n int) {
	const atOnce = 32
	defer context.AfterFunc(ctx, p.Network.Abort)()
	for range n {
		p.idle = append(p.idle, p.startWorker())
	}
	slices.Reverse(p.idle) // so that if only some connect, those are used first

	var next atomic.Int64
	var dialing sync.WaitGroup
	for range min(n, atOnce) {
		dialing.Go(func() {
			for i := next.Add(1) - 1; i < int64(n); i = next.Add(1) - 1 {
				err := p.workers[i].sender.Prepare(p.Source.Origin(i), clock.Now()+p.Rules.Timeout)
				if err != nil {
					next.Store(int64(n))
				}
			}
		})
	}
	dialing.Wait()
}
