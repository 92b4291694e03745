package diff

import (
	"math"

	"stampede/internal/result"
)

// Change is how one figure moved. Its numbers are fractions of the baseline's figure or, for success, of all calls.
// Low or High is nil if the interval has no bound on that side.
type Change struct {
	Figure    string          `json:"figure"`
	Baseline  string          `json:"baseline"`
	Candidate string          `json:"candidate"`
	Change    *float64        `json:"change"`
	Low       *float64        `json:"low"`
	High      *float64        `json:"high"`
	Margin    float64         `json:"margin"`
	InPoints  bool            `json:"in_points"`
	Standing  result.Standing `json:"standing"`
}

// movement is a figure on the two sides, and bounds on the change in its cost.
type movement struct {
	figure
	before, after float64
	bounds        interval
	margin, limit float64 // the margin as it is shown, and as a cost
}

// move returns the figure's movement. Its estimate is exactly the change from before to after, so that it agrees with
// the two figures that are shown beside it.
func (f figure) move(before, after float64, bounds interval, margins Margins) movement {
	m := movement{figure: f, before: before, after: after}
	m.bounds = bounds.around(f.costOf(after) - f.costOf(before))
	if f.absolute {
		m.margin = -margins.Success
		m.limit = margins.Success
		// A share cannot move by more than the whole.
		m.bounds.low = max(-1, m.bounds.low)
		m.bounds.high = min(1, m.bounds.high)
		return m
	}
	m.margin = margins.Ratio
	if f.percentile > 0 {
		m.margin = max(margins.Ratio, margins.MS/before)
	}
	m.limit = math.Log1p(m.margin)
	return m
}

// standing is a failure if the whole interval is past the margin, and a pass if none of it is.
func (m movement) standing() result.Standing {
	switch {
	case m.bounds.low > m.limit:
		return result.Failed
	case m.bounds.high <= m.limit:
		return result.Passed
	}
	return result.Unknown
}

func (m movement) change(standing result.Standing) Change {
	shown := math.Expm1
	low, high := m.bounds.low, m.bounds.high
	if m.absolute {
		shown = func(cost float64) float64 { return 0 - cost } // -cost would turn 0 into -0
		low, high = high, low
	}
	return Change{
		Figure:    m.name,
		Baseline:  m.format(m.before),
		Candidate: m.format(m.after),
		Change:    finite(shown, m.bounds.estimate),
		Low:       finite(shown, low),
		High:      finite(shown, high),
		Margin:    m.margin,
		InPoints:  m.absolute,
		Standing:  standing,
	}
}

func finite(convert func(float64) float64, x float64) *float64 {
	if y := convert(x); !math.IsInf(x, 0) && !math.IsInf(y, 0) && !math.IsNaN(y) {
		return &y
	}
	return nil
}

// moreRuns estimates how many more runs on each side would settle an inconclusive movement.
func (m movement) moreRuns(runs int) int {
	needed := 5.0
	if b := m.bounds; runs > 1 {
		reach := b.high
		if b.estimate > m.limit {
			reach = b.low
		}
		tooWide := (reach - b.estimate) / (m.limit - b.estimate)
		needed = float64(runs) * tooWide * tooWide // an interval narrows with the root of the number of runs
	}
	return int(min(1000, math.Ceil(max(1, needed-float64(runs)))))
}
