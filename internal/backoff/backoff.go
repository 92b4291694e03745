// Package backoff says how long to wait before a retry. It is pure: the random
// draw is an argument.
package backoff

import (
	"math"
	"time"
)

// Strategy chooses the wait before one retry.
type Strategy interface {
	// Wait returns the wait before retry n, counted from 1. previous is what it
	// returned for retry n-1, and u is a uniform draw from [0, 1]. The result
	// never falls as u or previous rises, which is what Bounds relies on.
	Wait(n int, previous time.Duration, u float64) time.Duration
}

// Fixed always waits Delay.
type Fixed struct{ Delay time.Duration }

// Wait implements Strategy.
func (s Fixed) Wait(int, time.Duration, float64) time.Duration { return s.Delay }

// Growth is a delay that grows from Base up to Cap.
type Growth struct {
	Base, Cap time.Duration
	Factor    float64 // zero for doubling
}

// at returns min(Cap, Base·Factor^(n−1)), with no overflow at any n.
func (g Growth) at(n int) time.Duration {
	if g.Factor != 0 {
		// An infinite growth would turn a base of zero into NaN.
		growth := min(math.Pow(g.Factor, float64(n-1)), math.MaxInt64)
		return time.Duration(math.Round(min(float64(g.Base)*growth, float64(g.Cap))))
	}
	if g.Base > g.Cap>>(n-1) {
		return g.Cap
	}
	return g.Base << (n - 1)
}

// Exponential waits the growing delay exactly.
type Exponential struct{ Growth }

// Wait implements Strategy.
func (s Exponential) Wait(n int, _ time.Duration, _ float64) time.Duration { return s.at(n) }

// Jittered waits from half to one and a half times the growing delay, so it
// can exceed Cap by half.
type Jittered struct{ Growth }

// Wait implements Strategy.
func (s Jittered) Wait(n int, _ time.Duration, u float64) time.Duration {
	return between(s.at(n)/2, s.at(n)*3/2, u)
}

// Additive waits the growing delay and up to Slack more.
type Additive struct {
	Growth
	Slack time.Duration
}

// Wait implements Strategy.
func (s Additive) Wait(n int, _ time.Duration, u float64) time.Duration {
	return s.at(n) + between(0, s.Slack, u)
}

// Full waits anything up to the growing delay.
type Full struct{ Growth }

// Wait implements Strategy.
func (s Full) Wait(n int, _ time.Duration, u float64) time.Duration { return between(0, s.at(n), u) }

// Equal waits from half of the growing delay to all of it.
type Equal struct{ Growth }

// Wait implements Strategy.
func (s Equal) Wait(n int, _ time.Duration, u float64) time.Duration {
	return between(s.at(n)/2, s.at(n), u)
}

// Decorrelated waits from Base to three times the previous wait, within Cap.
type Decorrelated struct{ Growth }

// Wait implements Strategy.
func (s Decorrelated) Wait(n int, previous time.Duration, u float64) time.Duration {
	if n == 1 {
		previous = s.Base
	}
	return min(s.Cap, between(s.Base, max(s.Base, 3*previous), u))
}

// between returns the time that is the share u of the way from low to high.
func between(low, high time.Duration, u float64) time.Duration {
	return low + time.Duration(float64(high-low)*u)
}
