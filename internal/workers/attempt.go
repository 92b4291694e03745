package workers

import (
	"errors"
	"time"

	"stampede/internal/call"
	"stampede/internal/clock"
	"stampede/internal/message"
	"stampede/internal/outcome"
	"stampede/internal/record"
	"stampede/internal/request"
	"stampede/internal/retry"
	"stampede/internal/secret"
)

// Trace is one attempt in full. It is valid only while it is being shown.
type Trace struct {
	Event    *record.Event
	Reply    *message.Response
	Body     []byte           // decompressed
	Redactor *secret.Redactor // knows the credentials that were sent
}

var (
	errPaused = errors.New("its time ran out while stampede was paused")
	errCapped = errors.New("--max-attempts left no request to follow its redirect with")
)

// attempt makes and records c's next attempt, and returns c's fate and the time.
func (w *worker) attempt(c *call.Call) (retry.Fate, time.Duration) {
	p, draft, reply := w.pool, &w.draft, &w.reply
	p.Source.Render(c.Number, clock.Time(c.Due), draft)
	now := clock.Now()
	expiry, fate := p.agenda.Admit(c, now)
	if fate != retry.Retrying {
		if fate == retry.Cancelled {
			p.reachCap()
		}
		p.recordEnd(w.batch, p.agenda.End(c, fate, now))
		return fate, now
	}
	var redactor *secret.Redactor
	if p.Trace != nil {
		draft.KeepHeader, draft.KeepBody, redactor = true, true, p.Source.Redactor(draft)
	}
	if w.warming = c.Number < 0; c.Attempts == 0 && !w.warming {
		w.batch.sent.Add(1)
	}
	event := record.Event{Request: draft.Name}
	limits := p.limits(&c.Call, now, expiry)
	w.lane.Send(&draft.Request, now, limits, reply)
	if p.Follow {
		event.Redirects = w.followRedirects(limits)
	}

	if reply.Outcome == outcome.Timeout && p.pauses.beat() > now { // the answer may well have come in time
		reply.Outcome, reply.Err = outcome.Cancelled, errPaused
	}
	attempt := retry.Attempt{Outcome: reply.Outcome, Idempotent: draft.Idempotent, Keyed: draft.Keyed, Unsent: !reply.Written}
	attempt.Partial = retry.Partial{Status: reply.Status, Stream: reply.Stream, Reset: reply.Reset}
	w.answer.Set(reply)
	attempt.Succeeded, event.FailedCheck = draft.Checks.Judge(&w.answer)
	if attempt.FailedCheck = event.FailedCheck != ""; !attempt.Succeeded {
		p.Rules.ReadHeader(&attempt, reply.Header, time.Now)
	}
	w.describe(&event)
	p.agenda.Decide(c, &attempt, now, reply.Done, &event)
	p.record(w.batch, &event)
	if !p.watch.Cleared() {
		p.stopIfFutile(reply, event.Fate)
	}
	if p.Trace != nil {
		p.Trace(Trace{new(event), reply, w.answer.Text(), redactor})
	}
	return event.Fate, reply.Done
}

func (p *Pool) limits(call *retry.Call, now, expiry time.Duration) message.Limits {
	limits := message.Limits{Expiry: expiry}
	limits.Body.Silence, limits.Body.Final = p.Rules.BodyLimits(call, now, false)
	limits.Stream.Silence, limits.Stream.Final = p.Rules.BodyLimits(call, now, true)
	if p.Rules.DiscardsBodies(call) {
		limits.Discard, limits.DiscardWait = &p.Rules.On, retry.DiscardWait
	}
	return limits
}

func (p *Pool) stopIfFutile(reply *message.Response, fate retry.Fate) {
	p.watch.Saw(call.Sighting{
		Outcome: reply.Outcome, Err: reply.Err, Written: reply.Written, Heard: reply.Heard,
		Succeeded: fate == retry.Succeeded, Ended: fate != retry.Retrying,
	})
	cause := p.watch.Futile(reply.Done - p.zero + p.Load.Warmup)
	if cause != nil && fate != retry.Cancelled && (!p.ExpectSilence || errors.Is(cause, call.ErrDenied)) && p.futile.CompareAndSwap(nil, &cause) {
		p.stop(cause)
		p.halted.Store(true) // at once: a closed loop would send thousands more before the supervisor woke
	}
}

// describe fills in what the reply says.
func (w *worker) describe(e *record.Event) {
	reply, zero := &w.reply, w.pool.zero
	e.Began, e.Sent, e.Err = reply.Began-zero, reply.Sent-zero, reply.Err
	e.Connect, e.Handshake, e.SlotWait = reply.Connect, reply.Handshake, reply.StreamWait
	e.BodyBytes, e.Resent = reply.BodyBytes, reply.Resent
	if reply.FirstByte != 0 {
		e.FirstByte = max(1, reply.FirstByte-reply.Began)
	}
}

// followRedirects leaves the last answer in w.reply, timed from the first request.
func (w *worker) followRedirects(limits message.Limits) (followed int32) {
	reply := &w.reply
	for ; followed < request.MaxRedirects && w.draft.Redirect(reply); followed++ {
		if !w.pool.mayWrite() {
			reply.Outcome, reply.Err = outcome.Cancelled, errCapped // the redirect was no failure of the target's
			break
		}
		first := *reply
		w.lane.Send(&w.draft.Request, clock.Now(), limits, reply)
		reply.Began, reply.Sent, reply.StreamWait, reply.Written = first.Began, first.Sent, first.StreamWait, true
		reply.Connect += first.Connect
		reply.Handshake += first.Handshake
		reply.Resent += first.Resent
	}
	return followed
}

// mayWrite takes a further request of an attempt out of --max-attempts, and stops the run if none is left.
func (p *Pool) mayWrite() bool {
	allowed := p.agenda.MayWrite()
	if !allowed {
		p.reachCap()
	}
	return allowed
}

func (w *worker) recordGaps(gaps []time.Duration) {
	if !w.warming {
		w.pool.Recorder.RecordGaps(gaps)
	}
}
