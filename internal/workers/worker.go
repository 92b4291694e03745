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
	"stampede/internal/secret"
	"stampede/internal/transport"
)

// Trace is one attempt in full. It is valid only while it is being shown.
type Trace struct {
	Event    *record.Event
	Response *message.Response
	Body     []byte           // decompressed
	Redactor *secret.Redactor // knows the credentials that were sent
}

var (
	errPaused        = errors.New("its time ran out while stampede was paused")
	errNoRequestLeft = errors.New("--max-attempts left no request to follow its redirect with")
)

// worker makes one attempt at a time, on a connection of its own.
type worker struct {
	pool   *Pool
	inbox  chan call.Call
	sender transport.Sender
	batch  *batch

	// These describe the attempt under way, and are reused for the next.
	draft   request.Draft
	attempt call.Attempt
	event   record.Event
	warming bool
}

func (p *Pool) startWorker() *worker {
	w := &worker{
		pool:   p,
		inbox:  make(chan call.Call, 1),
		sender: p.Network.NewSender(),
		batch:  &p.batches[len(p.workers)%len(p.batches)],
	}
	w.draft.Gaps = w.recordGaps
	w.draft.MayResend = w.takeRequest
	w.attempt.Request = &w.draft.Traits
	p.workers = append(p.workers, w)
	p.running.Go(w.run)
	return w
}

func (w *worker) run() {
	defer w.sender.Close()
	p := w.pool
	for c := range w.inbox {
		for {
			step, now := w.makeAttempt(&c)
			// A closed loop has a worker for each client, so no other call can be waiting for this one.
			if step == call.Wait && p.Load.Loops > 0 && c.NextDue <= now {
				continue
			}
			if !p.nextCall(w, &c, step, now) {
				break
			}
		}
	}
}

// makeAttempt sends and records c's next attempt, if the machine admits it. It returns the next step, and the time.
func (w *worker) makeAttempt(c *call.Call) (call.Step, time.Duration) {
	p, response := w.pool, &w.attempt.Response
	p.Source.Render(c.Number, clock.Time(c.Due), &w.draft)
	now := clock.Now()
	step, expiry := p.machine.Begin(c, now)
	if step != call.Send {
		return step, now
	}
	var redactor *secret.Redactor
	if p.Trace != nil {
		w.draft.KeepHeader = true
		w.draft.KeepBody = true
		redactor = p.Source.Redactor(&w.draft) // now, since a redirect changes the draft
	}
	w.warming = c.IsWarmup()
	if c.Attempts == 0 && !w.warming {
		w.batch.firstTries.Add(1)
	}

	w.attempt.Admitted = now
	limits := p.machine.Limits(c, now, expiry)
	w.sender.Send(&w.draft.Request, now, limits, response)
	if p.FollowRedirects {
		w.attempt.Redirects = w.followRedirects(limits)
	}
	if response.Outcome == outcome.Timeout && p.pauses.lastEnded() > now { // the response may well have come in time
		response.Outcome, response.Err = outcome.Cancelled, errPaused
	}

	step = p.machine.Finish(c, &w.attempt, &w.event)
	w.batch.add(p.Recorder, &w.event)
	if p.Trace != nil {
		p.Trace(Trace{Event: &w.event, Response: response, Body: w.attempt.Body(), Redactor: redactor})
	}
	return step, response.Done
}

// followRedirects leaves the last response in the attempt, timed from the first request.
func (w *worker) followRedirects(limits message.Limits) (followed int32) {
	response := &w.attempt.Response
	for ; followed < request.MaxRedirects && w.draft.Redirect(response); followed++ {
		if !w.takeRequest() {
			response.Outcome, response.Err = outcome.Cancelled, errNoRequestLeft // the redirect was no failure of the target's
			break
		}
		earlier := *response
		w.sender.Send(&w.draft.Request, clock.Now(), limits, response)
		response.Began = earlier.Began
		response.Sent = earlier.Sent
		response.StreamWait = earlier.StreamWait
		response.Written = true
		response.Connect += earlier.Connect
		response.Handshake += earlier.Handshake
		response.Resent += earlier.Resent
	}
	return followed
}

func (w *worker) takeRequest() bool { return w.pool.machine.TakeRequest(clock.Now()) }

func (w *worker) recordGaps(gaps []time.Duration) {
	if !w.warming {
		w.pool.Recorder.RecordGaps(gaps)
	}
}
