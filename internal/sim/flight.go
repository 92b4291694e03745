package sim

import (
	"time"

	"stampede/internal/call"
	"stampede/internal/fault"
	"stampede/internal/outcome"
	"stampede/internal/retry"
	"stampede/internal/spec"
)

// flight is an attempt under way.
type flight struct {
	fault.Request
	call          call.Call
	began, expiry time.Duration
	place         int32  // in Simulation.flying
	turn          uint32 // changes once the flight no longer waits for the server to decide

	firstByte time.Duration
	outcome   outcome.Outcome
	partial   retry.Partial
	discarded bool // the client left without the rest of the body
	finished  bool // the model knows how it ended
}

// booking is a timeout. It is out of date once its flight's turn has changed.
type booking struct {
	flight *flight
	turn   uint32
}

// nextExpiry is when the next attempt that the server holds will time out.
func (s *Simulation) nextExpiry() time.Duration {
	for s.expiries.Len() > 0 {
		if first := s.expiries.Peek(); first.turn == first.flight.turn {
			return first.flight.expiry
		}
		s.expiries.Pop()
	}
	return call.Never
}

func (s *Simulation) newFlight() *flight {
	last := len(s.spare) - 1
	if last < 0 {
		f := new(flight)
		f.Notify = func() { s.decided = append(s.decided, f) }
		return f
	}
	f := s.spare[last]
	s.spare, f.Request = s.spare[:last], fault.Request{Notify: f.Notify}
	return f
}

func (s *Simulation) send(c *call.Call) {
	expiry, fate := s.agenda.Admit(c, s.now)
	if fate != retry.Retrying {
		if fate == retry.Cancelled {
			s.halt(call.ErrMaxRequests)
		}
		s.recordEnd(s.agenda.End(c, fate, s.now))
		s.carryOn(c, fate)
		return
	}
	if s.first == 0 {
		s.first = s.now
	}
	f := s.newFlight()
	f.call, f.began, f.expiry, f.place, f.firstByte, f.finished = *c, s.now, expiry, int32(len(s.flying)), 0, false
	f.partial, f.discarded = retry.Partial{}, false
	s.flying = append(s.flying, f)

	s.Source.Pick(c.Number, &s.draft)
	f.Call, f.Named, f.Recall = uint64(c.Number)<<1|1, true, &f.call.Note
	f.Write, f.Keyed = fault.IsWrite(s.draft.Method), s.draft.Keyed
	if s.model.Arrive(s.serverNow(), &f.Request); !f.Decided && expiry-s.now < spec.MaxDuration {
		s.expiries.Push(expiry, booking{f, f.turn})
	}
}

// giveUp ends an attempt without its answer.
func (s *Simulation) giveUp(f *flight, o outcome.Outcome) {
	f.turn++
	f.outcome, f.firstByte = o, 0
	s.land(f)
}

// land ends an attempt, as its client sees it.
func (s *Simulation) land(f *flight) {
	switch {
	case f.finished:
	case f.outcome == outcome.Timeout || f.outcome == outcome.Cancelled || f.discarded:
		s.model.Leave(s.serverNow(), &f.Request)
	default:
		s.model.Finish(s.serverNow(), &f.Request, f.outcome)
	}
	last := len(s.flying) - 1
	s.flying[f.place], s.flying[last].place = s.flying[last], f.place
	s.flying = s.flying[:last]

	draft, e := &s.draft, s.record()
	s.Source.Pick(f.call.Number, draft)
	attempt := retry.Attempt{Outcome: f.outcome, Partial: f.partial, Idempotent: draft.Idempotent, Keyed: draft.Keyed}
	s.answer.Status = f.outcome
	attempt.Succeeded, e.FailedCheck = draft.Checks.Judge(&s.answer)
	attempt.FailedCheck = e.FailedCheck != ""
	if f.Answer.HasRetryAfter && !attempt.Succeeded {
		s.readHint(f, &attempt)
	}
	e.Request, e.Began, e.Sent, e.FirstByte = draft.Name, f.began-s.zero, f.began-s.zero, f.firstByte
	s.agenda.Decide(&f.call, &attempt, f.began, s.now, e)
	s.carryOn(&f.call, e.Fate)
	if f.Decided { // otherwise the model still holds it
		s.spare = append(s.spare, f)
	}
}

// carryOn puts a call, or the one that follows it in a closed loop, back on the agenda.
func (s *Simulation) carryOn(c *call.Call, fate retry.Fate) {
	switch {
	case fate == retry.Retrying && s.halted:
		s.agenda.Cancel(c, s.now)
	case fate == retry.Retrying:
		s.agenda.Sleep(c)
	case !s.halted:
		if followed, countedOut := s.agenda.Follow(c, s.now); followed {
			s.agenda.Sleep(c)
		} else if countedOut {
			s.endLoad()
		}
	}
}
