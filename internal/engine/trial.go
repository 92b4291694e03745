package engine

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"stampede/internal/clock"
	"stampede/internal/record"
	"stampede/internal/request"
	"stampede/internal/result"
	"stampede/internal/retry"
	"stampede/internal/scenario"
	"stampede/internal/transport"
	"stampede/internal/workers"
)

// trial is one policy's run, and the fault server that it meets, if any.
type trial struct {
	scenario *scenario.Scenario
	server   *localServer
	pool     *workers.Pool
	zero     time.Duration
	ended    atomic.Int64 // the run's length, once it is over
}

func (r *Runner) newTrial(ctx context.Context, policy retry.Policy, log *record.Log) (*trial, error) {
	s := r.scenario
	t := &trial{scenario: s}
	options := transportOf(s)
	if len(s.Faults) > 0 {
		var err error
		if t.server, err = startLocalServer(s, s.Rules(policy).Timeout); err != nil {
			return nil, err
		}
		options.Divert = &transport.Diversion{Origin: s.Requests.Origins[0], Address: t.server.address}
	}
	var err error
	t.pool, err = workers.New(ctx, workers.Config{
		Plan: planOf(s, policy, r.room.inFlight), Cold: s.Cold, Follow: s.Follow, Trace: r.Trace, ExpectSilence: t.server != nil,
		Source:  request.NewSource(s.Requests, s.Seed, s.AddsKey(policy)),
		Network: transport.NewNetwork(options), Recorder: record.NewRecorder(s.Requests.Names, log.ForRun(policy.String(), false)),
	})
	if err != nil && t.server != nil {
		t.server.Close()
		return nil, err
	}
	return t, err
}

func transportOf(s *scenario.Scenario) transport.Options {
	options := s.Transport
	options.Connections = int(s.Load.Shard.Part(int64(options.Connections)))
	return options
}

func (t *trial) close() {
	t.pool.Close()
	if t.server != nil {
		t.server.Close()
	}
}

func (t *trial) run(ctx context.Context) *result.Run {
	s, pool := t.scenario, t.pool
	ctx, stop := context.WithCancelCause(ctx)
	var watching sync.WaitGroup
	if len(s.AbortIf) > 0 || t.server != nil && !s.Bundled {
		pool.Recorder.Window(0)
		watching.Go(func() { t.watch(ctx, stop) })
	}
	if t.server != nil && s.Load.Shard.Count > 1 { // this shard's first request may not be the run's
		t.server.StartClock(t.zero + s.FaultZero())
	}
	ending := pool.Run(ctx, t.zero)
	stop(nil)
	watching.Wait()
	t.ended.Store(int64(max(1, clock.Now()-t.zero)))

	run := figures(s, &pool.Plan, pool.Recorder, ending)
	run.Started, run.Connections = time.Now().Add(t.zero-clock.Now()).UTC(), pool.Network.Connections()
	if lag, sent := pool.Recorder.FirstLag(); sent && s.Load.Shard.Count > 0 {
		run.ShardStarts = []time.Time{run.Started.Add(lag)}
	}
	if t.server != nil {
		t.server.addTo(run, t.zero)
	}
	return conclude(s, run)
}

// watch stops the run if --abort-if holds, or if the proxy's upstream is not there.
func (t *trial) watch(ctx context.Context, stop context.CancelCauseFunc) {
	tick := time.NewTicker(watchEvery)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
		elapsed := clock.Now() - t.zero
		window := t.pool.Recorder.Window(elapsed)
		// The workers cannot see that the upstream is missing, because the proxy and its faults answer for it.
		if t.server != nil && t.server.Reach() != nil && window.Succeeded == 0 {
			if t.server.futile = t.server.Reach().Futile(elapsed + t.scenario.Load.Warmup); t.server.futile != nil {
				stop(t.server.futile)
				return
			}
		}
		if err := abortCause(t.scenario, window); err != nil {
			stop(err)
		}
	}
}

func (t *trial) progress() result.Progress {
	progress := t.pool.Recorder.Progress()
	progress.Label, progress.Elapsed = t.pool.Rules.Label, clock.Now()-t.zero
	progress.Calls.Scheduled, progress.Sent = t.pool.Scheduled(), t.pool.Sent()
	if length := t.ended.Load(); length > 0 {
		progress.Elapsed, progress.Done = time.Duration(length), true
	}
	return progress
}
