package fault

import (
	"math/rand/v2"
	"slices"
	"time"

	"stampede/internal/draw"
)

// instance is a fault with its state, on a timeline that starts at origin.
type instance struct {
	Spec
	behavior behavior
	origin   time.Duration
	random   *rand.Rand
	removed  bool
}

// burstEnd returns when the current burst ends, or false outside one.
func (f *instance) burstEnd(now time.Duration) (time.Duration, bool) {
	end, active := f.End(now - f.origin)
	if end != Never {
		end += f.origin
	}
	return end, active && !f.removed
}

func (f *instance) isActive(now time.Duration) bool {
	_, active := f.burstEnd(now)
	return active
}

// acts decides whether the fault applies to a request that reaches it now.
func (f *instance) acts(now time.Duration) bool {
	return f.isActive(now) && (f.Share == 1 || f.random.Float64() < f.Share)
}

// isOver reports whether the fault has ended, and will not come back.
func (f *instance) isOver(now time.Duration) bool {
	return f.For > 0 && f.Every == 0 && now >= f.origin+f.At+f.For
}

// Replace removes every fault and adds the given ones.
func (m *Model) Replace(now time.Duration, faults []Spec) {
	m.Advance(now)
	old := m.faults
	m.faults = nil
	for _, fault := range old {
		fault.removed = true
	}
	m.Add(now, faults)
	for _, fault := range old {
		if s, ok := fault.behavior.(*stall); ok {
			s.release(m, nil)
		}
	}
}

// Add puts faults ahead of those in place, with timelines that start now.
// Requests meet faults in order, except that stalls come before all others.
func (m *Model) Add(now time.Duration, faults []Spec) {
	m.Advance(now)
	var added []*instance
	for _, fault := range faults {
		m.installed++
		random := rand.New(rand.NewPCG(m.seed, draw.Bits(m.seed, draw.Fault, m.installed, 0)))
		added = append(added, &instance{
			Spec:     fault,
			behavior: fault.newBehavior(),
			origin:   m.now,
			random:   random,
		})
	}
	var stalls, others []*instance
	for _, fault := range slices.Concat(added, m.faults) {
		switch {
		case fault.isOver(m.now):
		case fault.isStall():
			stalls = append(stalls, fault)
		default:
			others = append(others, fault)
		}
	}
	// This must be a new slice, because requests that are being held still follow the old one.
	m.faults = slices.Concat(stalls, others)
}

// Status is a fault, and whether it is acting now.
type Status struct {
	Fault  string `json:"fault"`
	Active bool   `json:"active"`
}

// Faults lists the faults that are not over, in the order that requests meet them.
func (m *Model) Faults() []Status {
	list := []Status{}
	for _, fault := range m.faults {
		if !fault.isOver(m.now) {
			list = append(list, Status{Fault: fault.String(), Active: fault.isActive(m.now)})
		}
	}
	return list
}

// Flush removes every fault, and at once finishes every request that was waiting on one.
func (m *Model) Flush(now time.Duration) {
	m.Replace(now, nil)
	for m.timers.Len() > 0 {
		t := m.timers.Pop()
		t.work(m, t.request)
	}
}
