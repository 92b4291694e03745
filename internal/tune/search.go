package tune

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"stampede/internal/faultserver/fault"
	"stampede/internal/result"
	"stampede/internal/retry"
	"stampede/internal/scenario"
	"stampede/internal/spec"
)

// The search is bounded by attempts, not by time, so that a seed gives one answer on any machine.
const (
	drawn      = 240 // at random, to start from
	batch      = 24
	climbers   = 4 // the best few, whose neighbours are tried
	finalists  = 6 // which get every seed
	mostTried  = 1200
	drawEffort = 30_000_000
	allEffort  = 80_000_000
	// asGood is the most that the current policy may cost above the best, and be kept.
	asGood = 0.5
)

type search struct {
	scenario *scenario.Scenario
	seeds    int
	habits   []string
	hinted   bool
	current  *Trial
	tried    []*Trial // from the best
	seen     map[string]bool
}

// newSearch refuses a scenario in which no policy could retry.
func newSearch(s *scenario.Scenario, seeds int) (*search, error) {
	habits := s.Policies[0].Habits(s.Timeout > 0, s.Deadline > 0)
	quickest, _ := retry.ParsePolicy(candidate{byStrategy: slices.Index(strategies, "full")}.text(habits))
	quickest.Name = "a policy"
	if err := s.CheckCanRetry(quickest); err != nil {
		return nil, fmt.Errorf("there is nothing to tune: %w", err)
	}
	return &search{seeds: seeds, habits: habits, seen: map[string]bool{}}, nil
}

func (h *search) run(ctx context.Context, s *scenario.Scenario) error {
	h.scenario, h.hinted = s, slices.ContainsFunc(s.Faults, fault.Spec.Hints)
	if calls, _ := s.Load.Expected(); calls > maxAttempts {
		return errTooLarge
	}
	none, _ := retry.ParsePolicy(spec.Join("none", slices.DeleteFunc(slices.Clone(h.habits), func(key string) bool {
		return strings.HasPrefix(key, "on=") || strings.HasPrefix(key, "unsafe=")
	})))
	var given []*Trial
	for _, policy := range append(slices.Clone(s.Policies), none) {
		given = append(given, newTrial(policy, nil))
	}
	h.current = given[0]
	if h.try(ctx, given); !slices.ContainsFunc(given, func(t *Trial) bool { return t.Seeds > 0 && !t.cutShort }) {
		return cmp.Or(context.Cause(ctx), errTooLarge)
	}

	h.try(ctx, h.trialsOf(landmarks()))
	space, random := newSpace(h.hinted), rand.New(rand.NewPCG(s.Seed, 0))
	for n := 0; n < drawn && h.effort() < drawEffort && ctx.Err() == nil; n += batch {
		candidates := make([]candidate, batch)
		for i := range candidates {
			candidates[i] = space.draw(random)
		}
		h.try(ctx, h.trialsOf(candidates))
	}
	// A trial that leads on one seed may be lucky, so the leaders get the others before anything is built on them.
	for len(h.tried) < mostTried && h.effort() < allEffort && ctx.Err() == nil {
		if !h.climb(ctx, space) && !h.verify(ctx, finalists) {
			break
		}
	}
	for h.verify(ctx, 1) && ctx.Err() == nil && h.effort() < 2*allEffort {
		h.verify(ctx, 2)
	}
	h.current.extend(ctx, s, h.seeds)
	return context.Cause(ctx)
}

func (h *search) effort() (attempts int64) {
	for _, t := range h.tried {
		attempts += t.attempts
	}
	return attempts
}

func (h *search) trialsOf(candidates []candidate) (trials []*Trial) {
	for _, c := range candidates {
		policy, _ := retry.ParsePolicy(c.text(h.habits))
		trials = append(trials, newTrial(policy, &c))
	}
	return trials
}

// try gives one seed to each trial of a policy that is new, and reports whether there was any.
func (h *search) try(ctx context.Context, trials []*Trial) bool {
	var fresh []*Trial
	for _, t := range trials {
		if !h.seen[t.Policy] {
			h.seen[t.Policy], fresh = true, append(fresh, t)
		}
	}
	h.tried = append(h.tried, fresh...)
	h.extend(ctx, fresh, 1)
	return len(fresh) > 0
}

func (h *search) extend(ctx context.Context, trials []*Trial, seeds int) {
	inParallel(trials, func(t *Trial) { t.extend(ctx, h.scenario, seeds) })
	slices.SortStableFunc(h.tried, better)
}

func inParallel[T any](items []T, do func(T)) {
	var running errgroup.Group
	running.SetLimit(runtime.GOMAXPROCS(0))
	for _, item := range items {
		running.Go(func() error {
			do(item)
			return nil
		})
	}
	_ = running.Wait()
}

// climb tries the neighbours of the best trial that has new ones.
func (h *search) climb(ctx context.Context, space space) bool {
	climbed := 0
	for _, t := range h.tried {
		if t.candidate == nil {
			continue
		}
		if h.try(ctx, h.trialsOf(space.neighbours(*t.candidate))) {
			return true
		}
		if climbed++; climbed == climbers {
			break
		}
	}
	return false
}

// verify gives every seed to the best few, and reports whether any still lacked one.
func (h *search) verify(ctx context.Context, few int) bool {
	leaders := slices.DeleteFunc(slices.Clone(h.tried[:min(few, len(h.tried))]), h.verified)
	h.extend(ctx, leaders, h.seeds)
	return len(leaders) > 0
}

func (h *search) verified(t *Trial) bool { return t.Seeds == h.seeds || t.cutShort }

// choice is the best of those that had every seed, or the current policy if that is as good.
func (h *search) choice() *Trial {
	slices.SortStableFunc(h.tried, better)
	best := h.tried[slices.IndexFunc(h.tried, h.verified)]
	if h.current.Meets && h.current.cost() <= best.cost()+asGood {
		return h.current
	}
	return best
}

// Binding is a constraint that stands in the way.
type Binding struct {
	Threshold string `json:"threshold"`
	Text      string `json:"text"`
}

// binding lists the constraints that no policy met even alone, or if there are
// none, those that the closest policy missed.
func (h *search) binding(closest *Trial) []Binding {
	var alone, together []Binding
	for i, c := range h.scenario.Thresholds {
		best := slices.MinFunc(h.tried, func(a, b *Trial) int { return cmp.Compare(a.misses[i], b.misses[i]) })
		if best.misses[i] > 0 {
			alone = append(alone, Binding{c.String(), fmt.Sprintf("%s binds, since the best that any policy reached is %s", c, figureText(best.Thresholds[i]))})
		} else if closest.misses[i] > 0 {
			together = append(together, Binding{c.String(), fmt.Sprintf("%s binds; the policy that comes closest to meeting them all reaches %s", c, figureText(closest.Thresholds[i]))})
		}
	}
	if alone == nil && together == nil {
		return []Binding{{Text: errTooLarge.Error()}}
	}
	return append(alone, together...)
}

func figureText(j result.Judgement) string {
	if j.Reason != "" {
		return j.Figure + " (" + j.Reason + ")"
	}
	return j.Figure
}
