package sim

import (
	"time"

	"stampede/internal/call"
	"stampede/internal/fault"
	"stampede/internal/outcome"
	"stampede/internal/spec"
)

// flight is an attempt in flight.
type flight struct {
	fault.Request
	call   call.Call
	began  time.Duration
	expiry time.Duration // for the response's head
	index  int32         // in Simulation.inFlight
	// generation changes when the flight stops waiting for the server to decide, which voids its timeout.
	generation uint32

	delivery
}

// timeout is when a flight gives up on a server that holds it.
type timeout struct {
	flight     *flight
	generation uint32
}

// nextTimeout is when the next attempt that the server holds will time out.
func (s *Simulation) nextTimeout() time.Duration {
	for s.timeouts.Len() > 0 {
		if first := s.timeouts.Peek(); first.generation == first.flight.generation {
			return first.flight.expiry
		}
		s.timeouts.Pop()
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
	s.spare = s.spare[:last]
	f.Request = fault.Request{Notify: f.Notify}
	f.delivery = delivery{}
	return f
}

// begin sends the next attempt of a new flight's call, if the machine admits it.
func (s *Simulation) begin(f *flight) {
	step, expiry := s.machine.Begin(&f.call, s.now)
	if step != call.Send {
		s.carryOn(&f.call, step)
		s.spare = append(s.spare, f)
		return
	}
	f.began = s.now
	f.expiry = expiry
	f.index = int32(len(s.inFlight))
	s.inFlight = append(s.inFlight, f)

	s.arrive(f)
	if !f.Decided && expiry-s.now < spec.MaxDuration {
		s.timeouts.Push(expiry, timeout{f, f.generation})
	}
}

// abandon ends an attempt without its response.
func (s *Simulation) abandon(f *flight, o outcome.Outcome) {
	f.generation++
	f.outcome = o
	if f.firstByte > s.now {
		f.firstByte = 0
	}
	f.clientLeft = true
	s.finish(f)
}

// finish ends an attempt, and tells the machine what its client saw.
func (s *Simulation) finish(f *flight) {
	switch {
	case f.serverDone:
	case f.clientLeft:
		s.server.Leave(s.server.clock(s.now), &f.Request)
	default:
		s.server.Finish(s.server.clock(s.now), &f.Request, f.outcome)
	}
	if f.Response.Stream != nil && f.firstByte != 0 {
		s.recordEventGaps(f)
	}
	last := s.inFlight[len(s.inFlight)-1]
	last.index = f.index
	s.inFlight[f.index] = last
	s.inFlight = s.inFlight[:len(s.inFlight)-1]

	s.Source.Pick(f.call.Number, &s.draft)
	s.attempt.Admitted = f.began
	response := &s.attempt.Response
	response.Outcome = f.outcome
	if s.HTTP2 && f.outcome == outcome.Closed { // the server resets the one stream, and keeps the connection
		response.Outcome = outcome.Reset
	}
	response.Status = f.brokenStatus
	response.Stream = f.brokenStream
	response.Header = nil
	if f.Response.HasRetryAfter {
		response.Header = s.retryAfter.of(&f.Response)
	}
	response.Began = f.began
	response.Sent = f.began
	response.FirstByte = f.firstByte
	response.Done = s.now

	step := s.machine.Finish(&f.call, &s.attempt, s.nextEvent())
	s.carryOn(&f.call, step)
	if f.Decided { // otherwise the model still holds it
		s.spare = append(s.spare, f)
	}
}

func (s *Simulation) carryOn(c *call.Call, step call.Step) {
	if step == call.Wait {
		s.machine.Sleep(c, s.now)
	}
}
