package diff

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"stampede/internal/human"
	"stampede/internal/result"
)

const (
	// risk is the chance of calling a regression that is none, and of passing one that is.
	risk = 0.05
	// requestsRisk is the part of the first that goes to named requests, if there are several.
	requestsRisk = 0.01
)

// Comparison is one policy's runs on the two sides of a diff.
type Comparison struct {
	Label    string          `json:"label"`
	Method   string          `json:"method"`
	Standing result.Standing `json:"standing"`
	Changes  []Change        `json:"changes"`
	Requests []Request       `json:"requests,omitempty"`
	Notes    []string        `json:"notes"`
	// MoreRuns on each side would probably settle an inconclusive comparison.
	MoreRuns int  `json:"more_runs,omitempty"`
	judged   bool // it had the data to go by
	badRuns  bool // the candidate had some
}

// comparer makes a Comparison.
type comparer struct {
	Comparison
	trials  trials
	method  method
	margins Margins
}

func (c *comparer) note(format string, args ...any) {
	c.Notes = append(c.Notes, fmt.Sprintf(format, args...))
}

// compare judges candidate runs against baseline runs. The unit is a run,
// since requests within one are too alike to count as separate evidence. If
// paired, the runs at each index were made one right after the other.
func compare(runs [2][]*trial, paired bool, margins Margins) Comparison {
	c := comparer{trials: sortTrials(runs, paired), margins: margins}
	c.Comparison = Comparison{Label: runs[candidate][0].Label, Standing: result.Passed, Changes: []Change{}, Notes: append([]string{}, c.trials.notes...)}
	if c.trials.mostlyTimed() && bothHaveSome(allShared.timedSamples(c.trials.timed)) {
		c.chooseMethod(paired)
		c.compareAll()
	} else {
		c.compareFailuresAlone()
	}
	if c.trials.wasDown {
		c.Standing, c.badRuns = result.Unknown, true
	}
	for _, change := range c.Changes {
		c.Standing = worse(c.Standing, change.Standing)
	}
	for _, request := range c.Requests {
		c.Standing = worse(c.Standing, request.Standing)
	}
	return c.Comparison
}

// worse returns the standing that decides: a failure, or else a lack of answer.
func worse(a, b result.Standing) result.Standing {
	order := []result.Standing{NotJudged, result.Passed, result.Unknown, result.Failed}
	return order[max(slices.Index(order, a), slices.Index(order, b))]
}

func (c *comparer) chooseMethod(paired bool) {
	c.method = chooseMethod(c.trials.timed, paired)
	if c.Method = c.method.name; c.method.single {
		c.margins = Margins{2 * c.margins.Ratio, 2 * c.margins.MS, 2 * c.margins.Success}
		c.note("With one run a side, noise between runs is not covered, and the margins are doubled. A folder of runs on each side is surer.")
	}
	if c.method.tooShort() {
		c.note("A run is too short to show its own noise; make it last two seconds or more.")
	}
}

// compareFailuresAlone is for when too few runs are valid to pass. A candidate that was up for only some of them can still regress.
func (c *comparer) compareFailuresAlone() {
	c.Method, c.Standing = "too few valid runs", result.Unknown
	samples := allShared.samples(c.trials.counted)
	if bothHaveSome(samples) && slices.ContainsFunc(c.trials.counted[candidate], func(t *trial) bool { return t.NoAnswer == "" }) {
		if m := c.successOf(samples, risks{risk, risk}); m.standing() == result.Failed {
			c.Changes = append(c.Changes, m.change(result.Failed))
		}
	}
}

func (c *comparer) compareAll() {
	timed, counted := allShared.timedSamples(c.trials.timed), allShared.samples(c.trials.counted)
	gated := c.enoughCallsFor(timed)
	// The risk of a false alarm is shared among the figures, so that it holds for all of them together.
	r, requests := risks{low: risk / float64(len(gated)+2), high: risk}, len(c.trials.all[baseline][0].shared)
	if requests > 1 {
		r.low *= (risk - requestsRisk) / risk
	}
	typical := func(f figure) movement {
		return f.move(f.typical(timed[baseline]), f.typical(timed[candidate]), c.method.bound(f, timed, r), c.margins)
	}
	for _, f := range gated {
		c.add(typical(f))
	}
	for _, f := range percentiles[len(gated):] {
		c.addIfFarWorse(f, timed, r)
	}
	c.add(c.successOf(counted, r))
	c.add(typical(amplification))
	c.compareVerdicts()
	if requests > 1 {
		c.compareRequests()
	}

	if c.judged = total(counted[baseline]).failure() <= 0.5; !c.judged {
		c.note("Most of the baseline's calls failed, so its latency is that of errors.")
	}
	if !c.judged || len(gated) == 0 {
		c.Standing = result.Unknown
	}
}

func (c *comparer) add(m movement) {
	standing := m.standing()
	if standing == result.Unknown {
		c.MoreRuns = max(c.MoreRuns, m.moreRuns(min(len(c.trials.timed[baseline]), len(c.trials.timed[candidate]))))
	}
	if standing != result.Failed && c.hasBadRuns(m.figure, allShared, m.name) {
		standing = result.Unknown
	}
	c.Changes = append(c.Changes, m.change(standing))
}

// addIfFarWorse is for a percentile that single runs have too few calls to clear.
// It can still regress, if all calls together and most runs show that it has at least doubled.
func (c *comparer) addIfFarWorse(f figure, samples [2][]sample, r risks) {
	pools := [2]sample{pooled(samples[baseline]), pooled(samples[candidate])}
	if min(pools[baseline].timed, pools[candidate].timed) < f.fewestPooled() {
		return
	}
	byCalls, byRuns := percentileChange(pools[baseline], pools[candidate], f.percentile, r), c.method.bound(f, samples, r)
	m := f.move(f.of(pools[baseline]), f.of(pools[candidate]), byCalls.covering(byRuns), c.margins)
	least := max(m.limit, math.Log1p(max(1, medianNoiseMS/m.before)))
	if byCalls.low > least && byRuns.estimate > least {
		c.add(m)
	}
}

// enoughCallsFor returns the percentiles that every run has about ten calls beyond.
func (c *comparer) enoughCallsFor(samples [2][]sample) []figure {
	fewest := slices.MinFunc(slices.Concat(samples[:]...), func(a, b sample) int { return cmp.Compare(a.timed, b.timed) }).timed
	at := slices.IndexFunc(percentiles, func(f figure) bool { return fewest < f.callsFor(9) })
	if at < 0 {
		return percentiles
	}
	c.note("%s and above are gated only on a gross change: to clear them takes %s calls in each run.", percentiles[at].name, human.Count(percentiles[at].callsFor(10)))
	return percentiles[:at]
}

// successOf is over all calls together, since a median over runs is blind to
// an outage in a few of them. Either the runs or the calls can show a fall.
func (c *comparer) successOf(samples [2][]sample, r risks) movement {
	bounds := c.method.boundSuccess(samples, r)
	bounds.low = max(bounds.low, c.method.boundFailures(samples, r).low)
	return success.move(success.of(total(samples[baseline])), success.of(total(samples[candidate])), bounds, c.margins)
}

// compareVerdicts fails a candidate that usually ends worse off after the fault, and does not pass one that ever does.
func (c *comparer) compareVerdicts() {
	var ranks [2][]int
	for side, runs := range c.trials.timed {
		for _, run := range runs {
			if run.Analysis.Verdict == nil {
				return
			}
			ranks[side] = append(ranks[side], slices.Index(result.Verdicts, *run.Analysis.Verdict))
		}
		slices.Sort(ranks[side])
	}
	usual := func(side int) result.Verdict { return result.Verdicts[ranks[side][len(ranks[side])/2]] }
	worst := func(side int) result.Verdict { return result.Verdicts[slices.Max(ranks[side])] }
	isWorse := func(of func(int) result.Verdict) bool {
		return slices.Index(result.Verdicts, of(candidate)) > slices.Index(result.Verdicts, of(baseline))
	}
	change := Change{Figure: "verdict", Baseline: string(usual(baseline)), Candidate: string(usual(candidate)), Standing: result.Passed}
	switch {
	case isWorse(usual) && usual(baseline) != result.Inconclusive && usual(candidate) != result.Inconclusive:
		change.Standing = result.Failed
	case isWorse(usual):
		change.Standing = result.Unknown
	case isWorse(worst) && worst(candidate) != result.Inconclusive:
		change.Standing, c.badRuns = result.Unknown, true
		c.note("A run of the candidate had the verdict %s, and none of the baseline's did.", worst(candidate))
	}
	c.Changes = append(c.Changes, change)
}
