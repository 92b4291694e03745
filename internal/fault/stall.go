package fault

import (
	"time"

	"stampede/internal/spec"
)

var stallKind = Kind{
	Name:    "stall",
	Example: "stall",
	Summary: "holds every request until the fault ends",
	read:    readStall,
}

// stall stops the server, as a long pause or a lost database does. New requests
// wait, and work in progress freezes. When the stall ends, all of it continues.
type stall struct {
	held      []timer
	releaseAt time.Duration // when the latest timer to release them is due
}

func readStall(*spec.Spec) newBehavior { return startStall }

func startStall() behavior { return new(stall) }

// NewStall returns a fault that stops the server.
func NewStall(w Window) Spec { return stallKind.newSpec(startStall, w, w.appendKeys()) }

func (f *stall) handle(m *Model, r *Request) {
	m.accounting.queue(m.now, +1)
	m.current.hold(m, timer{work: leaveStall, request: r})
}

func leaveStall(m *Model, r *Request) {
	m.accounting.queue(m.now, -1)
	m.pass(r)
}

func (f *instance) isStall() bool {
	_, ok := f.behavior.(*stall)
	return ok
}

// hold keeps work until this burst of the stall ends.
func (f *instance) hold(m *Model, work timer) {
	s := f.behavior.(*stall)
	end, _ := f.burstEnd(m.now)
	if end != s.releaseAt && end != Never {
		s.releaseAt = end
		m.after(end-m.now, nil, s.release)
	}
	s.held = append(s.held, work)
}

func (f *stall) release(m *Model, _ *Request) {
	held := f.held
	f.held = nil
	for _, t := range held {
		t.work(m, t.request)
	}
}

// stalledBy returns the stall that now freezes the whole server, if any. A stall
// with a share below 100% does not: it holds only the new requests that it picks.
func (m *Model) stalledBy() *instance {
	for _, fault := range m.faults {
		if !fault.isStall() {
			break // stalls come first
		}
		if fault.isActive(m.now) && fault.Share == 1 {
			return fault
		}
	}
	return nil
}
