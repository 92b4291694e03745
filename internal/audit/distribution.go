package audit

import (
	"math"
	"slices"
	"time"

	"stampede/internal/backoff"
)

// distribution is how one wait is spread: evenly from low to high, and then capped at limit.
type distribution struct{ low, high, limit time.Duration }

// distributionOf returns the distribution of the wait before retry n, after a wait of previous.
func distributionOf(s backoff.Strategy, n int, previous time.Duration) distribution {
	dist := distribution{limit: math.MaxInt64}
	if capped, ok := s.(backoff.Decorrelated); ok { // it caps after drawing, so many of its waits equal the cap
		dist.limit = capped.Cap
		capped.Cap = math.MaxInt64
		s = capped
	}
	dist.low = s.Wait(n, previous, 0)
	dist.high = s.Wait(n, previous, 1)
	return dist
}

// below is the chance of a wait no longer than d.
func (dist distribution) below(d time.Duration) float64 {
	switch {
	case d >= min(dist.high, dist.limit):
		return 1
	case d < dist.low:
		return 0
	}
	return float64(d-dist.low) / float64(dist.high-dist.low)
}

// lateness models how much longer than its timer a wait looks from outside: usually a little, and
// now and then a lot. Each band is a share of all waits, spread evenly from earliness early to upTo late.
var lateness = [...]latenessBand{
	newLatenessBand(3*time.Millisecond, 0.3),
	newLatenessBand(8*time.Millisecond, 0.5),
	newLatenessBand(timerTolerance, 0.19),
	newLatenessBand(time.Second, 0.01),
}

type latenessBand struct {
	upTo    time.Duration
	density float64 // per second
}

func newLatenessBand(upTo time.Duration, share float64) latenessBand {
	return latenessBand{upTo: upTo, density: share / (upTo + earliness).Seconds()}
}

// earliness is how early a timer that counts whole milliseconds can be.
const earliness = time.Millisecond

// density is the probability density, per second, of seeing a wait of d.
func (dist distribution) density(d time.Duration) float64 {
	density := 1e-5 // so that no single sample rules a distribution out
	ended := dist.below(d + earliness)
	for _, band := range &lateness {
		density += band.density * (ended - dist.below(d-band.upTo))
	}
	return density
}

// histories are the waits of each copy, in the order that it made them.
type histories [][]time.Duration

func (all observations) histories() histories {
	var h histories
	for _, s := range all {
		waits := s.waits()
		h = append(h, waits[:min(fittedRetries, len(waits))])
	}
	return h
}

// each visits every wait, with the distribution that a strategy gives it.
func (h histories) each(s backoff.Strategy, visit func(n int, dist distribution, wait time.Duration)) {
	_, usesPrevious := s.(backoff.Decorrelated) // for any other, every copy has the same distributions
	var distributions [fittedRetries]distribution
	known := 0
	for _, waits := range h {
		var previous time.Duration
		for n, wait := range waits {
			if usesPrevious || n >= known {
				distributions[n] = distributionOf(s, n+1, previous)
				known = n + 1
			}
			visit(n, distributions[n], wait)
			previous = wait
		}
	}
}

// negLogLikelihood is that of seeing these waits under a strategy. Lower is likelier.
func (h histories) negLogLikelihood(s backoff.Strategy) float64 {
	// A logarithm for each wait would be much of the cost of fitting, so one is taken
	// only when the product of the densities nears the limits of a float64.
	total := 0.0
	product := 1.0
	h.each(s, func(_ int, dist distribution, wait time.Duration) {
		product *= dist.density(wait)
		if product < 1e-200 || product > 1e200 {
			total -= math.Log(product)
			product = 1
		}
	})
	return total - math.Log(product)
}

// agreeWith reports whether a strategy could well have produced these waits:
// nearly all are within its ranges, and they are spread evenly over them.
func (h histories) agreeWith(s backoff.Strategy, noise time.Duration) bool {
	var samples, outside [fittedRetries]int
	var quantiles []float64
	exact := map[int]exactWait{}
	h.each(s, func(n int, dist distribution, wait time.Duration) {
		samples[n]++
		if !dist.allows(wait, noise) {
			outside[n]++
		}
		if dist.low == dist.high {
			overrun := wait - dist.low
			if least, seen := exact[n]; !seen || overrun < least.overrun {
				exact[n] = exactWait{due: dist.low, overrun: overrun}
			}
		}
		if dist.high-dist.low > 2*timerTolerance && dist.high <= dist.limit {
			quantiles = append(quantiles, dist.below(wait))
		}
	})
	for n := range samples {
		if outside[n] > (samples[n]+2)/5 {
			return false
		}
	}
	return evenlySpread(quantiles) && overrunAlike(exact, noise)
}

// allows reports whether a wait is within the range. A twentieth either way allows for times that were rounded.
func (dist distribution) allows(wait, noise time.Duration) bool {
	top := min(dist.high, dist.limit)
	return wait >= dist.low-dist.low/20-5*earliness && wait <= top+top/20+timerTolerance+noise
}

// exactWait is a wait that has no jitter under a strategy, and the least by which any copy overran it.
type exactWait struct{ due, overrun time.Duration }

// overrunAlike reports whether the waits, by retry from 0, overran by about the same, as they do if the overrun
// is the time that the program takes to handle a response. The first response may take longer.
func overrunAlike(waits map[int]exactWait, noise time.Duration) bool {
	overhead := timerTolerance + noise
	for _, w := range waits {
		overhead = min(overhead, max(0, w.overrun))
	}
	for n, w := range waits {
		if n > 0 && w.overrun > overhead+w.due/30+immediateWait {
			return false
		}
	}
	return true
}

// evenlySpread is Kuiper's test that quantiles are uniform from 0 to 1. It wrongly rejects about one sample in a thousand.
func evenlySpread(quantiles []float64) bool {
	slices.Sort(quantiles)
	n := float64(len(quantiles))
	var above, below float64
	for i, q := range quantiles {
		above = max(above, float64(i+1)/n-q)
		below = max(below, q-float64(i)/n)
	}
	return (above+below)*math.Sqrt(n) < 2.25
}
