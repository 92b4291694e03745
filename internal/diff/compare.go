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
	// risk is the chance of a false alarm, and also the chance of passing a real regression.
	risk = 0.05
	// requestsRisk is the part of the risk of a false alarm that goes to named requests, if there are several.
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
	judged   bool // there were enough valid runs to judge by
	badRuns  bool // the candidate was down or far worse in some run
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
	c.Comparison = Comparison{
		Label:    runs[candidate][0].Label,
		Standing: result.Passed,
		Changes:  []Change{},
		Notes:    append([]string{}, c.trials.notes...),
	}
	if c.trials.mostlyTimed() && bothHaveSome(allShared.timedSamples(c.trials.timed)) {
		c.chooseMethod(paired)
		c.compareAll()
	} else {
		c.compareFailuresAlone()
	}
	if c.trials.wasDown {
		c.Standing = result.Unknown
		c.badRuns = true
	}
	for _, change := range c.Changes {
		c.Standing = worse(c.Standing, change.Standing)
	}
	for _, request := range c.Requests {
		c.Standing = worse(c.Standing, request.Standing)
	}
	return c.Comparison
}

// worse returns the standing that decides: a failure outweighs an inconclusive one, which outweighs a pass.
func worse(a, b result.Standing) result.Standing {
	order := []result.Standing{NotJudged, result.Passed, result.Unknown, result.Failed}
	return order[max(slices.Index(order, a), slices.Index(order, b))]
}

func (c *comparer) chooseMethod(paired bool) {
	c.method = chooseMethod(c.trials.timed, paired)
	c.Method = c.method.name
	if c.method.single {
		c.margins = Margins{2 * c.margins.Ratio, 2 * c.margins.MS, 2 * c.margins.Success}
		c.note("With one run on each side, the variation between runs is not known, so the margins are doubled. " +
			"For a surer comparison, give a folder of runs for each side.")
	}
	if c.method.tooShort() {
		c.note("A run is too short to show how much its figures vary. Make it last two seconds or more.")
	}
}

// compareFailuresAlone is used when too few runs are valid for a pass.
// A candidate that was up in only some of its runs can still be found to have regressed.
func (c *comparer) compareFailuresAlone() {
	c.Method = "too few valid runs"
	c.Standing = result.Unknown
	samples := allShared.samples(c.trials.counted)
	wasEverUp := slices.ContainsFunc(c.trials.counted[candidate], func(t *trial) bool { return !t.HasNoAnswer() })
	if bothHaveSome(samples) && wasEverUp {
		if m := c.successOf(samples, risks{risk, risk}); m.standing() == result.Failed {
			c.Changes = append(c.Changes, m.change(result.Failed))
		}
	}
}

func (c *comparer) compareAll() {
	timed := allShared.timedSamples(c.trials.timed)
	counted := allShared.samples(c.trials.counted)
	gated := c.enoughCallsFor(timed)
	// The risk of a false alarm is shared among the figures, so that it holds for all of them together.
	figures := len(gated) + 2 // with success and amplification
	r := risks{low: risk / float64(figures), high: risk}
	requests := len(c.trials.all[baseline][0].shared)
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

	c.judged = total(counted[baseline]).failure() <= 0.5
	if !c.judged {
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
	if standing != result.Failed && c.checkForBadRuns(m.figure, allShared, m.name) {
		standing = result.Unknown
	}
	c.Changes = append(c.Changes, m.change(standing))
}

// addIfFarWorse handles a percentile for which single runs have too few calls to pass it.
// It can still fail, if all calls together and most runs show that it has at least doubled.
func (c *comparer) addIfFarWorse(f figure, samples [2][]sample, r risks) {
	pools := [2]sample{pooled(samples[baseline]), pooled(samples[candidate])}
	if min(pools[baseline].timed, pools[candidate].timed) < f.fewestPooled() {
		return
	}
	byCalls := percentileChange(pools[baseline], pools[candidate], f.percentile, r)
	byRuns := c.method.bound(f, samples, r)
	m := f.move(f.of(pools[baseline]), f.of(pools[candidate]), byCalls.covering(byRuns), c.margins)
	least := max(m.limit, math.Log1p(max(1, medianNoiseMS/m.before)))
	if byCalls.low > least && byRuns.estimate > least {
		c.add(m)
	}
}

// enoughCallsFor returns the percentiles above which every run has about ten calls or more.
func (c *comparer) enoughCallsFor(samples [2][]sample) []figure {
	fewest := slices.MinFunc(slices.Concat(samples[:]...), func(a, b sample) int { return cmp.Compare(a.timed, b.timed) }).timed
	at := slices.IndexFunc(percentiles, func(f figure) bool { return fewest < f.callsFor(9) })
	if at < 0 {
		return percentiles
	}
	c.note("%s and above can fail only if they at least double. To judge them against the margin, each run needs %s calls.",
		percentiles[at].name, human.Count(percentiles[at].callsFor(10)))
	return percentiles[:at]
}

// successOf compares success over all calls together, since a median over runs does not show
// an outage in a few of them. Either the runs or the calls can show a fall.
func (c *comparer) successOf(samples [2][]sample, r risks) movement {
	bounds := c.method.boundSuccess(samples, r)
	bounds.low = max(bounds.low, c.method.boundFailures(samples, r).low)
	return success.move(total(samples[baseline]).success(), total(samples[candidate]).success(), bounds, c.margins)
}

// compareVerdicts fails a candidate that usually ends worse off after the fault, and does not pass one that ever does.
func (c *comparer) compareVerdicts() {
	var ranks [2][]int
	for side, runs := range c.trials.timed {
		for _, run := range runs {
			if run.Analysis.Verdict == nil {
				return
			}
			ranks[side] = append(ranks[side], run.Analysis.Verdict.Rank())
		}
		slices.Sort(ranks[side])
	}
	usual := func(side int) result.Verdict { return result.Verdicts[ranks[side][len(ranks[side])/2]] }
	worst := func(side int) result.Verdict { return result.Verdicts[slices.Max(ranks[side])] }
	isWorse := func(of func(int) result.Verdict) bool {
		return of(candidate).Rank() > of(baseline).Rank()
	}
	change := Change{
		Figure:    "verdict",
		Baseline:  string(usual(baseline)),
		Candidate: string(usual(candidate)),
		Standing:  result.Passed,
	}
	switch {
	case isWorse(usual) && usual(baseline) != result.Inconclusive && usual(candidate) != result.Inconclusive:
		change.Standing = result.Failed
	case isWorse(usual):
		change.Standing = result.Unknown
	case isWorse(worst) && worst(candidate) != result.Inconclusive:
		change.Standing = result.Unknown
		c.badRuns = true
		c.note("A run of the candidate had the verdict %s, and none of the baseline's did.", worst(candidate))
	}
	c.Changes = append(c.Changes, change)
}
