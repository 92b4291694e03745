package runner

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"stampede/internal/analysis"
	"stampede/internal/clock"
	"stampede/internal/human"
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

func newTrial(ctx context.Context, s *scenario.Scenario, policy retry.Policy, room room, log *result.Log) (*trial, error) {
	t := &trial{scenario: s}
	source, options := request.NewSource(s.Request, s.Keyed(policy)), s.Transport
	if len(s.Faults) > 0 {
		var err error
		if t.server, err = startLocalServer(s); err != nil {
			return nil, err
		}
		source.Divert(t.server.origin)
		options = transport.Options{}
	}
	var err error
	t.pool, err = workers.New(ctx, workers.Config{
		Load: s.Load, Rules: s.Rules(policy), Clients: s.Clients, Limit: room.inFlight, Cold: s.Cold, Drain: s.Drain,
		ExpectSilence: t.server != nil,
		Source:        source, Network: transport.NewNetwork(options), Recorder: result.NewRecorder(log.ForRun(policy.String())),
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
	if t.server != nil {
		var stop func()
		ctx, stop = t.server.watch(ctx)
		defer stop()
	}
	ending := pool.Run(ctx, t.zero)
	t.ended.Store(int64(max(1, clock.Now()-t.zero)))

	run := pool.Recorder.Run(ending.Scheduled)
	run.Policy, run.Label = pool.Rules.String(), pool.Rules.Label
	run.Started = time.Now().Add(t.zero - clock.Now()).UTC()
	run.LoadMS, run.WarmupMS = result.MS(ending.LoadTime), result.MS(s.Load.Warmup)
	run.Connections = pool.Network.Connections()
	if ending.Cause != nil {
		run.Partial, run.Stopped = true, ending.Cause.Error()
	}
	if ending.NoAnswer != nil {
		run.NoAnswer = ending.NoAnswer.Error()
	}
	if t.server != nil {
		t.server.addTo(run)
	}
	if waited := run.LatencyMS[result.SlotWait].Count; waited > 0 && s.InFlight == 0 {
		run.Warnings = append(run.Warnings, fmt.Sprintf(
			"stampede's own limit of %s attempts in flight made %s wait. Raise it with -c, and ulimit -n if need be.",
			human.Count(pool.Limit), human.Plural(waited, "attempt")))
	}
	analysis.Analyze(run, analysis.Context{Steady: s.Load.Steady(), Price: s.Price})
	return run
}

func (t *trial) progress() result.Progress {
	progress := t.pool.Recorder.Progress()
	progress.Label, progress.Elapsed = t.pool.Rules.Label, clock.Now()-t.zero
	progress.Calls.Scheduled = t.pool.Scheduled()
	if length := t.ended.Load(); length > 0 {
		progress.Elapsed, progress.Done = time.Duration(length), true
	}
	return progress
}
