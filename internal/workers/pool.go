// Package workers runs a load in real time: a queue of the attempts that are
// due, and a pool of goroutines, one per connection, that make them.
package workers

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"stampede/internal/clock"
	"stampede/internal/futility"
	"stampede/internal/request"
	"stampede/internal/result"
	"stampede/internal/retry"
	"stampede/internal/schedule"
	"stampede/internal/transport"
)

// stopGrace is how long attempts in flight may go on once a run is stopped.
const stopGrace = time.Second

// Config is one run.
type Config struct {
	Load    schedule.Load
	Rules   retry.Rules
	Clients int
	Limit   int  // the most attempts in flight
	Cold    bool // do not connect ahead of a herd
	Drain   time.Duration
	Follow  bool // redirects
	// MaxRequests stops the run before it writes more. Zero is no limit.
	MaxRequests int64
	// Trace, if set, is shown each attempt and its answer.
	Trace func(Trace)
	// ExpectSilence lets the run go on when nothing answers, because a fault is meant to cause that.
	ExpectSilence bool

	Source   *request.Source
	Network  *transport.Network
	Recorder *result.Recorder
}

// Ending is how a run ended.
type Ending struct {
	Scheduled int64
	LoadTime  time.Duration // from time zero until new calls stopped
	Cause     error         // why it stopped early, if it did
	NoAnswer  error         // why it learned nothing about the target, if so
}

// ErrDrained is the cause when calls were still under way after Config.Drain.
var ErrDrained = errors.New(result.Drained)

// ErrMaxRequests is the cause when Config.MaxRequests was reached.
var ErrMaxRequests = errors.New("it reached --max-attempts")

// Pool runs one load, once.
type Pool struct {
	Config
	zero    time.Duration // the clock's reading at the run's time zero
	alarm   *clock.Alarm
	batches []batch
	watch   futility.Watch
	futile  atomic.Pointer[error] // why the watch stopped the run
	stop    context.CancelCauseFunc
	running sync.WaitGroup

	clientsMu sync.Mutex
	clients   []retry.Client

	scheduled atomic.Int64
	requests  atomic.Int64 // counted only under MaxRequests
	halted    atomic.Bool
	loadEnded func()
	drainFrom chan struct{} // closed by loadEnded
	capped    chan struct{} // closed at MaxRequests
	loadTime  time.Duration

	mu sync.Mutex // guards agenda, and the fields below
	agenda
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
		p.loadTime = max(0, clock.Now()-p.zero)
		close(p.drainFrom)
	})
	if p.Rules.SharesState() {
		p.clients = make([]retry.Client, p.Clients)
	}
	if !p.Cold {
		p.connect(ctx, min(p.Load.Herd, p.Limit))
	}
	return p, nil
}

// Run sends the load, with its time zero at the given reading of the clock,
// and returns when every call has ended. If ctx ends first, so does the run.
func (p *Pool) Run(ctx context.Context, zero time.Duration) Ending {
	ctx, p.stop = context.WithCancelCause(ctx)
	defer p.stop(nil)
	p.zero = zero
	p.plan()
	finished := make(chan struct{})
	go func() {
		defer close(finished)
		p.alarm.Run(p.dispatch)
	}()
	cause := p.supervise(ctx, finished)
	p.flush()
	ending := Ending{Scheduled: p.scheduled.Load(), LoadTime: p.loadTime, Cause: cause}
	if futile := p.futile.Load(); futile != nil {
		ending.NoAnswer = *futile
	} else if !p.ExpectSilence && (cause == nil || errors.Is(cause, ErrDrained)) {
		ending.NoAnswer = p.watch.Silence()
	}
	// A load's last call is due some time before its end.
	if p.Load.Timed() && ending.Scheduled != p.Load.Calls && (cause == nil || errors.Is(cause, ErrDrained)) {
		ending.LoadTime = max(ending.LoadTime, p.Load.Duration)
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
				return cmp.Or(context.Cause(ctx), ErrMaxRequests)
			}
			return cause
		case <-tick.C:
			p.flush()
		case <-drainFrom:
			// A closed loop with think time numbers its last calls before they are due.
			drainFrom, abort = nil, time.After(p.Drain+p.Load.Think)
		case <-stopped:
			stopped, drainFrom, abort, cause = nil, nil, time.After(stopGrace), context.Cause(ctx)
			p.halt()
		case <-capped: // what is in flight has been paid for, so it may finish
			capped, cause = nil, cmp.Or(cause, ErrMaxRequests)
			p.halt()
		case <-abort:
			if stopped = nil; cause == nil {
				cause = ErrDrained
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

// mayWrite takes one request out of MaxRequests.
func (p *Pool) mayWrite() bool {
	if p.MaxRequests == 0 {
		return true
	}
	n := p.requests.Add(1)
	if n == p.MaxRequests+1 {
		p.halted.Store(true)
		close(p.capped)
	}
	return n <= p.MaxRequests
}

// Scheduled is how many calls have fallen due so far.
func (p *Pool) Scheduled() int64 { return p.scheduled.Load() }

// connect opens n connections, a few at a time so as not to overflow the
// server's backlog. It gives up at the first failure, which attempts will meet
// and report.
func (p *Pool) connect(ctx context.Context, n int) {
	const atOnce = 32
	defer context.AfterFunc(ctx, p.Network.Abort)()
	for range n {
		p.idle = append(p.idle, p.hire())
	}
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
