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

// Leader runs one test on its members, once. The zero value is ready.
type Leader struct {
	mu    sync.Mutex // guards peers and their progress
	peers []*peer

	merger    result.Merger
	trouble   []error
	lost      []*peer
	probing   bool // every member waits, and their clocks are being read
	barriers  int  // passed so far: two for each turn
	stopping  bool
	dismissed bool // the members that are left were stopped between turns, through no fault of theirs
}

// news is a message, or with no kind, the end of a link.
type news struct {
	from *peer
	at   time.Time
	message
}

// Run starts every member together, and returns the merged result, or nil if
// no load was sent. It closes the links. If ctx ends, so does the load.
func (l *Leader) Run(ctx context.Context, links []Link) (*result.File, error) {
	inbox := make(chan news, len(links))
	l.mu.Lock()
	for index, link := range links {
		p := &peer{index: index, link: link, outbox: make(chan message, 256), heard: time.Now()}
		l.peers = append(l.peers, p)
		go p.talk(inbox)
		p.send(message{Kind: hello, Protocol: protocol, Index: index, Count: len(links)})
	}
	l.mu.Unlock()

	interrupted := ctx.Done()
	for open, beat := len(links), time.Tick(beatEvery); open > 0; {
		select {
		case n := <-inbox:
			if l.take(n); n.Kind == "" {
				open--
			}
		case <-beat:
			l.beat()
		case <-interrupted:
			interrupted = nil
			l.stop()
		}
		l.openBarrier()
	}
	const most = 5 // a hundred members tend to fail in one way
	losses := make([]error, min(most, len(l.lost)))
	var asking sync.WaitGroup
	for i, p := range l.lost[:len(losses)] {
		asking.Go(func() { losses[i] = fmt.Errorf("shard %d was lost: %s", p.index, p.link.Why()) })
	}
	file, err := engine.Conclude(&l.merger)
	asking.Wait()
	return file, errors.Join(slices.Concat(losses, l.trouble[:min(most, len(l.trouble))], []error{err})...)
}

func (p *peer) talk(inbox chan<- news) {
	go func() {
		out := sender{out: p.link}
		for m := range p.outbox {
			out.send(m)
		}
	}()
	receive(p.link, func(m message) {
		if m.Kind != "" {
			inbox <- news{p, time.Now(), m}
		}
	})
	inbox <- news{from: p}
}

func (l *Leader) take(n news) {
	p := n.from
	if p.heard = n.at; p.over {
		return
	}
	switch n.Kind {
	case pong:
		if l.probing && n.Index == p.pings {
			if p.readClock(n.message, n.at); p.probes < probesPerReading {
				p.ping()
			}
		}
	case waiting:
		p.waiting = true
	case progress:
		l.mu.Lock()
		defer l.mu.Unlock()
		p.progress = p.progress[:0]
		for _, g := range n.Progress {
			p.progress = append(p.progress, g.progress())
		}
	case finished:
		p.hangUp()
		l.finish(p, n.message)
	default:
		l.lose(p)
	}
}

func (p *peer) hangUp() {
	p.over = true
	close(p.outbox)
	go p.link.Close() // which may take a moment
}

func (l *Leader) lose(p *peer) {
	p.hangUp()
	l.lost = append(l.lost, p)
}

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
		l.trouble = append(l.trouble, fmt.Errorf("shard %d: %w", p.index, err))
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
	p.clock.stamp(file)
	return l.merger.Add(file)
}

func (l *Leader) stop() {
	if !l.stopping {
		l.stopping = true
		for _, p := range l.peers {
			p.send(message{Kind: stop})
		}
	}
}

func (l *Leader) beat() {
	for _, p := range l.peers {
		switch {
		case p.over:
		case time.Since(p.heard) > silence:
			l.lose(p)
		case !l.probing || p.probes >= probesPerReading:
			p.send(message{Kind: ping})
		}
	}
}

// openBarrier lets the members go on once all of them wait. Each turn has two
// barriers: one before connections are opened, and one before the load.
func (l *Leader) openBarrier() {
	switch {
	case l.stopping || slices.ContainsFunc(l.peers, func(p *peer) bool { return !p.waiting && !p.over }):
		return
	case slices.ContainsFunc(l.peers, func(p *peer) bool { return p.over }): // the next turn would have less than its load
		l.dismissed = true
		l.stop()
		return
	case l.barriers%2 == 1 && !l.probing:
		l.probing = true
		for _, p := range l.peers {
			p.probes = 0
			p.ping()
		}
	}
	var slowest time.Duration
	for _, p := range l.peers {
		if slowest = max(slowest, p.clock.doubt); l.probing && p.probes < probesPerReading {
			return
		}
	}
	start := time.Now().Add(500*time.Millisecond + 4*slowest)
	for _, p := range l.peers {
		p.waiting = false
		p.send(message{Kind: begin, Time: start.Add(p.clock.correction())})
	}
	l.barriers, l.probing = l.barriers+1, false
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
