package diff

import (
	"cmp"
	"slices"

	"stampede/internal/human"
	"stampede/internal/result"
)

// A busy machine adds this much to a run's median or to its tail, whatever the target does.
const (
	medianNoiseMS = 10
	tailNoiseMS   = 100
)

// hasBadRuns reports whether the candidate was clearly worse in some run than
// the baseline was in any, and notes that. A typical change is blind to a few such
// runs. Those that were left out are looked at too, since that may be what spoiled them.
func (c *comparer) hasBadRuns(f figure, pick scope, subject string) bool {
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
		c.note("The candidate was far worse in %d of its %s: %s reached %s, and the baseline's worst was %s.",
			len(bad), human.Plural(len(runs[candidate]), "run"), subject, f.format(f.of(slices.MaxFunc(bad, byCost))), f.format(f.of(worst)))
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
		return shareChange(share{than.failure(), than.calls}, share{s.failure(), s.calls}, risks{chance, chance}).low > c.margins.Success
	case f.percentile == 0:
		return after > before*(1+c.margins.Ratio) && (after-before)*s.firstTries > fewestRetries
	case s.timed < f.callsFor(fewestBeyond):
		return false
	}
	noise := float64(tailNoiseMS)
	if f.percentile == 50 {
		noise = medianNoiseMS
	}
	after -= result.MS(s.lag.Percentile(f.percentile)) // which was stampede's doing
	return after > before*max(2, 1+c.margins.Ratio) && after > before+max(noise, c.margins.MS)
}
