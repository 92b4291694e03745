package audit

import (
	"math"
	"slices"
	"time"
)

// roundTimes lists the times from low to high that someone might write: whole milliseconds, to two digits.
func roundTimes(low, high time.Duration) []time.Duration {
	var times []time.Duration
	for d, step := time.Duration(0), time.Millisecond; d <= high; d += step {
		if d >= low {
			times = append(times, d)
		}
		if d == 100*step {
			step *= 10
		}
	}
	return times
}

// fitter searches for the formula under which some waits are likeliest.
type fitter struct {
	histories
	samples [][]time.Duration // by retry, shortest first
	jitters bool
	costs   map[formula]float64 // of those tried in the current search, which comes back to many
}

func newFitter(runs observations, jitters bool) fitter {
	samples := runs.byRetry()
	f := fitter{
		histories: runs.histories(),
		samples:   samples[:min(fittedRetries, len(samples))],
		jitters:   jitters,
		costs:     map[formula]float64{},
	}
	if !jitters {
		// Every copy has the same overhead, so they are not independent samples. Use only the least delayed.
		var shortest []time.Duration
		for _, waits := range f.samples {
			shortest = append(shortest, waits[0])
		}
		f.histories = histories{shortest}
	}
	return f
}

// fit is a formula, and its cost: the negative log-likelihood of the waits, plus its penalty.
type fit struct {
	formula
	cost float64
}

// best returns the formula of least cost, over all families and factors.
func (f fitter) best() fit {
	best := fit{cost: math.Inf(1)}
	for i := range families {
		family := &families[i]
		if !family.describes(f.jitters) || family.late && !f.startsLate() {
			continue
		}
		tried := factors
		if !family.grows {
			tried = factors[:1]
		}
		for _, factor := range tried {
			// A later family must be better by more than rounding.
			if found := f.search(family, factor); found.cost < best.cost-0.1 {
				best = found
			}
		}
	}
	return best
}

// search finds a family's times for one factor, by improving each in turn, first with no cap and then with one.
func (f fitter) search(family *family, factor float64) fit {
	clear(f.costs)
	space := f.searchSpace(family, factor)
	best := fit{cost: math.Inf(1)}
	for _, startCap := range space.startCaps {
		found := space.start
		found.cap = startCap
		for range 2 {
			f.improve(&found, &found.base, space.bases)
			f.improve(&found, &found.slackTime, space.slacks)
			f.improve(&found, &found.cap, space.caps)
		}
		if cost := f.cost(found); cost < best.cost {
			best = fit{found, cost}
		}
	}
	return best
}

// searchSpace is a first guess at a formula, and the values to try for each of its times.
type searchSpace struct {
	start     formula
	startCaps []time.Duration
	bases     []time.Duration
	slacks    []time.Duration
	caps      []time.Duration
}

func (f fitter) searchSpace(family *family, factor float64) searchSpace {
	// The base is guessed from the first wait that depends on it.
	first := f.samples[0]
	growth := 1.0
	if family.late {
		first = f.samples[1]
		growth = factor
	}
	var longest, widest time.Duration
	for _, waits := range f.samples {
		longest = max(longest, slices.Max(waits))
		widest = max(widest, waits[len(waits)*3/4]-waits[0])
	}
	start := formula{family: family, base: scale(median(first), 1/growth/family.middle), factor: factor}
	space := searchSpace{
		startCaps: []time.Duration{noCap},
		bases:     roundTimes(start.base/3-immediateWait, start.base*3),
		slacks:    []time.Duration{0},
		caps:      []time.Duration{noCap},
	}
	if family.slack {
		start.base = scale(first[0], 1/growth)
		// With a base near zero, it would be full jitter by another name.
		space.bases = roundTimes(max(start.base/3, immediateWait), max(start.base, immediateWait)+earliness)
	}
	if family.slack && f.jitters {
		start.slackTime = widest * 4 / 3
		space.slacks = roundTimes(widest/2, widest*3+earliness)
	}
	if !family.constant {
		space.caps = append(roundTimes(longest/3, longest*2), noCap)
		last := median(f.samples[len(f.samples)-1])
		reachedByLast := scale(last, 1/min(1, family.middle)) - start.slackTime/2
		space.startCaps = append(space.startCaps, max(start.base, reachedByLast))
	}
	space.start = start
	return space
}

// startsLate reports whether the first retry comes at once, and only the later ones back off.
func (f fitter) startsLate() bool {
	return len(f.samples) > 1 && f.samples[0][0] < timerTolerance && median(f.samples[1]) > 2*median(f.samples[0])
}

// improve sets field, which is one of the candidate's times, to the best of the choices. Of equals, it takes the longest.
func (f fitter) improve(candidate *formula, field *time.Duration, choices []time.Duration) {
	best := *field
	least := math.Inf(1)
	for _, choice := range choices {
		*field = choice
		if cost := f.cost(*candidate); cost <= least {
			best = choice
			least = cost
		}
	}
	*field = best
}

func (f fitter) cost(candidate formula) float64 {
	if candidate.base > candidate.cap {
		return math.Inf(1)
	}
	cost, known := f.costs[candidate]
	if !known {
		cost = f.negLogLikelihood(candidate.strategy()) + candidate.penalty()
		f.costs[candidate] = cost
	}
	return cost
}
