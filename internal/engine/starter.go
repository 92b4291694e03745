package engine

import (
	"context"
	"time"

	"stampede/internal/scenario"
)

// Starter says when each turn of a test starts: one policy, or several that run together.
type Starter interface {
	// Prepare returns when it is time to open connections.
	Prepare(ctx context.Context) error
	// Start returns the instant at which the load starts, warm-up included.
	Start(ctx context.Context) (time.Time, error)
}

// timetable starts the first turn at --start-at, or at once.
type timetable struct {
	scenario *scenario.Scenario
	next     time.Time // zero for at once
}

func (t *timetable) Prepare(ctx context.Context) error {
	if t.next.IsZero() {
		return nil
	}
	// Connections opened much earlier might be closed again as idle.
	lead := 2*time.Second + time.Duration(t.scenario.Load.OwnHerd())*2*time.Millisecond
	return sleep(ctx, time.Until(t.next)-lead)
}

func (t *timetable) Start(context.Context) (time.Time, error) {
	s, start := t.scenario, t.next
	t.next = time.Time{}
	if start.IsZero() {
		return time.Now().Add(time.Millisecond), nil
	}
	// Shards cannot hear from each other, so each turn gets the longest that it could take.
	if s.Load.Shard.Count > 1 {
		t.next = start.Add(s.LongestTurn())
	}
	return start, nil
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
