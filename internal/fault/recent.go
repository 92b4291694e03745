package fault

import (
	"time"

	"stampede/internal/hist"
	"stampede/internal/result"
)

const recentBins = int64(time.Minute / hist.BinWidth)

// recent is a ring of the last minute, at a resolution that never coarsens.
type recent struct {
	newest int64
	bins   [recentBins]result.ServerStep
}

func (r *recent) at(now time.Duration) *result.ServerStep {
	bin := int64(now / hist.BinWidth)
	for i := max(r.newest, bin-recentBins) + 1; i <= bin; i++ {
		r.bins[i%recentBins] = result.ServerStep{}
	}
	r.newest = max(r.newest, bin)
	return &r.bins[r.newest%recentBins]
}

// KeepRecent starts the record that Recent reads. A simulation has no live page to show it on, and saves the work.
func (m *Model) KeepRecent() { m.accounting.recent = new(recent) }

// Recent returns the last minute in steps of hist.BinWidth, oldest first, and
// the time at which the first of them starts. KeepRecent must have been called.
func (m *Model) Recent() (steps []result.ServerStep, from time.Duration) {
	r := m.accounting.recent
	r.at(m.now)
	first := max(0, r.newest-recentBins+1)
	for bin := first; bin <= r.newest; bin++ {
		steps = append(steps, r.bins[bin%recentBins])
	}
	return steps, time.Duration(first) * hist.BinWidth
}
