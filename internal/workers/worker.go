package workers

import (
	"time"

	"stampede/internal/clock"
	"stampede/internal/request"
	"stampede/internal/result"
	"stampede/internal/retry"
	"stampede/internal/transport"
)

// worker makes one attempt at a time, on a lane of its own.
type worker struct {
	pool  *Pool
	inbox chan call
	lane  transport.Lane
	batch *batch
	draft request.Draft
	reply transport.Reply
}

func (p *Pool) hire() *worker {
	w := &worker{pool: p, inbox: make(chan call, 1), lane: p.Network.NewLane(), batch: &p.batches[len(p.workers)%len(p.batches)]}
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

// attempt makes and records c's next attempt, and returns c's fate and the time.
func (w *worker) attempt(c *call) (retry.Fate, time.Duration) {
	p, reply := w.pool, &w.reply
	p.Source.Render(c.Number, &w.draft)
	now := clock.Now()
	expiry, inTime := p.Rules.Expiry(&c.Call, now)
	if !inTime {
		p.recordEnd(w.batch, c, retry.PastDeadline, now)
		return retry.PastDeadline, now
	}
	w.lane.Send(&w.draft.Message, now, expiry, reply)

	attempt := retry.Attempt{Outcome: reply.Outcome, Succeeded: reply.Outcome.IsSuccess(), Repeatable: w.draft.Idempotent || !reply.Written}
	if len(reply.RetryAfter) > 0 && !attempt.Succeeded {
		attempt.Hint, attempt.HasHint = retry.ParseHint(reply.RetryAfter, time.Now())
	}
	fate, wait := p.decide(c, attempt, reply.Done)
	event := result.Event{
		Call: c.Number, Attempt: c.Attempts, Outcome: reply.Outcome, Fate: fate, Err: reply.Err, Wait: wait,
		CallDue: c.Due - p.zero, Due: c.due - p.zero, Began: reply.Began - p.zero, Sent: reply.Sent - p.zero, Done: reply.Done - p.zero,
		Connect: reply.Connect, Handshake: reply.Handshake, BodyBytes: reply.BodyBytes,
	}
	if reply.FirstByte != 0 {
		event.FirstByte = max(1, reply.FirstByte-reply.Began)
	}
	if c.blocked != 0 {
		event.SlotWait = now - c.blocked
	}
	p.record(w.batch, &event)
	if !p.guard.cleared.Load() {
		p.watch(reply, fate)
	}
	c.due, c.blocked = reply.Done+wait, 0
	return fate, reply.Done
}

func (p *Pool) decide(c *call, attempt retry.Attempt, now time.Duration) (retry.Fate, time.Duration) {
	if p.clients == nil {
		return p.Rules.Decide(&c.Call, nil, attempt, now)
	}
	client := max(c.Number, -c.Number)
	if p.closed != nil {
		client = int64(c.loop)
	}
	p.clientsMu.Lock()
	defer p.clientsMu.Unlock()
	return p.Rules.Decide(&c.Call, &p.clients[client%int64(len(p.clients))], attempt, now)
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
