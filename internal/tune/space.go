package tune

import (
	"math/rand/v2"
	"slices"
	"time"

	"stampede/internal/fault"
	"stampede/internal/retry"
	"stampede/internal/scenario"
	"stampede/internal/tune/library"
)

const ms = time.Millisecond

// The values that the search tries. Neighbours in each list are alike.
var (
	bases = []time.Duration{
		10 * ms, 25 * ms, 50 * ms, 100 * ms, 250 * ms, 500 * ms,
		time.Second, 2 * time.Second, 4 * time.Second, 8 * time.Second,
	}
	caps = []time.Duration{
		25 * ms, 50 * ms, 100 * ms, 250 * ms, 500 * ms,
		time.Second, 2 * time.Second, 5 * time.Second, 10 * time.Second, 30 * time.Second,
	}
	retryCounts = []int{1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20}
	budgets     = []float64{0, 1, 0.5, 0.2, 0.1, 0.05}  // the first is no budget
	hintModes   = []retry.HintMode{"", retry.ExactHint} // the first is a strategy's default
)

// candidate is a point in a space. For each dimension, it holds an index into that dimension's values.
type candidate [dimensions]int

const (
	dimStrategy = iota
	dimBase
	dimCap
	dimSlack
	dimRetries
	dimTimeout
	dimBudget
	dimHint
	dimensions
)

// space is all the policies that the search can give to one library.
type space struct {
	library     *library.Library
	habits      library.Habits
	timeouts    []time.Duration // the first is that of the current policy
	healthyTime time.Duration   // how long an attempt takes when all is well
	sizes       [dimensions]int // how many values each dimension has
}

// newSpace varies what a policy does with Retry-After only if the server can send that header.
func newSpace(s *scenario.Scenario, l *library.Library, healthyTime time.Duration) space {
	timeouts := timeoutsFor(s, l, healthyTime)
	takesStrategies := slices.ContainsFunc(l.Strategies, func(kind *retry.Kind) bool { return kind != retry.OwnFormula })
	getsRetryAfter := slices.ContainsFunc(s.Faults, fault.Spec.SendsRetryAfter)
	size := func(varies bool, values int) int {
		if varies {
			return values
		}
		return 1
	}
	return space{
		library:     l,
		habits:      habitsOf(s, l),
		timeouts:    timeouts,
		healthyTime: healthyTime,
		sizes: [dimensions]int{
			dimStrategy: len(l.Strategies),
			dimBase:     size(takesStrategies || l.Adjusts.Base, len(bases)),
			dimCap:      size(takesStrategies || l.Adjusts.Cap, len(caps)),
			dimSlack:    size(l.Adjusts.Slack, len(bases)),
			dimRetries:  size(!l.NoRetryCount, len(retryCounts)),
			dimTimeout:  size(!l.NoTimeout, len(timeouts)),
			dimBudget:   size(l == library.None, len(budgets)),
			dimHint:     size(l == library.None && getsRetryAfter, len(hintModes)),
		},
	}
}

func (s space) settings(c candidate) library.Settings {
	return library.Settings{
		Strategy: s.library.Strategies[c[dimStrategy]],
		Base:     bases[c[dimBase]],
		Cap:      caps[c[dimCap]],
		Slack:    bases[c[dimSlack]],
		Retries:  retryCounts[c[dimRetries]],
		Timeout:  s.timeouts[c[dimTimeout]],
		Budget:   budgets[c[dimBudget]],
		Hint:     hintModes[c[dimHint]],
	}
}

// trialsAt returns a trial for each candidate. A candidate may come from another space.
func (s space) trialsAt(candidates []candidate) []*Trial {
	var trials []*Trial
	for _, c := range candidates {
		c = s.clamp(c)
		t := s.trialWith(s.settings(c))
		t.candidate = &c
		t.tieBreak = s.tieBreak(c, t.policy)
		trials = append(trials, t)
	}
	return trials
}

func (s space) trialWith(settings library.Settings) *Trial {
	config := s.library.Configure(settings, s.habits)
	t := newTrial(config.Policy)
	t.config = &config
	return t
}

// trialsWithoutRetries returns a trial that never retries for each of the timeouts.
func (s space) trialsWithoutRetries() []*Trial {
	if s.library.NoRetryCount {
		return nil
	}
	var trials []*Trial
	for timeout := range s.sizes[dimTimeout] {
		settings := s.settings(candidate{dimTimeout: timeout})
		settings.Retries = 0
		t := s.trialWith(settings)
		t.tieBreak = s.timeoutRisk(timeout)
		trials = append(trials, t)
	}
	return trials
}

// timeoutRisk is the cost of choosing the nth timeout. A shorter timeout is free
// in the model, but real responses are sometimes much slower than usual.
func (s space) timeoutRisk(n int) float64 {
	switch {
	case n == 0:
		return 0
	case s.timeouts[n] < ampleTimeoutMargin*s.healthyTime:
		return 3 + 0.1*float64(n)
	default:
		return 0.2 + 0.1*float64(n)
	}
}

// tieBreak is a small cost for the harm that a policy could do in situations that none of the cases covers.
func (s space) tieBreak(c candidate, policy retry.Policy) float64 {
	settings := s.settings(c)
	retries := float64(settings.Retries)
	cost := 0.003 * retries * retries // a few retries cost little, but a long outage gets every one of them
	cost += s.timeoutRisk(c[dimTimeout])
	if !jittersAt(policy, settings.Retries) { // the last retry, since some libraries lose their jitter at the cap
		cost++
	}
	if settings.Strategy == retry.Decorrelated { // no library offers it
		cost += 0.9
	}
	if settings.Hint == retry.ExactHint { // clients that get the same hint return together
		cost += 0.2
	}
	return cost
}

// jittersAt reports whether the wait before the nth retry varies, between its first and third quartiles.
func jittersAt(policy retry.Policy, n int) bool {
	n = min(n, policy.Retries)
	return policy.Strategy.Wait(n, 0, 0.25) < policy.Strategy.Wait(n, 0, 0.75)
}

// clamp returns the nearest candidate that is inside the space.
func (s space) clamp(c candidate) candidate {
	for dim, size := range s.sizes {
		c[dim] = min(c[dim], size-1)
	}
	return c
}

// grid returns candidates from all over the space, so that an unlucky seed cannot
// miss a whole region of it. Some lie outside it until they are clamped.
func (s space) grid() []candidate {
	var all []candidate
	strategy := max(0, slices.Index(s.library.Strategies, retry.Equal))
	for base := len(bases) - 1; base >= 0; base -= 2 {
		for _, retries := range []int{1, 4, len(retryCounts) - 1} {
			plain := candidate{
				dimStrategy: strategy,
				dimBase:     base,
				dimCap:      base + 3,
				dimSlack:    base,
				dimRetries:  retries,
			}
			withBudget := plain
			withBudget[dimBudget] = slices.Index(budgets, 0.1)
			withShortestTimeout := plain
			withShortestTimeout[dimTimeout] = len(s.timeouts) - 1
			all = append(all, plain, withBudget, withShortestTimeout)
		}
	}
	return all
}

func (s space) randomCandidate(random *rand.Rand) candidate {
	var c candidate
	for dim, size := range s.sizes {
		c[dim] = random.IntN(size)
	}
	if random.IntN(2) == 0 { // whether to have a budget matters as much as its size
		c[dimBudget] = 0
	}
	for s.sizes[dimCap] > 1 && caps[c[dimCap]] < bases[c[dimBase]] {
		c[dimCap] = random.IntN(len(caps))
	}
	return c
}

// neighbours returns the candidates that differ from c in one dimension. They differ by any
// amount if that dimension has few values or is the timeout, and otherwise by a step or two.
func (s space) neighbours(c candidate) []candidate {
	const (
		fewValues = 6
		maxSteps  = 2
	)
	var all []candidate
	for dim, size := range s.sizes {
		triesEveryValue := size <= fewValues || dim == dimTimeout
		for value := range size {
			steps := max(value-c[dim], c[dim]-value)
			if steps > 0 && (steps <= maxSteps || triesEveryValue) {
				neighbour := c
				neighbour[dim] = value
				all = append(all, neighbour)
			}
		}
	}
	return all
}
