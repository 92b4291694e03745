// Package engine runs a scenario on a driver, real or simulated, and assembles
// the result: a run for each policy, each against fresh faults.
package engine

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"stampede/internal/analysis"
	"stampede/internal/clock"
	"stampede/internal/record"
	"stampede/internal/result"
	"stampede/internal/scenario"
	"stampede/internal/schedule"
	"stampede/internal/sim"
	"stampede/internal/transport"
	"stampede/internal/workers"
)

// Host is what the engine leaves to the program that it runs in. The zero value does nothing.
type Host struct {
	// CollectGarbage is called just before load is sent, so that setting up does not bring a collection into the first herd.
	CollectGarbage func()
}

// Runner runs one scenario, once.
type Runner struct {
	// Trace, if set, is shown each attempt.
	Trace func(workers.Trace)
	// Starter may be replaced before Run.
	Starter Starter

	host        Host
	scenario    *scenario.Scenario
	concurrency concurrency
	progress    []atomic.Pointer[func() result.Progress] // of each policy that has started
}

// New returns an error if this process may not open enough connections for s.
func New(s *scenario.Scenario, host Host) (*Runner, error) {
	r := &Runner{
		Starter:  &timetable{scenario: s, next: s.StartAt},
		host:     host,
		scenario: s,
		progress: make([]atomic.Pointer[func() result.Progress], len(s.Policies)),
	}
	var err error
	if !s.Simulated() {
		r.concurrency, err = fitDescriptors(s, transport.DescriptorLimit())
	}
	return r, err
}

// Run sends the load, and writes each attempt to log if that is not nil. If ctx
// ends, or there is an error, the result holds what was done by then. It is nil if nothing was done.
func (r *Runner) Run(ctx context.Context, log *record.Log) (*result.File, error) {
	s := r.scenario
	file := &result.File{Format: result.Format, Seed: s.Seed, Scenario: s.Describe()}
	var err error
	if s.Simulated() {
		file.Started = sim.Epoch
		file.Runs = r.simulateAll(ctx, log)
	} else {
		file.Started = time.Now().UTC()
		file.Runs, err = r.runAll(ctx, log)
	}
	if errors.Is(err, context.Cause(ctx)) { // an interruption is the caller's doing
		err = nil
	}
	if len(file.Runs) == 0 {
		return nil, err
	}
	r.noteSkipped(file)
	if shard := s.Load.Shard; shard.Count > 0 {
		part := result.Part{Index: shard.Index, Interrupted: ctx.Err() != nil}
		file.Shards = &result.Shards{Count: shard.Count, StartAt: s.StartAt, Parts: []result.Part{part}}
		if !s.Bundled {
			file.Shards.Origins = s.Requests.Servers()
		}
	}
	file.Finding = analysis.Finding(file.Runs)
	return file, err
}

// noteSkipped names the policies that never ran. A comparison that lacks any is partial.
func (r *Runner) noteSkipped(file *result.File) {
	for _, skipped := range r.scenario.Policies[len(file.Runs):] {
		file.Skipped = append(file.Skipped, skipped.Label)
	}
	if len(file.Skipped) == 0 {
		return
	}
	for _, run := range file.Runs {
		run.Partial = true
		if run.StopReason == "" {
			run.StopReason = result.StopComparisonEnded
			run.Stopped = "the comparison ended early"
		}
	}
}

// runAll runs the policies in turns, each of as many as can run at once.
func (r *Runner) runAll(ctx context.Context, log *record.Log) ([]*result.Run, error) {
	var done []*result.Run
	for len(done) < len(r.scenario.Policies) {
		if len(done) > 0 && !r.settle(ctx, done[len(done)-1]) {
			break
		}
		end := min(len(done)+r.concurrency.runs, len(r.scenario.Policies))
		runs, err := r.runTurn(ctx, len(done), end, log)
		if err != nil {
			return done, err
		}
		done = append(done, runs...)
	}
	return done, nil
}

// settle lets a real target rest after a run, and reports whether to run more policies.
func (r *Runner) settle(ctx context.Context, last *result.Run) bool {
	if last.EndsTheTest() {
		return false
	}
	if !r.scenario.Bundled {
		_ = sleep(ctx, r.scenario.Settle)
	}
	return ctx.Err() == nil
}

// runTurn runs the policies from first up to end at the same time.
func (r *Runner) runTurn(ctx context.Context, first, end int, log *record.Log) ([]*result.Run, error) {
	if err := r.Starter.Prepare(ctx); err != nil {
		return nil, err
	}
	var turn []*liveRun
	for _, policy := range r.scenario.Policies[first:end] {
		live, err := r.newLiveRun(ctx, policy, log)
		if err != nil {
			return nil, err
		}
		// Not until all have run: closing a thousand connections would stall the others.
		defer live.close()
		turn = append(turn, live)
	}
	if r.host.CollectGarbage != nil {
		r.host.CollectGarbage()
	}
	at, err := r.Starter.Start(ctx)
	if err != nil {
		return nil, err
	}

	start := clock.Now() + time.Until(at)
	runs := make([]*result.Run, len(turn))
	var running sync.WaitGroup
	for i, live := range turn {
		live.zero = start + time.Duration(i)*stagger(r.scenario.Load) + r.scenario.Load.Warmup
		r.progress[first+i].Store(new(live.progress))
		running.Go(func() { runs[i] = live.run(ctx) })
	}
	running.Wait()
	return runs, nil
}

// stagger separates the starts of runs that share this machine. It is no
// simple fraction of a second, so that their herds do not return together. A
// large herd gets over a second more, for its first and densest retries.
func stagger(load schedule.Load) time.Duration {
	const largeHerd = 500
	if load.Herd >= largeHerd {
		return 1370 * time.Millisecond
	}
	return 170 * time.Millisecond
}

// Progress reports on each run that has started. It may be called during Run.
func (r *Runner) Progress() []result.Progress {
	var all []result.Progress
	for i := range r.progress {
		if progress := r.progress[i].Load(); progress != nil {
			all = append(all, (*progress)())
		}
	}
	return all
}
