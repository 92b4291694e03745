package workers

import (
	"time"

	"stampede/internal/check"
	"stampede/internal/request"
	"stampede/internal/retry"
	"stampede/internal/transport"
)

// worker makes one attempt at a time, on a lane of its own.
type worker struct {
	pool    *Pool
	inbox   chan call
	lane    transport.Lane
	batch   *batch
	draft   request.Draft
	reply   transport.Reply
	answer  check.Answer
	warming bool // the call under way is of the warm-up
}

func (p *Pool) hire() *worker {
	w := &worker{pool: p, inbox: make(chan call, 1), lane: p.Network.NewLane(), batch: &p.batches[len(p.workers)%len(p.batches)]}
	w.draft.Gaps = w.recordGaps
	p.workers = append(p.workers, w)
	p.running.Go(w.run)
	return w
}

func (w *worker) run() {
	defer w.lane.Close()
	p := w.pool
	for c := range w.inbox {
		for {
			fate, now := w.attempt(&c)
			pending := fate == retry.Retrying || p.follow(&c, now)
			// A closed loop has a worker for each client, so nothing else can be waiting for this one.
			if pending && p.closed != nil && c.due <= now && !p.halted.Load() {
				continue
			}
			if !p.exchange(w, &c, pending, now) {
				break
			}
		}
	}
}

func (p *Pool) decide(c *call, attempt retry.Attempt, now time.Duration) (retry.Fate, time.Duration) {
	if p.clients == nil {
		return p.Rules.Decide(&c.Call, nil, attempt, now)
	}
	p.clientsMu.Lock()
	defer p.clientsMu.Unlock()
	return p.Rules.Decide(&c.Call, p.clientOf(c), attempt, now)
}

// abandon tells a call's client that its next attempt will not be made.
func (p *Pool) abandon(c *call) {
	if p.clients != nil {
		p.clientsMu.Lock()
		defer p.clientsMu.Unlock()
		p.Rules.Release(&c.Call, p.clientOf(c))
	}
}

func (p *Pool) clientOf(c *call) *retry.Client {
	client := max(c.Number, -c.Number)
	if p.closed != nil {
		client = int64(c.loop)
	}
	return &p.clients[client%int64(len(p.clients))]
}

// follow replaces an ended call of a closed loop with its client's next one.
func (p *Pool) follow(c *call, now time.Duration) bool {
	if p.closed == nil || p.halted.Load() {
		return false
	}
	slot, ok := p.closed.After(now - p.zero)
	if ok {
		*c = p.begin(slot, c.loop)
	} else if slot.Number > 0 { // the count of calls has run out
		p.loadEnded()
	}
	return ok
}
