package workers

import (
	"time"

	"stampede/internal/call"
	"stampede/internal/message"
	"stampede/internal/request"
	"stampede/internal/request/check"
	"stampede/internal/retry"
	"stampede/internal/transport"
)

// worker makes one attempt at a time, on a lane of its own.
type worker struct {
	pool    *Pool
	inbox   chan call.Call
	lane    transport.Lane
	batch   *batch
	draft   request.Draft
	reply   message.Response
	answer  check.Answer
	warming bool // the call under way is of the warm-up
}

func (p *Pool) hire() *worker {
	w := &worker{pool: p, inbox: make(chan call.Call, 1), lane: p.Network.NewLane(), batch: &p.batches[len(p.workers)%len(p.batches)]}
	w.draft.Gaps, w.draft.MayResend = w.recordGaps, p.mayWrite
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
			if pending && p.Load.Loops > 0 && c.NextDue <= now && !p.halted.Load() {
				continue
			}
			if !p.exchange(w, &c, pending, now) {
				break
			}
		}
	}
}

// follow replaces an ended call of a closed loop with its client's next one.
func (p *Pool) follow(c *call.Call, now time.Duration) bool {
	if p.halted.Load() {
		return false
	}
	followed, countedOut := p.agenda.Follow(c, now)
	if countedOut {
		p.loadEnded()
	}
	return followed
}
