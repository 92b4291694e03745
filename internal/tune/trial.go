package tune

import (
	"cmp"
	"context"
	"math"
	"slices"

	"stampede/internal/result"
	"stampede/internal/retry"
	"stampede/internal/runner"
	"stampede/internal/scenario"
)

// maxAttempts bounds one simulated run, at about ten seconds of work.
const maxAttempts = 30_000_000

// Trial is how one policy did: its mean figures over the seeds, and its worst verdict.
type Trial struct {
	Policy        string          `json:"policy"`
	Seeds         int             `json:"seeds"`
	Success       float64         `json:"success"`
	Amplification float64         `json:"amplification"`
	P99MS         *float64        `json:"p99_ms"`
	Verdict       *result.Verdict `json:"verdict"`
	// Meets says that it passed every threshold on every seed. Thresholds holds its worst try at each.
	Meets      bool               `json:"meets"`
	Thresholds []result.Judgement `json:"thresholds,omitempty"`
	Safe       *Safe              `json:"safe,omitempty"`

	policy           retry.Policy
	candidate        *candidate // nil unless the search made it
	twice            float64    // writes done twice, per call
	misses           []float64  // of each threshold
	attempts         int64      // simulated so far
	neverRetried     float64    // the share of calls that failed in a way that the policy does not retry
	goodput          float64
	closed, cutShort bool
}

func newTrial(policy retry.Policy, c *candidate) *Trial {
	return &Trial{Policy: policy.String(), policy: policy, candidate: c}
}

// simulate runs policy on the nth seed.
func simulate(ctx context.Context, s *scenario.Scenario, policy retry.Policy, n int) *result.Run {
	own := *s
	own.Seed, own.Policies, own.MaxAttempts = s.Seed+uint64(n), []retry.Policy{policy}, maxAttempts
	return runner.Simulate(ctx, &own, policy)
}

// extend runs the trial on more seeds, until it has had so many.
func (t *Trial) extend(ctx context.Context, s *scenario.Scenario, seeds int) {
	for t.Seeds < seeds && !t.cutShort {
		t.add(s, simulate(ctx, s, t.policy, t.Seeds))
	}
}

func (t *Trial) add(s *scenario.Scenario, run *result.Run) {
	t.Seeds++
	toMean := func(mean *float64, figure *float64) {
		if figure != nil {
			*mean += (*figure - *mean) / float64(t.Seeds)
		}
	}
	toMean(&t.Success, run.Analysis.Success)
	toMean(&t.Amplification, run.Analysis.Amplification)
	toMean(&t.goodput, result.Ratio(float64(run.Calls.Succeeded), run.LoadMS/1000))
	toMean(&t.neverRetried, result.Ratio(float64(run.Calls.GaveUp[retry.NotRetryable.String()]), float64(run.Calls.Scheduled)))
	toMean(&t.twice, result.Ratio(float64(run.Server.WritesTwice), float64(run.Calls.Scheduled)))
	if p99 := run.LatencyMS[result.Call].P99; p99 != nil {
		t.P99MS = cmp.Or(t.P99MS, new(*p99))
		toMean(t.P99MS, p99)
	}
	if rank(run.Analysis.Verdict) >= rank(t.Verdict) {
		t.Verdict = cmp.Or(run.Analysis.Verdict, t.Verdict)
	}
	if t.Seeds == 1 {
		t.Thresholds, t.misses = run.Thresholds, make([]float64, len(s.Thresholds))
	}
	for i, j := range run.Thresholds {
		if miss := s.Thresholds[i].Miss(j); miss > t.misses[i] {
			t.Thresholds[i], t.misses[i] = j, miss
		}
	}
	t.attempts, t.cutShort, t.closed = t.attempts+run.Attempts.Total, run.CutShort(), s.Load.Closed()
	t.Meets = t.miss() == 0
}

func rank(v *result.Verdict) int {
	if v == nil {
		return 0
	}
	return slices.Index(result.Verdicts, *v)
}

// miss is how far the trial is from meeting the constraints.
func (t *Trial) miss() (total float64) {
	if t.cutShort {
		return math.Inf(1)
	}
	for _, miss := range t.misses {
		total += miss
	}
	return total
}

// cost weighs what the constraints leave open, in points of success. A point is
// worth a fifth more attempts, twice the p99, or 5% of a closed loop's goodput.
func (t *Trial) cost() float64 {
	const unnoticedMS = 100
	cost := 100*(1-t.Success) + math.Log(max(1, t.Amplification))/math.Log(1.2) + 1000*t.twice
	if t.P99MS != nil {
		cost += math.Log2(*t.P99MS + unnoticedMS)
	}
	if t.closed { // clients that sleep make fewer calls, and would pass for successful
		cost -= math.Log(t.goodput+1e-3) / math.Log(1.05)
	}
	if v := t.Verdict; v != nil && *v == result.Metastable {
		cost += 100
	}
	return cost
}

// manners settles near ties in favour of the policy that does least harm in an
// outage other than the one simulated.
func (t *Trial) manners() (cost float64) {
	c := t.candidate
	if c == nil {
		return 0
	}
	if !c.jitters() {
		cost++
	} else if c.strategy() == "decorrelated" { // which no library has
		cost += 0.9
	}
	return cost + map[retry.HintMode]float64{retry.ExactHint: 0.2, retry.IgnoreHint: 2}[hintModes[c[byHint]]] + 0.02*float64(c.retries())
}

// better orders trials from the best.
func better(a, b *Trial) int {
	return cmp.Or(cmp.Compare(a.miss(), b.miss()), cmp.Compare(a.cost()+a.manners(), b.cost()+b.manners()))
}
