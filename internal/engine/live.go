package engine

import (
	"context"
	"sync/atomic"
	"time"

	"stampede/internal/call"
	"stampede/internal/clock"
	"stampede/internal/record"
	"stampede/internal/result"
	"stampede/internal/retry"
	"stampede/internal/scenario"
	"stampede/internal/transport"
	"stampede/internal/workers"
)

// liveRun is one policy's run in real time.
type liveRun struct {
	scenario *scenario.Scenario
	server   *localServer // nil if the scenario has no faults
	pool     *workers.Pool
	zero     time.Duration // the clock's reading at the run's time zero
	length   atomic.Int64  // zero until the run is over
}

// newLiveRun starts any fault server, and opens a herd's connections.
func (r *Runner) newLiveRun(ctx context.Context, policy retry.Policy, log *record.Log) (*liveRun, error) {
	s := r.scenario
	live := &liveRun{scenario: s}
	recorder := record.NewRecorder(s.Requests.Names, log.ForRun(policy.String(), false))
	plan := planOf(s, policy, r.concurrency.inFlight, recorder)
	options := transportOf(s)
	var err error
	if plan.Injected {
		if live.server, err = startLocalServer(s, plan.Rules.Timeout); err != nil {
			return nil, err
		}
		options.Divert = &transport.Diversion{Origin: s.Requests.Origins[0], Address: live.server.address}
		plan.Upstream = live.server.upstream()
		expecting, _ := s.Requests.Count(call.AcceptsDenial)
		plan.ExpectsDenial = expecting > 0
	}
	live.pool, err = workers.New(ctx, workers.Config{
		Plan:            plan,
		Cold:            s.Cold,
		FollowRedirects: s.FollowRedirects,
		Trace:           r.Trace,
		Network:         transport.NewNetwork(options),
		Recorder:        recorder,
	})
	if err != nil {
		live.close()
		return nil, err
	}
	return live, nil
}

// transportOf gives this shard its part of the connections.
func transportOf(s *scenario.Scenario) transport.Options {
	options := s.Transport
	options.Connections = int(s.Load.Shard.Part(int64(options.Connections)))
	return options
}

func (l *liveRun) close() {
	if l.pool != nil {
		l.pool.Close()
	}
	if l.server != nil {
		l.server.Close()
	}
}

func (l *liveRun) run(ctx context.Context) *result.Run {
	s, pool := l.scenario, l.pool
	if l.server != nil && s.Load.Shard.Count > 1 { // this shard's first request may not be the run's
		l.server.StartClock(l.zero + s.FaultZero())
	}
	ending := pool.Run(ctx, l.zero)
	l.length.Store(int64(max(1, clock.Now()-l.zero)))

	run := assemble(s, &pool.Plan, pool.Recorder, ending)
	run.Started = clock.WallTime(l.zero).UTC()
	run.PausedMS = result.MS(pool.Paused())
	run.Connections = pool.Network.Connections()
	if lag, sent := pool.Recorder.FirstLag(); sent && s.Load.Shard.Count > 0 {
		run.ShardStarts = []time.Time{run.Started.Add(lag)}
	}
	if l.server != nil {
		l.server.addTo(run, l.zero)
	}
	return conclude(s, run)
}

func (l *liveRun) progress() result.Progress {
	progress := l.pool.Recorder.Progress()
	progress.Label = l.pool.Rules.Label
	progress.Calls.Scheduled = l.pool.Scheduled()
	progress.Sent = l.pool.FirstTries()
	progress.Elapsed = clock.Now() - l.zero
	if length := l.length.Load(); length > 0 {
		progress.Elapsed = time.Duration(length)
		progress.Done = true
	}
	return progress
}
