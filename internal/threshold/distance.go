package threshold

import (
	"math"

	"stampede/internal/result"
)

// Miss is how far a judgement of c is from passing: 0 if it passed, and at most 1.
func (c Condition) Miss(j result.Judgement) float64 {
	const least = 1e-9 // the miss of a figure that is exactly on a strict limit
	switch {
	case j.Standing == result.Passed:
		return 0
	case j.Value == nil || j.Standing == result.Unknown:
		return 1
	case c.Metric == Success: // measured against the shares that fail, so that 99% is far from 99.9%
		return max(least, c.distance(j)/(2+0.01-*j.Value-c.limit))
	}
	return max(least, c.distance(j)/(*j.Value+c.limit+least))
}

// Worse reports whether j is further from passing c than other is or, if both passed, nearer to failing.
func (c Condition) Worse(j, other result.Judgement) bool {
	if j.Standing != result.Passed || other.Standing != result.Passed {
		return c.Miss(j) > c.Miss(other)
	}
	return j.Value != nil && other.Value != nil && c.distance(j) < c.distance(other)
}

func (c Condition) distance(j result.Judgement) float64 { return math.Abs(*j.Value - c.limit) }
