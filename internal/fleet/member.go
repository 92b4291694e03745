package fleet

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"stampede/internal/engine"
	"stampede/internal/result"
	"stampede/internal/scenario"
)

// Patience is how long a member waits for a leader, and a leader for its members to start.
const Patience = 10 * time.Minute

// farewell is how long a member waits for the leader to have read its result.
const farewell = 4 * time.Second

var (
	errLeaderGone = errors.New("the stampede that started this shard has gone")
	errStopped    = errors.New("interrupted")
)

// member is one shard's side of the talk. It is its runner's Starter.
type member struct {
	sender
	greeted chan message
	begins  chan time.Time
}

// Serve runs one shard for the leader at the other end of in and out. It sends
// no load but at the leader's word, and stops if the leader falls silent.
func Serve(ctx context.Context, in io.Reader, out io.Writer, build func(index, count int) (*scenario.Scenario, error)) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	m := &member{sender: sender{out: out}, greeted: make(chan message, 1), begins: make(chan time.Time, 1)}
	hungUp := make(chan struct{})
	go func() {
		defer close(hungUp)
		m.listen(in, cancel)
	}()

	var file *result.File
	var err error
	select {
	case greeting := <-m.greeted:
		file, err = m.run(ctx, greeting, build)
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	last := message{Kind: finished}
	if err != nil {
		last.Error = err.Error()
	}
	if file != nil {
		last.Result, _ = json.Marshal(file) // the leader notices if it is missing
	}
	go m.send(last) // which may never end, if nothing reads it
	select {
	case <-hungUp:
	case <-ctx.Done():
		select {
		case <-hungUp:
		case <-time.After(farewell):
		}
	}
	return err
}

func (m *member) listen(in io.Reader, cancel context.CancelCauseFunc) {
	defer cancel(errLeaderGone)
	unheard := time.AfterFunc(Patience, func() { cancel(errLeaderGone) })
	defer unheard.Stop()
	receive(in, func(heard message) {
		switch unheard.Reset(silence); heard.Kind {
		case hello:
			m.greeted <- heard
		case ping:
			m.send(message{Kind: pong, Index: heard.Index, Time: time.Now()})
		case begin:
			m.begins <- heard.Time
		case stop:
			cancel(errStopped)
		default:
		}
	})
}

func (m *member) run(ctx context.Context, greeting message, build func(index, count int) (*scenario.Scenario, error)) (*result.File, error) {
	if greeting.Protocol != protocol {
		return nil, fmt.Errorf("its stampede speaks protocol %d, and this one %d; use an image of the same version", protocol, greeting.Protocol)
	}
	s, err := build(greeting.Index, greeting.Count)
	if err != nil {
		return nil, err
	}
	test, err := engine.New(s)
	if err != nil {
		return nil, err
	}
	test.Starter = m
	reporting, done := context.WithCancel(ctx)
	defer done()
	go m.report(reporting, test)
	return test.Run(ctx, nil)
}

func (m *member) report(ctx context.Context, test *engine.Runner) {
	for tick := time.Tick(beatEvery); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		var glances []glance
		for _, p := range test.Progress() {
			glances = append(glances, glanceAt(p))
		}
		m.send(message{Kind: progress, Progress: glances})
	}
}

// Prepare implements engine.Starter.
func (m *member) Prepare(ctx context.Context) error {
	_, err := m.Start(ctx)
	return err
}

// Start implements engine.Starter.
func (m *member) Start(ctx context.Context) (time.Time, error) {
	m.send(message{Kind: waiting})
	select {
	case at := <-m.begins:
		return at, nil
	case <-ctx.Done():
		return time.Time{}, context.Cause(ctx)
	}
}
