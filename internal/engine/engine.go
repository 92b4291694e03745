// Package engine carries out a scenario: a run for each policy, each with
// fresh faults, and then their analysis.
package engine

import (
	"cmp"
	"context"
	"errors"
	"runtime"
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

// stagger separates the starts of runs that share this machine. It is no
// simple fraction of a second, so that their herds do not return together. A
// large herd gets over a second more, for its first and densest retries.
func stagger(load schedule.Load) time.Duration {
	if load.Herd >= 500 {
		return 1370 * time.Millisecond
	}
	return 170 * time.Millisecond
}

// Runner runs one scenario, once.
type Runner struct {
	// Trace, if set, is shown each attempt.
	Trace func(workers.Trace)

	// Starter may be replaced before Run.
	Starter Starter

	scenario *scenario.Scenario
	room     room
	progress []atomic.Pointer[func() result.Progress] // of each policy that has started
}

// New checks that this machine has room for s.
func New(s *scenario.Scenario) (r *Runner, err error) {
	r = &Runner{Starter: &timetable{s, s.StartAt}, scenario: s, progress: make([]atomic.Pointer[func() result.Progress], len(s.Policies))}
	if !s.Simulated() {
		r.room, err = findRoom(s, transport.DescriptorLimit())
	}
	return r, err
}

// Run sends the load, and writes each attempt to log if that is not nil. If ctx
// ends, the result holds what was done by then. So it does after an error. It is
// nil if nothing was done.
func (r *Runner) Run(ctx context.Context, log *record.Log) (file *result.File, err error) {
	s := r.scenario
	file = &result.File{Format: result.Format, Seed: s.Seed, Started: time.Now().UTC(), Scenario: s.Describe()}
	if s.Simulated() {
		file.Started, file.Runs = sim.Epoch, r.simulateAll(ctx, log)
	}
	for first := len(file.Runs); first < len(s.Policies) && err == nil; first += r.room.together {
		if first > 0 && !r.carryOn(ctx, file.Runs) {
			break
		}
		var runs []*result.Run
		runs, err = r.runTogether(ctx, first, min(first+r.room.together, len(s.Policies)), log)
		file.Runs = append(file.Runs, runs...)
	}
	if err != nil && errors.Is(err, context.Cause(ctx)) {
		err = nil
	}
	if len(file.Runs) == 0 {
		return nil, err
	}
	for _, skipped := range s.Policies[len(file.Runs):] {
		file.Skipped = append(file.Skipped, skipped.Label)
		for _, run := range file.Runs {
			run.Partial, run.Stopped = true, cmp.Or(run.Stopped, "the comparison ended early")
			run.StopReason = cmp.Or(run.StopReason, result.StopComparisonEnded)
		}
	}
	if shard := s.Load.Shard; shard.Count > 0 {
		file.Shards = &result.Shards{Count: shard.Count, StartAt: s.StartAt, Parts: []result.Part{{Index: shard.Index, Interrupted: ctx.Err() != nil}}}
	}
	file.Finding = analysis.Finding(file.Runs)
	return file, err
}

// carryOn lets a real target settle, and reports whether to run more policies.
func (r *Runner) carryOn(ctx context.Context, done []*result.Run) bool {
	if done[len(done)-1].EndsTheTest() {
		return false
	}
	if !r.scenario.Bundled {
		_ = sleep(ctx, r.scenario.Settle)
	}
	return ctx.Err() == nil
}

// runTogether runs the policies from first up to end at the same time.
func (r *Runner) runTogether(ctx context.Context, first, end int, log *record.Log) ([]*result.Run, error) {
	if err := r.Starter.Prepare(ctx); err != nil {
		return nil, err
	}
	var trials []*trial
	for _, policy := range r.scenario.Policies[first:end] {
		t, err := r.newTrial(ctx, policy, log)
		if err != nil {
			return nil, err
		}
		// Not until all have run: closing a thousand connections would stall the others.
		defer t.close()
		trials = append(trials, t)
	}
	runtime.GC() // now, so that setting up does not bring a collection into the first herd
	runs := make([]*result.Run, len(trials))
	at, err := r.Starter.Start(ctx)
	if err != nil {
		return nil, err
	}
	start := clock.Now() + time.Until(at)
	var running sync.WaitGroup
	for i, t := range trials {
		t.zero = start + time.Duration(i)*stagger(r.scenario.Load) + r.scenario.Load.Warmup
		r.progress[first+i].Store(new(t.progress))
		running.Go(func() { runs[i] = t.run(ctx) })
	}
	running.Wait()
	return runs, nil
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
