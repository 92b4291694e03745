package gate

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/aclements/go-moremath/stats"

	"stampede/internal/human"
	"stampede/internal/result"
	"stampede/internal/spec"
)

// risk is the chance of calling a regression that is none, and of passing one that is.
const risk = 0.05

// Margins is how much worse a candidate may be, and still pass.
type Margins struct {
	Ratio   float64 // of latency and of amplification
	MS      float64 // latency must also be worse by this
	Success float64 // in share of calls
}

// ParseMargins reads margins such as 10%, 1ms and 0.5pt, which are the defaults.
func ParseMargins(texts []string) (m Margins, err error) {
	m = Margins{Ratio: 0.1, MS: 1, Success: 0.005}
	for text := range strings.SplitSeq(strings.Join(texts, ","), ",") {
		if points, isPoints := strings.CutSuffix(text, "pt"); isPoints {
			m.Success, err = spec.Share(points + "%")
		} else if percent, isPercent := strings.CutSuffix(text, "%"); isPercent {
			m.Ratio, err = spec.Amount(percent)
			m.Ratio /= 100
		} else if d, timeErr := spec.Duration(text); timeErr == nil {
			m.MS = result.MS(d)
		} else if text != "" {
			m.Ratio, err = spec.Share(text)
		}
		if err != nil {
			return m, err
		}
	}
	return m, nil
}

// Comparison is one policy's runs on the two sides of a diff.
type Comparison struct {
	Label    string          `json:"label"`
	Method   string          `json:"method"`
	Standing result.Standing `json:"standing"`
	Changes  []Change        `json:"changes"`
	Notes    []string        `json:"notes"`
	// MoreRuns on each side would probably settle an inconclusive comparison.
	MoreRuns int  `json:"more_runs,omitempty"`
	judged   bool // it had the data to go by
}

// Change is how one figure moved. Its numbers are fractions: of the baseline,
// or for success, of the calls. A nil bound is none.
type Change struct {
	Figure    string          `json:"figure"`
	Baseline  string          `json:"baseline"`
	Candidate string          `json:"candidate"`
	Change    *float64        `json:"change"`
	Low       *float64        `json:"low"`
	High      *float64        `json:"high"`
	Margin    float64         `json:"margin"`
	InPoints  bool            `json:"in_points"`
	Standing  result.Standing `json:"standing"`
}

// Compare judges candidate runs against baseline runs. The unit is a run,
// since requests within one are too alike to count as separate evidence. If
// paired, the runs at each index were made one right after the other.
func Compare(baseline, candidate []*result.Run, paired bool, margins Margins) Comparison {
	c := Comparison{Label: candidate[0].Label, Changes: []Change{}, Notes: []string{}}
	baselines, candidates := len(baseline), len(candidate)
	// What spoiled the rest may be the very regression.
	if baseline, candidate = c.keepValid(baseline, candidate, paired); 2*len(baseline) <= baselines || 2*len(candidate) <= candidates {
		c.Standing, c.Method = result.Unknown, "too few valid runs"
		return c
	}
	var sides [2][]sample
	fewest := int64(math.MaxInt64)
	for i, runs := range [][]*result.Run{baseline, candidate} {
		for _, run := range runs {
			sides[i], fewest = append(sides[i], sampleOf(run)), min(fewest, run.Histograms[result.Call].Count())
		}
	}
	gated := c.enoughCallsFor(fewest)
	bound := c.chooseMethod(baseline, candidate, sides, paired, risks{low: risk / float64(len(gated)), high: risk}, &margins)
	for _, f := range gated {
		c.Changes = append(c.Changes, c.judge(f, sides, bound(f), margins))
	}
	c.compareVerdicts(baseline, candidate)

	healthy := successFigure.typical(sides[0]) >= 0.5
	if !healthy {
		c.Notes = append(c.Notes, "Most of the baseline's calls failed, so its latency is that of errors.")
	}
	if c.Standing, c.judged = result.Passed, healthy; !healthy || gated[0].percentile == 0 {
		c.Standing = result.Unknown
	}
	for _, change := range c.Changes {
		c.Standing = Worse(c.Standing, change.Standing)
	}
	return c
}

// Worse returns the standing that decides: a failure, or else a lack of answer.
func Worse(a, b result.Standing) result.Standing {
	order := []result.Standing{result.Passed, result.Unknown, result.Failed}
	return order[max(slices.Index(order, a), slices.Index(order, b))]
}

// keepValid leaves out runs that did not have the load asked for, and their partners.
func (c *Comparison) keepValid(baseline, candidate []*result.Run, paired bool) (validBaseline, validCandidate []*result.Run) {
	flaw := func(run *result.Run) string {
		if run.CutShort() {
			return cmp.Or(run.NoAnswer, run.Stopped)
		}
		return run.Flaw()
	}
	keep := func(runs, partners []*result.Run, side string) (valid []*result.Run) {
		for i, run := range runs {
			if note := fmt.Sprintf("A run of the %s is left out: %s.", side, flaw(run)); flaw(run) != "" && !slices.Contains(c.Notes, note) {
				c.Notes = append(c.Notes, note)
			}
			if flaw(run) == "" && (!paired || flaw(partners[i]) == "") {
				valid = append(valid, run)
			}
		}
		return valid
	}
	return keep(baseline, candidate, "baseline"), keep(candidate, baseline, "candidate")
}

func (c *Comparison) enoughCallsFor(fewest int64) []figure {
	noted := false
	return slices.DeleteFunc(slices.Clone(figures), func(f figure) bool {
		tooFew := 10*fewest < 9*f.callsNeeded()
		if tooFew && !noted {
			noted, c.Notes = true, append(c.Notes, fmt.Sprintf("%s and above are not gated: that takes %s calls in each run.", f.name, human.Count(f.callsNeeded())))
		}
		return tooFew
	})
}

func (c *Comparison) chooseMethod(baseline, candidate []*result.Run, sides [2][]sample, paired bool, r risks, margins *Margins) func(figure) interval {
	switch {
	case paired && len(baseline) > 1:
		c.Method = human.Plural(len(baseline), "interleaved pair") + " of runs"
		return func(f figure) interval {
			differences := f.costs(sides[1])
			for i, cost := range f.costs(sides[0]) {
				differences[i] -= cost
			}
			return signTest(differences, r)
		}
	case len(baseline) > 1 || len(candidate) > 1:
		c.Method = fmt.Sprintf("%s against %d", human.Plural(len(baseline), "run"), len(candidate))
		return func(f figure) interval { return welch(f.costs(sides[0]), f.costs(sides[1]), r) }
	}
	c.Method, margins.Ratio, margins.MS, margins.Success = "one run a side, in blocks of time", 2*margins.Ratio, 2*margins.MS, 2*margins.Success
	c.Notes = append(c.Notes, "With one run a side, noise between runs is not covered, and the margins are doubled. A folder of runs on each side is surer.")
	before, blocksBefore := resampled(baseline[0])
	after, blocksAfter := resampled(candidate[0])
	if before == nil || after == nil {
		c.Notes = append(c.Notes, "A run is too short to show its own noise; make it last two seconds or more.")
	}
	return func(f figure) interval {
		change := f.cost(sides[1][0]) - f.cost(sides[0][0])
		if before == nil || after == nil {
			return studentT(change, 0, 0, r)
		}
		return studentT(change, stats.Variance(f.costs(before))+stats.Variance(f.costs(after)), float64(min(blocksBefore, blocksAfter)-1), r)
	}
}

func (c *Comparison) judge(f figure, sides [2][]sample, bounds interval, margins Margins) Change {
	before := f.typical(sides[0])
	change := Change{Figure: f.name, Baseline: f.format(before), Candidate: f.format(f.typical(sides[1])), InPoints: f.absolute, Margin: margins.Ratio}
	if f.percentile > 0 {
		change.Margin = max(margins.Ratio, margins.MS/before)
	}
	limit := math.Log1p(change.Margin)
	change.Change, change.Low, change.High = finite(math.Expm1, bounds.estimate), finite(math.Expm1, bounds.low), finite(math.Expm1, bounds.high)
	if negate := func(x float64) float64 { return 0 - x }; f.absolute {
		limit, change.Margin = margins.Success, -margins.Success
		change.Change, change.Low, change.High = finite(negate, bounds.estimate), finite(negate, bounds.high), finite(negate, bounds.low)
	}
	switch {
	case bounds.low > limit:
		change.Standing = result.Failed
	case bounds.high <= limit:
		change.Standing = result.Passed
	default:
		// An interval narrows with the root of the number of runs.
		runs := float64(min(len(sides[0]), len(sides[1])))
		reach := map[bool]float64{true: bounds.high, false: bounds.low}[bounds.estimate <= limit]
		tooWide := (reach - bounds.estimate) / (limit - bounds.estimate)
		needed := runs * tooWide * tooWide
		if runs == 1 {
			needed = 5
		}
		change.Standing, c.MoreRuns = result.Unknown, max(c.MoreRuns, int(min(1000, math.Ceil(max(1, needed-runs)))))
	}
	return change
}

func finite(convert func(float64) float64, x float64) *float64 {
	if y := convert(x); !math.IsInf(x, 0) && !math.IsInf(y, 0) {
		return &y
	}
	return nil
}

// compareVerdicts fails a candidate that usually ends worse off after the fault.
func (c *Comparison) compareVerdicts(baseline, candidate []*result.Run) {
	var usual [2]int
	for i, runs := range [][]*result.Run{baseline, candidate} {
		var ranks []int
		for _, run := range runs {
			if run.Analysis.Verdict == nil {
				return
			}
			ranks = append(ranks, max(0, slices.Index(result.Verdicts, *run.Analysis.Verdict)))
		}
		usual[i] = slices.Sorted(slices.Values(ranks))[len(ranks)/2]
	}
	change := Change{Figure: "verdict", Baseline: string(result.Verdicts[usual[0]]), Candidate: string(result.Verdicts[usual[1]]), Standing: result.Passed}
	if usual[1] > usual[0] {
		if change.Standing = result.Failed; result.Verdicts[usual[0]] == result.Inconclusive || result.Verdicts[usual[1]] == result.Inconclusive {
			change.Standing = result.Unknown
		}
	}
	c.Changes = append(c.Changes, change)
}
