package engine

import (
	"cmp"
	"context"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"stampede/internal/call"
	"stampede/internal/record"
	"stampede/internal/request"
	"stampede/internal/result"
	"stampede/internal/retry"
	"stampede/internal/scenario"
	"stampede/internal/sim"
)

// Simulate runs one policy of a simulated scenario.
func Simulate(ctx context.Context, s *scenario.Scenario, policy retry.Policy) *result.Run {
	return newSimulated(s, policy, nil).run(ctx)
}

// simulateAll runs as many policies at once as there are cores.
func (r *Runner) simulateAll(ctx context.Context, log *record.Log) []*result.Run {
	runs := make([]*result.Run, len(r.scenario.Policies))
	var running errgroup.Group
	if running.SetLimit(runtime.GOMAXPROCS(0)); log != nil {
		running.SetLimit(1) // so that the lines come in the same order each time
	}
	for i, policy := range r.scenario.Policies {
		running.Go(func() error {
			t := newSimulated(r.scenario, policy, log)
			r.progress[i].Store(new(t.progress))
			runs[i] = t.run(ctx)
			last := t.progress()
			last.Done = true
			r.progress[i].Store(new(func() result.Progress { return last })) // lets go of the model
			return nil
		})
	}
	_ = running.Wait()
	return runs
}

// simulated is one policy's run in virtual time.
type simulated struct {
	*sim.Simulation
	scenario *scenario.Scenario
}

func newSimulated(s *scenario.Scenario, policy retry.Policy, log *record.Log) *simulated {
	recorder := record.NewRecorder(s.Requests.Names, log.ForRun(policy.String(), true))
	config := sim.Config{
		Plan: planOf(s, policy, cmp.Or(askedInFlight(s), call.MaxUnderWay)), Faults: s.Faults, RoundTrip: s.RoundTrip,
		Source: request.NewSource(s.Requests, s.Seed, s.AddsKey(policy)), Recorder: recorder, WatchEvery: watchEvery,
	}
	if len(s.AbortIf) > 0 {
		config.Watch = func(elapsed time.Duration) error { return abortCause(s, recorder.Window(elapsed)) }
	}
	return &simulated{Simulation: sim.New(config), scenario: s}
}

func (t *simulated) run(ctx context.Context) *result.Run {
	ending, account := t.Run(ctx)
	run := figures(t.scenario, &t.Plan, t.Recorder, ending)
	run.Started, run.Server = sim.Epoch, &account
	return conclude(t.scenario, run)
}

func (t *simulated) progress() result.Progress {
	p := t.Recorder.Progress()
	p.Label, p.Sent = t.Rules.Label, p.Attempts.Total-p.Attempts.Retries
	p.Elapsed, p.Calls.Scheduled = t.Progress()
	return p
}
