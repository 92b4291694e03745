package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"stampede/internal/engine"
	"stampede/internal/result"
)

// Leader runs one test on its members, once. The zero value is ready to use.
type Leader struct {
	mu    sync.Mutex // guards peers and their progress
	peers []*peer

	merger    result.Merger
	errs      []error // from members that finished
	lost      []*peer
	measuring bool // every member is waiting, and their clocks are being measured
	barriers  int  // passed so far: two for each policy
	stopping  bool
	dismissed bool // the remaining members were stopped between policies, because another had gone
}

// mostErrors is how many errors of each kind are shown. A hundred members tend to fail in the same way.
const mostErrors = 5

// Run starts every member together, and returns the merged result, or nil if
// no load was sent. It closes the links. If ctx ends, so does the load.
func (l *Leader) Run(ctx context.Context, links []Link) (*result.File, error) {
	events := l.connect(links)
	interrupted := ctx.Done()
	heartbeat := time.Tick(heartbeatEvery)
	for open := len(links); open > 0; {
		select {
		case e := <-events:
			l.handle(e)
			if e.linkEnded {
				open--
			}
		case <-heartbeat:
			l.heartbeat()
		case <-interrupted:
			interrupted = nil
			l.stop()
		}
		l.openBarrier()
	}
	return l.conclude()
}

// connect greets each member, and returns the channel on which they are all heard.
func (l *Leader) connect(links []Link) <-chan event {
	events := make(chan event, len(links))
	l.mu.Lock()
	defer l.mu.Unlock()
	for index, link := range links {
		p := &peer{index: index, link: link, outbox: make(chan message, 256), lastHeard: time.Now()}
		l.peers = append(l.peers, p)
		go p.serve(events)
		p.send(message{Kind: hello, Protocol: protocol, Index: index, Count: len(links)})
	}
	return events
}

// conclude returns the merged result, and all that went wrong.
func (l *Leader) conclude() (*result.File, error) {
	losses := make([]error, min(mostErrors, len(l.lost)))
	var asking sync.WaitGroup
	for i, p := range l.lost[:len(losses)] {
		asking.Go(func() { losses[i] = fmt.Errorf("shard %d was lost: %s", p.index, p.link.LossReason()) })
	}
	file, err := engine.Conclude(&l.merger)
	asking.Wait()
	reported := l.errs[:min(mostErrors, len(l.errs))]
	return file, errors.Join(slices.Concat(losses, reported, []error{err})...)
}

func (l *Leader) handle(e event) {
	p := e.from
	if p.closed {
		return
	}
	p.lastHeard = e.at
	switch m := e.message; m.Kind {
	case pong:
		l.handlePong(p, m, e.at)
	case waiting:
		p.waiting = true
	case progress:
		l.setProgress(p, m.Progress)
	case finished:
		p.close()
		l.finish(p, m)
	default: // the link has ended, or the member does not speak this protocol
		l.lose(p)
	}
}

func (l *Leader) handlePong(p *peer, pong message, at time.Time) {
	if !l.measuring || pong.Index != p.pings {
		return
	}
	p.sampleClock(pong, at)
	if p.needsSamples() {
		p.ping()
	}
}

func (l *Leader) setProgress(p *peer, updates []progressUpdate) {
	l.mu.Lock()
	defer l.mu.Unlock()
	p.progress = p.progress[:0]
	for _, update := range updates {
		p.progress = append(p.progress, update.expand())
	}
}

func (l *Leader) lose(p *peer) {
	p.close()
	l.lost = append(l.lost, p)
}

// finish handles a member's last message.
func (l *Leader) finish(p *peer, last message) {
	var err error
	if last.Error != "" {
		err = errors.New(last.Error)
	}
	if last.Result != nil {
		err = errors.Join(err, l.merge(p, last.Result))
	} else if err == nil && !l.stopping {
		err = errors.New("it was stopped before the load began")
	}
	if err != nil {
		l.errs = append(l.errs, fmt.Errorf("shard %d: %w", p.index, err))
	}
}

func (l *Leader) merge(p *peer, data []byte) error {
	file, err := result.Parse(data)
	if err != nil || file.Shards == nil {
		return errors.Join(errors.New("its result cannot be read"), err)
	}
	if slices.ContainsFunc(file.Runs, (*result.Run).EndsTheTest) {
		defer l.stop()
	}
	if part := &file.Shards.Parts[0]; part.Interrupted && !l.stopping {
		l.lost = append(l.lost, p)
	} else if l.dismissed {
		part.Interrupted = false
	}
	p.clock.correct(file)
	return l.merger.Add(file)
}

func (l *Leader) stop() {
	if l.stopping {
		return
	}
	l.stopping = true
	for _, p := range l.peers {
		p.send(message{Kind: stop})
	}
}

// heartbeat pings the members, and gives up on any that has been silent for too long.
func (l *Leader) heartbeat() {
	for _, p := range l.peers {
		switch {
		case p.closed:
		case time.Since(p.lastHeard) > silenceLimit:
			l.lose(p)
		case l.measuring && p.needsSamples(): // another ping would delay the one that is being timed
		default:
			p.send(message{Kind: ping})
		}
	}
}

// openBarrier lets the members go on once all of them are waiting. Each policy has two
// barriers: one before connections are opened, and one before the load.
func (l *Leader) openBarrier() {
	if l.stopping || slices.ContainsFunc(l.peers, (*peer).isBusy) {
		return
	}
	if slices.ContainsFunc(l.peers, (*peer).isClosed) { // the next policy would get only part of its load
		l.dismissed = true
		l.stop()
		return
	}
	beforeLoad := l.barriers%2 == 1
	if beforeLoad && !l.measuring {
		l.measureClocks()
	}
	if l.measuring && slices.ContainsFunc(l.peers, (*peer).needsSamples) {
		return
	}
	l.begin()
	l.barriers++
	l.measuring = false
}

func (l *Leader) measureClocks() {
	l.measuring = true
	for _, p := range l.peers {
		p.samples = 0
		p.ping()
	}
}

// begin tells every member to start at the same moment, late enough for the slowest to have heard.
func (l *Leader) begin() {
	var slowest time.Duration
	for _, p := range l.peers {
		slowest = max(slowest, p.clock.uncertainty)
	}
	start := time.Now().Add(500*time.Millisecond + 4*slowest)
	for _, p := range l.peers {
		p.waiting = false
		p.send(message{Kind: begin, Time: start.Add(p.clock.correction())})
	}
}

// Progress adds up the members' progress. It may be called during Run.
func (l *Leader) Progress() []result.Progress {
	l.mu.Lock()
	defer l.mu.Unlock()
	var all []result.Progress
	for _, p := range l.peers {
		for i, own := range p.progress {
			if i == len(all) {
				all = append(all, result.Progress{})
			}
			all[i].Add(own)
		}
	}
	return all
}
