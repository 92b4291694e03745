package diff

import (
	"math"

	"stampede/internal/result"
)

// Change is how one figure moved. Its numbers are fractions: of the baseline,
// or for success, of the calls. A nil bound is none.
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

// move makes a movement whose estimate is exactly the change from before to after, so that what is shown agrees.
func (f figure) move(before, after float64, bounds interval, margins Margins) movement {
	m := movement{figure: f, before: before, after: after, bounds: bounds.around(f.costOf(after) - f.costOf(before)), margin: margins.Ratio}
	if f.percentile > 0 {
		m.margin = max(margins.Ratio, margins.MS/before)
	}
	if m.limit = math.Log1p(m.margin); f.absolute {
		m.margin, m.limit = -margins.Success, margins.Success
		m.bounds.low, m.bounds.high = max(-1, m.bounds.low), min(1, m.bounds.high) // a share cannot move further
	}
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
	shown, low, high := math.Expm1, m.bounds.low, m.bounds.high
	if m.absolute {
		shown, low, high = func(cost float64) float64 { return 0 - cost }, high, low
	}
	return Change{
		Figure: m.name, Baseline: m.format(m.before), Candidate: m.format(m.after), InPoints: m.absolute, Margin: m.margin,
		Change: finite(shown, m.bounds.estimate), Low: finite(shown, low), High: finite(shown, high), Standing: standing,
	}
}

func finite(convert func(float64) float64, x float64) *float64 {
	if y := convert(x); !math.IsInf(x, 0) && !math.IsInf(y, 0) && !math.IsNaN(y) {
		return &y
	}
	return nil
}

// moreRuns is about how many more on each side would settle an inconclusive movement.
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
