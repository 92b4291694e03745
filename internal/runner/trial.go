package runner

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"stampede/internal/analysis"
	"stampede/internal/clock"
	"stampede/internal/gate"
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

func (r *Runner) newTrial(ctx context.Context, policy retry.Policy, log *result.Log) (*trial, error) {
	s := r.scenario
	t := &trial{scenario: s}
	options := s.Transport
	if len(s.Faults) > 0 {
		var err error
		if t.server, err = startLocalServer(s); err != nil {
			return nil, err
		}
		options.Divert = t.server.address
	}
	var err error
	t.pool, err = workers.New(ctx, workers.Config{
		Load: s.Load, Rules: s.Rules(policy), Clients: s.Clients, Limit: r.room.inFlight, Cold: s.Cold, Drain: s.Drain,
		Follow: s.Follow, MaxRequests: s.MaxAttempts / int64(len(s.Policies)), Trace: r.Trace, ExpectSilence: t.server != nil,
		Source:  request.NewSource(s.Requests, s.Seed, s.AddsKey(policy)),
		Network: transport.NewNetwork(options), Recorder: result.NewRecorder(s.Requests.Names, log.ForRun(policy.String())),
	})
	if err != nil && t.server != nil {
		t.server.Close()
		return nil, err
	}
	return t, err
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
	ending := pool.Run(ctx, t.zero)
	stop(nil)
	watching.Wait()
	t.ended.Store(int64(max(1, clock.Now()-t.zero)))

	run := pool.Recorder.Run(ending.Scheduled)
	run.Policy, run.Label = pool.Rules.String(), pool.Rules.Label
	run.Started = time.Now().Add(t.zero - clock.Now()).UTC()
	run.LoadMS, run.WarmupMS = result.MS(ending.LoadTime), result.MS(s.Load.Warmup)
	run.Connections = pool.Network.Connections()
	if ending.Cause != nil {
		run.Partial, run.Stopped = true, ending.Cause.Error()
		_, run.Aborted = errors.AsType[gate.AbortError](ending.Cause)
	}
	if ending.NoAnswer != nil {
		run.NoAnswer = ending.NoAnswer.Error()
	}
	if t.server != nil {
		t.server.addTo(run)
	}
	ownLimit := pool.Limit
	if s.InFlight > 0 || s.Transport.Connections > 0 {
		ownLimit = 0
	}
	run.Basis = result.Basis{Steady: s.Load.Steady(), Herd: s.Load.Herd, OwnLimit: ownLimit}
	analysis.Analyze(run, s.Price)
	run.Thresholds = gate.Judge(run, s.Thresholds)
	return run
}

// watch stops the run if --abort-if holds, or if the proxy's upstream is not there.
func (t *trial) watch(ctx context.Context, stop context.CancelCauseFunc) {
	tick := time.NewTicker(200 * time.Millisecond)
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
		for _, condition := range t.scenario.AbortIf {
			if err := condition.Trips(window); err != nil {
				stop(err)
			}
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
