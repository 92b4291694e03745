package tune

import (
	"cmp"
	"context"
	"math/rand/v2"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
)

// efforts limit the searches. They count simulated attempts, not time, so that a seed gives the same advice on any machine.
type efforts struct{ main, secondChoice int64 }

var fullEffort = efforts{main: 80_000_000, secondChoice: 25_000_000}

const (
	randomCandidates = 120  // tried before the climb begins
	randomBatch      = 24   // of those, between checks of the effort
	climbFrom        = 4    // the number of best trials whose neighbours may be tried
	maxIdleClimbs    = 5    // the search ends after so many steps in a row that gain nothing
	minGain          = 0.05 // a step that lowers the cost by less than this gains nothing
	maxTried         = 1200
	maxFinalists     = 6
)

// search looks for the best policy of one space. It tries a grid and some random
// candidates, and then climbs from the best of those to their neighbours.
type search struct {
	space
	cases     []Case
	seeds     int
	maxEffort int64 // it may be passed by a step or two

	tried []*Trial        // the most promising first
	seen  map[string]bool // the text of each of their policies
}

// run searches the space. It also tries the policies that the user gave, and candidates that did well in another space.
func (s *search) run(ctx context.Context, given []*Trial, promising []candidate) error {
	first := slices.Concat(given, s.trialsWithoutRetries())
	s.try(ctx, first)
	finished := func(t *Trial) bool { return t.Seeds > 0 && !t.cutShort }
	if len(first) > 0 && !slices.ContainsFunc(first, finished) {
		return cmp.Or(context.Cause(ctx), errTooLarge)
	}

	s.try(ctx, s.trialsAt(append(s.grid(), promising...)))
	s.tryAtRandom(ctx)
	s.climb(ctx)
	s.verify(ctx, maxFinalists)
	return context.Cause(ctx)
}

// tryAtRandom stops early once a third of the effort is spent.
func (s *search) tryAtRandom(ctx context.Context) {
	random := rand.New(rand.NewPCG(s.cases[0].scenario.Seed, 0))
	for range randomCandidates / randomBatch {
		if s.effort() >= s.maxEffort/3 || ctx.Err() != nil {
			return
		}
		candidates := make([]candidate, randomBatch)
		for i := range candidates {
			candidates[i] = s.randomCandidate(random)
		}
		s.try(ctx, s.trialsAt(candidates))
	}
}

// climb tries the neighbours of the best trials, until that stops helping.
func (s *search) climb(ctx context.Context) {
	idleSteps := 0
	for idleSteps < maxIdleClimbs && s.canGoOn(ctx) {
		// A trial may meet the constraints on one seed by luck, so the leader runs on the others before it is built on.
		s.verify(ctx, 1)
		before := s.tried[0]
		if !s.tryNeighbours(ctx) {
			return
		}
		after := s.tried[0]
		if after.miss() < before.miss() || after.firstScore < before.firstScore-minGain {
			idleSteps = 0
		} else {
			idleSteps++
		}
	}
}

func (s *search) canGoOn(ctx context.Context) bool {
	return len(s.tried) < maxTried && s.effort() < s.maxEffort && ctx.Err() == nil
}

// tryNeighbours tries the neighbours of the best trial that has untried ones. It returns false if none of the best few has.
func (s *search) tryNeighbours(ctx context.Context) bool {
	exhausted := 0
	for _, t := range s.tried {
		if t.candidate == nil {
			continue
		}
		if s.try(ctx, s.trialsAt(s.neighbours(*t.candidate))) {
			return true
		}
		exhausted++
		if exhausted == climbFrom {
			break
		}
	}
	return false
}

// try runs each trial on one seed, unless its policy was already tried. It reports whether any was new.
func (s *search) try(ctx context.Context, trials []*Trial) bool {
	var fresh []*Trial
	for _, t := range trials {
		if !s.seen[t.Policy] {
			s.seen[t.Policy] = true
			fresh = append(fresh, t)
		}
	}
	s.tried = append(s.tried, fresh...)
	s.runAndSort(ctx, fresh, 1)
	return len(fresh) > 0
}

// verify runs the best few trials on every seed. If one then drops down the list, it does the same for the one that rises.
func (s *search) verify(ctx context.Context, few int) {
	for {
		leaders := s.tried[:min(few, len(s.tried))]
		unverified := slices.DeleteFunc(slices.Clone(leaders), s.isVerified)
		s.runAndSort(ctx, unverified, s.seeds)
		if len(unverified) == 0 || s.effort() > 2*s.maxEffort || ctx.Err() != nil {
			return
		}
	}
}

func (s *search) isVerified(t *Trial) bool { return t.Seeds == s.seeds || t.cutShort }

func (s *search) runAndSort(ctx context.Context, trials []*Trial, seeds int) {
	inParallel(trials, func(t *Trial) { t.run(ctx, s.cases, seeds) })
	slices.SortStableFunc(s.tried, func(a, b *Trial) int {
		return cmp.Or(cmp.Compare(a.miss(), b.miss()), cmp.Compare(a.firstScore, b.firstScore))
	})
}

func (s *search) effort() int64 {
	var attempts int64
	for _, t := range s.tried {
		attempts += t.effort()
	}
	return attempts
}

// ranked lists the trials that ran on every seed, the best over all those seeds first.
func (s *search) ranked() []*Trial {
	all := slices.DeleteFunc(slices.Clone(s.tried), func(t *Trial) bool { return !s.isVerified(t) })
	slices.SortStableFunc(all, func(a, b *Trial) int {
		return cmp.Or(cmp.Compare(a.miss(), b.miss()), cmp.Compare(a.score(), b.score()))
	})
	return all
}

func (s *search) best() *Trial { return s.ranked()[0] }

// finalists returns the best few trials that met the constraints on every seed.
func (s *search) finalists() []*Trial {
	all := slices.DeleteFunc(s.ranked(), func(t *Trial) bool { return !t.Meets })
	return all[:min(maxFinalists, len(all))]
}

// inParallel calls do for each trial, on every core, and waits for them all.
func inParallel(trials []*Trial, do func(*Trial)) {
	var running errgroup.Group
	running.SetLimit(runtime.GOMAXPROCS(0))
	for _, t := range trials {
		running.Go(func() error {
			do(t)
			return nil
		})
	}
	_ = running.Wait() // none of them returns an error
}
