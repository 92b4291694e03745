// Package runner carries out a scenario: a run for each policy, each with
// fresh faults, and then their analysis.
package runner

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"stampede/internal/analysis"
	"stampede/internal/clock"
	"stampede/internal/result"
	"stampede/internal/scenario"
	"stampede/internal/schedule"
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

	scenario *scenario.Scenario
	room     room
	trials   []atomic.Pointer[trial]
}

// New checks that this machine has room for s.
func New(s *scenario.Scenario) (*Runner, error) {
	room, err := findRoom(s, transport.DescriptorLimit())
	if err != nil {
		return nil, err
	}
	return &Runner{scenario: s, room: room, trials: make([]atomic.Pointer[trial], len(s.Policies))}, nil
}

// Run sends the load, and writes each attempt to log if that is not nil. If ctx
// ends, the result holds what was done by then. So it does after an error.
func (r *Runner) Run(ctx context.Context, log *result.Log) (*result.File, error) {
	s := r.scenario
	file := &result.File{Format: result.Format, Seed: s.Seed, Started: time.Now().UTC(), Scenario: s.Describe(), Runs: []*result.Run{}}
	var err error
	for first := 0; first < len(s.Policies) && err == nil; first += r.room.together {
		if first > 0 && !r.carryOn(ctx, file.Runs) {
			break
		}
		var runs []*result.Run
		runs, err = r.runTogether(ctx, first, min(first+r.room.together, len(s.Policies)), log)
		file.Runs = append(file.Runs, runs...)
	}
	for _, skipped := range s.Policies[len(file.Runs):] {
		file.Skipped = append(file.Skipped, skipped.Label)
		for _, run := range file.Runs {
			run.Partial, run.Stopped = true, cmp.Or(run.Stopped, "the comparison ended early")
		}
	}
	file.Finding = analysis.Finding(file.Runs)
	return file, err
}

// carryOn lets a real target settle, and reports whether to run more policies.
func (r *Runner) carryOn(ctx context.Context, done []*result.Run) bool {
	if last := done[len(done)-1]; last.NoAnswer != "" || last.Aborted {
		return false
	}
	if !r.scenario.Bundled {
		select {
		case <-time.After(r.scenario.Settle):
		case <-ctx.Done():
		}
	}
	return ctx.Err() == nil
}

// runTogether runs the policies from first up to end at the same time.
func (r *Runner) runTogether(ctx context.Context, first, end int, log *result.Log) ([]*result.Run, error) {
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
	start := clock.Now() + time.Millisecond
	var running sync.WaitGroup
	for i, t := range trials {
		t.zero = start + time.Duration(i)*stagger(r.scenario.Load) + r.scenario.Load.Warmup
		r.trials[first+i].Store(t)
		running.Go(func() { runs[i] = t.run(ctx) })
	}
	running.Wait()
	return runs, nil
}

// Progress reports on each run that has started. It may be called during Run.
func (r *Runner) Progress() []result.Progress {
	var all []result.Progress
	for i := range r.trials {
		if t := r.trials[i].Load(); t != nil {
			all = append(all, t.progress())
		}
	}
	return all
}
