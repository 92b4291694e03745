package diff

import (
	"cmp"
	"slices"

	"stampede/internal/human"
	"stampede/internal/result"
)

// A busy machine can add this much to a run's median or to its tail, whatever the target does.
const (
	medianNoiseMS = 10
	tailNoiseMS   = 100
)

// checkForBadRuns reports whether some run of the candidate was clearly worse than every run of the baseline, and adds a
// note if so. The median over runs does not show a few such runs. It looks at the candidate's spoiled runs too,
// since a regression may be what spoiled them.
func (c *comparer) checkForBadRuns(f figure, pick scope, subject string) bool {
	runs := [2][]*trial{c.trials.counted[baseline], c.trials.all[candidate]}
	samples := pick.timedSamples(runs)
	if f.absolute {
		samples = pick.samples(runs)
	}
	if !bothHaveSome(samples) || len(runs[candidate]) == 1 {
		return false
	}
	byCost := func(a, b sample) int { return cmp.Compare(f.cost(a), f.cost(b)) }
	worst := slices.MaxFunc(samples[baseline], byCost)
	bad := slices.DeleteFunc(samples[candidate], func(s sample) bool { return !c.clearlyWorse(f, s, worst) })
	if len(bad) > 0 && !c.badRuns { // one outage shows in many figures
		c.badRuns = true
		reached := f.of(slices.MaxFunc(bad, byCost))
		c.note("The candidate was far worse in %d of its %s: %s reached %s, and the baseline's worst was %s.",
			len(bad), human.Plural(len(runs[candidate]), "run"), subject, f.format(reached), f.format(f.of(worst)))
	}
	return len(bad) > 0
}

func (c *comparer) clearlyWorse(f figure, s, than sample) bool {
	const (
		fewestBeyond  = 5
		fewestRetries = 20
		chance        = 1e-4 // that one of many runs is so bad by luck
	)
	before, after := f.of(than), f.of(s)
	switch {
	case f.absolute:
		rise := shareChange(share{than.failure(), than.calls}, share{s.failure(), s.calls}, risks{chance, chance})
		return rise.low > c.margins.Success
	case f.percentile == 0:
		return after > before*(1+c.margins.Ratio) && (after-before)*s.firstTries > fewestRetries
	case s.timed < f.callsFor(fewestBeyond):
		return false
	}
	noise := float64(tailNoiseMS)
	if f.percentile == 50 {
		noise = medianNoiseMS
	}
	after -= result.MS(s.lag.Percentile(f.percentile)) // lag is stampede's fault, not the target's
	return after > before*max(2, 1+c.margins.Ratio) && after > before+max(noise, c.margins.MS)
}
