package tune

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"stampede/internal/result"
	"stampede/internal/scenario"
	"stampede/internal/tune/library"
)

const (
	// keepMargin is how much more than the best policy the current one may cost, and still be kept.
	keepMargin = 0.5
	// secondChoiceMargin is how much less than the library's best a policy must cost, to be shown as a second choice.
	secondChoiceMargin = 1.5
)

// choose searches what the library can do. If there is a library, it also searches what could be done without it.
func (a *Advice) choose(ctx context.Context, s *scenario.Scenario, o Options, limits efforts) error {
	if calls, _ := s.Load.Expected(); calls > maxAttempts {
		return errTooLarge
	}
	a.Cases = casesOf(s)
	a.healthyTime = measureHealthyTime(ctx, a.Cases[1].scenario)
	newSearch := func(l *library.Library, effort int64) *search {
		return &search{
			space:     newSpace(s, l, a.healthyTime),
			cases:     a.Cases,
			seeds:     o.Seeds,
			maxEffort: effort,
			seen:      map[string]bool{},
		}
	}
	eligible, ineligible := a.sortGivenPolicies(s, o.Library)

	var second *Trial
	var promising []candidate
	if o.Library != library.None {
		unrestricted := newSearch(library.None, limits.secondChoice)
		if err := unrestricted.run(ctx, ineligible, nil); err != nil {
			return err
		}
		second = unrestricted.best()
		promising = []candidate{valueOrZero(second.candidate)}
	}
	main := newSearch(o.Library, limits.main)
	if err := main.run(ctx, eligible, promising); err != nil {
		return err
	}

	a.Current.runAllCases(ctx, a.Cases, o.Seeds)
	a.Tried = main.tried
	a.Finalists = main.finalists()
	a.Chosen, a.recovers = firstToRecover(ctx, s, main.contenders(ctx, a.Current))
	a.Chosen.runAllCases(ctx, a.Cases, o.Seeds)
	if second != nil && isClearlyBetter(second, a.Chosen) {
		a.Second = second
	}
	if !a.Chosen.Meets {
		a.Binding = unmetConstraints(s, a.Tried, a.Chosen)
	}
	return context.Cause(ctx)
}

// sortGivenPolicies sets a.Current, and makes a trial of each policy that the user gave.
// Only the library's own policies are eligible to be chosen. The others can be the second choice.
func (a *Advice) sortGivenPolicies(s *scenario.Scenario, l *library.Library) (eligible, ineligible []*Trial) {
	for i, policy := range s.Policies {
		t := newTrial(policy)
		if i == 0 {
			a.Current = t
		}
		switch {
		case l == library.None, l == library.Of(policy):
			eligible = append(eligible, t)
		case t != a.Current:
			ineligible = append(ineligible, t)
		}
	}
	return eligible, ineligible
}

// contenders returns the trials that may be chosen, in order of preference: the current policy if it is
// about as good as any, then the finalists, and then never retrying, which may save a server near its capacity.
func (s *search) contenders(ctx context.Context, current *Trial) []*Trial {
	var all []*Trial
	best := s.best()
	currentIsEligible := slices.Contains(s.tried, current) && current.Meets
	if currentIsEligible && current.cost() <= best.cost()+keepMargin {
		all = append(all, current)
	}
	if best.Meets {
		all = append(all, s.finalists()...)
	} else {
		all = append(all, best)
	}
	for _, t := range s.tried {
		if t.policy.Retries > 0 {
			continue
		}
		t.run(ctx, s.cases, s.seeds)
		if t.Meets {
			all = append(all, t)
		}
	}
	return all
}

// firstToRecover returns the first trial under which the service recovers. If there is none, it returns the first, and false.
func firstToRecover(ctx context.Context, s *scenario.Scenario, trials []*Trial) (*Trial, bool) {
	for _, t := range trials {
		if t.recovers(ctx, s) {
			return t, true
		}
	}
	return trials[0], false
}

func isClearlyBetter(second, chosen *Trial) bool {
	if !second.Meets {
		return false
	}
	return !chosen.Meets || second.score()+secondChoiceMargin < chosen.cost()
}

// Binding is a constraint that kept tune from finding a policy.
type Binding struct {
	Threshold string `json:"threshold"`
	Text      string `json:"text"`
}

// unmetConstraints lists the constraints that no policy met, and then those that
// some policy met but the closest one missed.
func unmetConstraints(s *scenario.Scenario, tried []*Trial, closest *Trial) []Binding {
	var byAll, byClosest []Binding
	for i, c := range s.Thresholds {
		best := slices.MinFunc(tried, func(a, b *Trial) int { return cmp.Compare(a.misses[i], b.misses[i]) })
		switch {
		case best.misses[i] > 0:
			text := fmt.Sprintf("no policy that was tried meets %s; the best reached %s", c, figureText(best.Thresholds[i]))
			byAll = append(byAll, Binding{Threshold: c.String(), Text: text})
		case closest.misses[i] > 0:
			text := fmt.Sprintf("the closest policy misses %s; it reached %s", c, figureText(closest.Thresholds[i]))
			byClosest = append(byClosest, Binding{Threshold: c.String(), Text: text})
		}
	}
	if byAll == nil && byClosest == nil { // the only other way to fail is to be cut short
		return []Binding{{Text: errTooLarge.Error()}}
	}
	return append(byAll, byClosest...)
}

func figureText(j result.Judgement) string {
	if j.Reason != "" {
		return j.Figure + " (" + j.Reason + ")"
	}
	return j.Figure
}
