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

func (f *instance) acts(now time.Duration) bool {
	_, active := f.burstEnd(now)
	return active && (f.Share == 1 || f.random.Float64() < f.Share)
}

func (f *instance) over(now time.Duration) bool {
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
// Requests meet faults in order, except that a stall stops them at the door.
func (m *Model) Add(now time.Duration, faults []Spec) {
	m.Advance(now)
	var chain []*instance // a new slice: held requests still walk the old one
	for _, fault := range faults {
		m.installed++
		random := rand.New(rand.NewPCG(m.seed, draw.Bits(m.seed, draw.Fault, m.installed, 0)))
		chain = append(chain, &instance{Spec: fault, behavior: fault.make(), origin: m.now, random: random})
	}
	chain = slices.DeleteFunc(append(chain, m.faults...), func(f *instance) bool { return f.over(m.now) })
	rank := func(f *instance) int {
		if _, ok := f.behavior.(*stall); ok {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(chain, func(a, b *instance) int { return rank(a) - rank(b) })
	m.faults = chain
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
		if _, active := fault.burstEnd(m.now); !fault.over(m.now) {
			list = append(list, Status{fault.String(), active})
		}
	}
	return list
}

// Flush removes every fault, and finishes at once all that was waiting on one.
func (m *Model) Flush(now time.Duration) {
	m.Replace(now, nil)
	for m.timers.Len() > 0 {
		t := m.timers.Pop()
		t.work(m, t.request)
	}
}
