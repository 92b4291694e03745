package fault

import (
	"time"

	"stampede/internal/spec"
)

// stall stops the server, as a long pause or a lost database does. Arrivals
// wait at the door and work under way freezes; at the end, all of it proceeds.
type stall struct {
	held  []timer
	armed time.Duration // the end of the last burst that a release was set for
}

func readStall(*spec.Spec) func() behavior {
	return func() behavior { return new(stall) }
}

func (f *stall) meet(m *Model, r *Request) {
	m.books.queue(m.now, +1)
	m.current.hold(m, timer{func(m *Model, r *Request) {
		m.books.queue(m.now, -1)
		m.pass(r)
	}, r})
}

// hold keeps work until this burst of the stall ends.
func (f *instance) hold(m *Model, work timer) {
	s := f.behavior.(*stall)
	if end, _ := f.burstEnd(m.now); end != s.armed && end != Never {
		s.armed = end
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

// stalledBy returns the stall that now freezes the whole server, if any. One
// with a share stops only the arrivals that it draws.
func (m *Model) stalledBy() *instance {
	for _, fault := range m.faults {
		if _, ok := fault.behavior.(*stall); !ok {
			break // stalls come first
		}
		if _, active := fault.burstEnd(m.now); active && fault.Share == 1 {
			return fault
		}
	}
	return nil
}
