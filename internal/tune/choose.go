package tune

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"stampede/internal/fault"
	"stampede/internal/result"
	"stampede/internal/scenario"
	"stampede/internal/tune/library"
)

const (
	// asGood is the most that the current policy may cost above the best, and be kept.
	asGood = 0.5
	// worthLeaving is how much less than the library's best a policy must cost, to be a second choice.
	worthLeaving = 1.5
)

// choose searches what the library can do, and what can be done without it.
func (a *Advice) choose(ctx context.Context, s *scenario.Scenario, o Options) error {
	if calls, _ := s.Load.Expected(); calls > maxAttempts {
		return errTooLarge
	}
	a.Cases = casesOf(s)
	a.healthy = healthyTime(ctx, a.Cases[1].scenario)
	searchIn := func(l *library.Library) *search {
		hinted := slices.ContainsFunc(s.Faults, fault.Spec.Hints)
		space := newSpace(l, habitsOf(s, l), timeoutsFor(s, l, a.healthy), a.healthy, hinted)
		return &search{space: space, cases: a.Cases, seeds: o.Seeds}
	}
	var given []*Trial
	for _, policy := range s.Policies {
		given = append(given, newTrial(policy))
	}
	a.Current = given[0]

	// Of the policies that the user gave, only the library's own can be chosen. The others can be the second choice.
	var own, others []*Trial
	for _, t := range given {
		if o.Library == library.None || o.Library == library.Of(t.policy) {
			own = append(own, t)
		} else if t != a.Current {
			others = append(others, t)
		}
	}
	main, free := searchIn(o.Library), searchIn(library.None)
	var promising []candidate
	if o.Library != library.None {
		if err := free.run(ctx, others, sideEffort); err != nil {
			return err
		}
		promising = append(promising, *cmp.Or(free.best().candidate, new(candidate)))
	}
	if err := main.run(ctx, own, mainEffort, promising...); err != nil {
		return err
	}

	a.Current.complete(ctx, a.Cases, o.Seeds)
	a.Tried, a.Finalists = main.tried, main.finalists()
	contenders := main.contenders(ctx, a.Current)
	at := slices.IndexFunc(contenders, func(t *Trial) bool { return t.recovers(ctx, s) })
	a.Chosen, a.recovers = contenders[max(0, at)], at >= 0
	a.Chosen.complete(ctx, a.Cases, o.Seeds)
	if o.Library != library.None {
		second := free.best()
		if second.Meets && (!a.Chosen.Meets || second.cost()+second.tieBreak+worthLeaving < a.Chosen.cost()) {
			a.Second = second
		}
	}
	if !a.Chosen.Meets {
		a.Binding = binding(s, a.Tried, a.Chosen)
	}
	return context.Cause(ctx)
}

// contenders are the trials that may be chosen, in order: the current policy if it is as good
// as any, the finalists, and never retrying, which is the last hope of a server near its capacity.
func (h *search) contenders(ctx context.Context, current *Trial) []*Trial {
	var all []*Trial
	best := h.best()
	if slices.Contains(h.tried, current) && current.Meets && current.cost() <= best.cost()+asGood {
		all = append(all, current)
	}
	if best.Meets {
		all = append(all, h.finalists()...)
	} else {
		all = append(all, best)
	}
	for _, t := range h.tried {
		if t.policy.Retries == 0 {
			if t.extend(ctx, h.cases, h.seeds); t.Meets {
				all = append(all, t)
			}
		}
	}
	return all
}

// Binding is a constraint that stands in the way.
type Binding struct {
	Threshold string `json:"threshold"`
	Text      string `json:"text"`
}

// binding lists the constraints that no policy met even alone, and then those that only the closest policy missed.
func binding(s *scenario.Scenario, tried []*Trial, closest *Trial) []Binding {
	var alone, together []Binding
	for i, c := range s.Thresholds {
		best := slices.MinFunc(tried, func(a, b *Trial) int { return cmp.Compare(a.misses[i], b.misses[i]) })
		if best.misses[i] > 0 {
			text := fmt.Sprintf("none meets %s; the best reached %s", c, figureText(best.Thresholds[i]))
			alone = append(alone, Binding{c.String(), text})
		} else if closest.misses[i] > 0 {
			text := fmt.Sprintf("the closest misses %s, with %s", c, figureText(closest.Thresholds[i]))
			together = append(together, Binding{c.String(), text})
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
