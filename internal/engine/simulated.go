package engine

import (
	"cmp"
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"

	"stampede/internal/call"
	"stampede/internal/record"
	"stampede/internal/result"
	"stampede/internal/retry"
	"stampede/internal/scenario"
	"stampede/internal/sim"
)

// Simulate runs one policy of a simulated scenario.
func Simulate(ctx context.Context, s *scenario.Scenario, policy retry.Policy) *result.Run {
	return newSimulatedRun(s, policy, nil).run(ctx)
}

// simulateAll runs as many policies at once as there are cores.
func (r *Runner) simulateAll(ctx context.Context, log *record.Log) []*result.Run {
	runs := make([]*result.Run, len(r.scenario.Policies))
	var running errgroup.Group
	running.SetLimit(runtime.GOMAXPROCS(0))
	if log != nil {
		running.SetLimit(1) // so that the lines come in the same order each time
	}
	for i, policy := range r.scenario.Policies {
		running.Go(func() error {
			simulated := newSimulatedRun(r.scenario, policy, log)
			r.progress[i].Store(new(simulated.progress))
			runs[i] = simulated.run(ctx)
			last := simulated.progress()
			last.Done = true
			r.progress[i].Store(new(func() result.Progress { return last })) // lets go of the simulation's memory
			return nil
		})
	}
	_ = running.Wait()
	return runs
}

// simulatedRun is one policy's run in virtual time.
type simulatedRun struct {
	*sim.Simulation
	scenario *scenario.Scenario
}

func newSimulatedRun(s *scenario.Scenario, policy retry.Policy, log *record.Log) *simulatedRun {
	recorder := record.NewRecorder(s.Requests.Names, log.ForRun(policy.String(), true))
	simulation := sim.New(sim.Config{
		Plan:      planOf(s, policy, cmp.Or(askedInFlight(s), call.MaxSleeping), recorder),
		Faults:    s.Faults,
		RoundTrip: s.RoundTrip,
		HTTP2:     s.Transport.HTTP2,
		Recorder:  recorder,
	})
	return &simulatedRun{Simulation: simulation, scenario: s}
}

func (r *simulatedRun) run(ctx context.Context) *result.Run {
	ending, account := r.Run(ctx)
	run := assemble(r.scenario, &r.Plan, r.Recorder, ending)
	run.Started = sim.Epoch
	run.Server = &account
	return conclude(r.scenario, run)
}

func (r *simulatedRun) progress() result.Progress {
	p := r.Recorder.Progress()
	p.Label = r.Rules.Label
	p.Sent = p.Attempts.Total - p.Attempts.Retries
	p.Elapsed, p.Calls.Scheduled = r.Progress()
	return p
}
