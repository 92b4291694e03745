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

// StartTimeout is how long a member waits for a leader, and a leader for its members to start.
const StartTimeout = 10 * time.Minute

// resultWait is how long a member that has been stopped waits for the leader to read its result.
const resultWait = 4 * time.Second

var (
	errLeaderGone = errors.New("lost contact with the stampede process that started this shard")
	errStopped    = errors.New("interrupted")
)

// member is one shard's end of a link. It implements engine.Starter, so that the leader decides when load starts.
type member struct {
	messageWriter
	greeted chan message
	begins  chan time.Time
}

// Serve runs one shard for the leader at the other end of in and out. It sends
// load only when the leader says so, and stops if the leader falls silent.
func Serve(ctx context.Context, in io.Reader, out io.Writer, host engine.Host, build Builder) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	m := &member{
		messageWriter: messageWriter{out: out},
		greeted:       make(chan message, 1),
		begins:        make(chan time.Time, 1),
	}
	linkEnded := make(chan struct{})
	go func() {
		defer close(linkEnded)
		m.listen(in, cancel)
	}()

	var greeting message
	select {
	case greeting = <-m.greeted:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	file, err := m.run(ctx, greeting, host, build)
	go m.send(lastMessage(file, err)) // which blocks for ever if nothing reads it
	<-ctx.Done()                      // listen cancels ctx when the link ends, if nothing has before
	select {
	case <-linkEnded:
	case <-time.After(resultWait):
	}
	return err
}

func lastMessage(file *result.File, err error) message {
	last := message{Kind: finished}
	if err != nil {
		last.Error = err.Error()
	}
	if file != nil {
		last.Result, _ = json.Marshal(file) // the leader notices if it is missing
	}
	return last
}

// listen handles the leader's messages until the link ends. It cancels the run if the leader stops it or goes away.
func (m *member) listen(in io.Reader, cancel context.CancelCauseFunc) {
	defer cancel(errLeaderGone)
	watchdog := time.AfterFunc(StartTimeout, func() { cancel(errLeaderGone) })
	defer watchdog.Stop()
	receive(in, func(received message) {
		watchdog.Reset(silenceLimit)
		switch received.Kind {
		case hello:
			m.greeted <- received
		case ping:
			m.send(message{Kind: pong, Index: received.Index, Time: time.Now()})
		case begin:
			m.begins <- received.Time
		case stop:
			cancel(errStopped)
		default:
		}
	})
}

func (m *member) reportProgress(ctx context.Context, test *engine.Runner) {
	tick := time.Tick(heartbeatEvery)
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		var updates []progressUpdate
		for _, p := range test.Progress() {
			updates = append(updates, newProgressUpdate(p))
		}
		m.send(message{Kind: progress, Progress: updates})
	}
}

func (m *member) run(ctx context.Context, greeting message, host engine.Host, build Builder) (*result.File, error) {
	if greeting.Protocol != protocol {
		return nil, fmt.Errorf("it runs another version of stampede (protocol %d, not %d); use an image of the same version",
			protocol, greeting.Protocol)
	}
	s, err := build(greeting.Index, greeting.Count)
	if err != nil {
		return nil, err
	}
	test, err := engine.New(s, host)
	if err != nil {
		return nil, err
	}
	test.Starter = m
	reporting, done := context.WithCancel(ctx)
	defer done()
	go m.reportProgress(reporting, test)
	return test.Run(ctx, nil)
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

// Builder returns the scenario of one shard, given its index and how many shards there are.
type Builder func(index, count int) (*scenario.Scenario, error)
