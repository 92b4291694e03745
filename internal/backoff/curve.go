package backoff

import (
	"cmp"
	"math"
	"time"
)

// Curve is the family of formulas that client libraries use: a delay that
// grows, a random factor, a random addition, and a cap somewhere among them.
type Curve struct {
	Base time.Duration
	// The delay is Base·Factor^(n−1), or Base·(1+(n−1)²) if Quadratic.
	Factor    float64
	Quadratic bool
	Lag       int // the growth starts this many retries late

	Low, High float64       // the range of the random factor; both zero for none
	Slack     time.Duration // the most that is added at random
	Cap       time.Duration // zero for none
	Capping   Capping

	AtLeastBase bool          // no wait is shorter than Base
	FirstAtOnce bool          // the first retry does not wait
	RoundTo     time.Duration // waits are rounded down to a multiple of this
}

// Capping is where in a Curve the cap applies.
type Capping uint8

// Only CapFirst keeps clients spread out once they have reached the cap.
const (
	CapFirst      Capping = iota // before the jitter
	CapLast                      // after the jitter
	CapEndsJitter                // a delay above the cap becomes exactly the cap, with no jitter
)

// longest is the cap of a curve that has none. It keeps the wait from overflowing.
const longest = 365 * 24 * time.Hour

// Wait implements Strategy.
func (c Curve) Wait(n int, _ time.Duration, u float64) time.Duration {
	if c.FirstAtOnce && n == 1 {
		return 0
	}
	steps := float64(n - 1 - c.Lag)
	growth := math.Pow(c.Factor, steps)
	if c.Quadratic {
		growth = 1 + steps*steps
	}
	limit := float64(cmp.Or(c.Cap, longest))
	wait := float64(c.Base) * min(growth, float64(longest))
	if c.Capping == CapEndsJitter && wait > limit {
		return time.Duration(limit)
	}
	if c.Capping == CapFirst {
		wait = min(wait, limit)
	}
	wait = c.Spread(wait, u)
	if c.Capping == CapLast {
		wait = min(wait, limit)
	}
	if c.AtLeastBase {
		wait = max(wait, float64(c.Base))
	}
	return time.Duration(wait).Truncate(c.RoundTo)
}

// Spread applies the curve's jitter to a wait in nanoseconds.
func (c Curve) Spread(wait, u float64) float64 {
	if c.High > 0 {
		wait *= c.Low + (c.High-c.Low)*u
	}
	return wait + float64(c.Slack)*u
}
