package tune

import (
	"cmp"
	"context"
	"math"
	"slices"

	"stampede/internal/engine"
	"stampede/internal/hist"
	"stampede/internal/human"
	"stampede/internal/result"
	"stampede/internal/retry"
	"stampede/internal/scenario"
)

// maxAttempts limits one simulated run, to about ten seconds of work.
const maxAttempts = 30_000_000

// Figures are how one policy did in one case: its means over the seeds, and its worst verdict.
type Figures struct {
	Case          CaseName `json:"case"`
	Seeds         int      `json:"seeds"`
	Success       float64  `json:"success"`
	Amplification float64  `json:"amplification"`
	P99MS         *float64 `json:"p99_ms"`
	// P99AtLeast says that over 1% of calls had not ended when the run did, so the true p99 is higher.
	P99AtLeast bool            `json:"p99_at_least"`
	Sync       *float64        `json:"sync"`
	Verdict    *result.Verdict `json:"verdict"`
	// WritesTwice is how many writes the server did a second time, per call.
	WritesTwice float64 `json:"writes_twice"`
	// Meets says that the policy passed every threshold on every seed.
	Meets bool `json:"meets"`
	// Thresholds holds the worst result of each threshold over the seeds.
	Thresholds []result.Judgement `json:"thresholds,omitempty"`

	samples      []sample  // one for each seed
	misses       []float64 // how far each threshold was missed; zero if it passed
	attempts     int64     // simulated so far
	neverRetried float64   // the share of calls that failed in a way that the policy does not retry
	afterHeaders float64   // the share of calls that failed too late for the library to retry them
	earlyRetries float64   // retries that came before their Retry-After, per call
	goodput      float64   // successful calls a second
	overrunMS    float64   // the longest that calls went on after the load had ended
	closedLoop   bool
	cutShort     bool // a run was stopped before its end
}

// sample holds the figures of one run by which real and simulated runs are compared. A missing figure is zero.
type sample struct {
	success, amplification, p99MS float64
	verdict                       result.Verdict
}

func sampleOf(run *result.Run) sample {
	return sample{
		success:       valueOrZero(run.Analysis.Success),
		amplification: valueOrZero(run.Analysis.Amplification),
		p99MS:         valueOrZero(run.LatencyMS[result.Call].P99),
		verdict:       valueOrZero(run.Analysis.Verdict),
	}
}

func valueOrZero[T any](pointer *T) T { return *cmp.Or(pointer, new(T)) }

// simulate runs the policy on the nth seed, counted from the scenario's own.
func simulate(ctx context.Context, s *scenario.Scenario, policy retry.Policy, n int) *result.Run {
	variant := *s
	variant.Seed += uint64(n)
	variant.Policies = []retry.Policy{policy}
	variant.MaxAttempts = maxAttempts
	return engine.Simulate(ctx, &variant, policy)
}

// runSeeds simulates the policy on more seeds, until it has had so many.
func (f *Figures) runSeeds(ctx context.Context, s *scenario.Scenario, policy retry.Policy, seeds int) {
	for f.Seeds < seeds && !f.cutShort {
		f.add(s, simulate(ctx, s, policy, f.Seeds))
	}
}

// add counts one more run of s. It keeps no pointer into the run, which would keep all of the run in memory.
func (f *Figures) add(s *scenario.Scenario, run *result.Run) {
	f.Seeds++
	f.samples = append(f.samples, sampleOf(run))
	f.attempts += run.Attempts.Total
	f.overrunMS = max(f.overrunMS, run.DurationMS-run.LoadMS)
	f.cutShort = run.CutShort()
	f.closedLoop = s.Load.Closed()
	f.addToMeans(s, run)
	f.keepWorst(s, run)
	f.Meets = f.miss() == 0
}

func (f *Figures) addToMeans(s *scenario.Scenario, run *result.Run) {
	update := func(mean, figure *float64) {
		if figure != nil {
			*mean += (*figure - *mean) / float64(f.Seeds)
		}
	}
	perCall := func(count int64) *float64 { return result.Ratio(float64(count), float64(run.Calls.Scheduled)) }
	update(&f.Success, run.Analysis.Success)
	update(&f.Amplification, run.Analysis.Amplification)
	update(&f.goodput, result.Ratio(float64(run.Calls.Succeeded), run.LoadMS/1000))
	update(&f.neverRetried, perCall(run.Calls.GaveUp[retry.NotRetryable.String()]))
	update(&f.afterHeaders, perCall(run.Calls.GaveUp[retry.AfterHeaders.String()]))
	update(&f.earlyRetries, perCall(run.Server.EarlyRetries))
	update(&f.WritesTwice, perCall(run.Server.WritesTwice))
	if p99, atLeast := p99Of(s, run); p99 != nil {
		f.P99MS = cmp.Or(f.P99MS, new(*p99))
		f.P99AtLeast = f.P99AtLeast || atLeast
		update(f.P99MS, p99)
	}
	if run.Analysis.Sync != nil || f.Sync != nil { // a seed with no herd counts as 0
		f.Sync = cmp.Or(f.Sync, new(0.0))
		update(f.Sync, new(valueOrZero(run.Analysis.Sync)))
	}
}

// keepWorst keeps the run's verdict, and its result for each threshold, where they are the worst so far.
func (f *Figures) keepWorst(s *scenario.Scenario, run *result.Run) {
	verdict := run.Analysis.Verdict
	if verdict != nil && (f.Verdict == nil || verdict.Rank() > f.Verdict.Rank()) {
		f.Verdict = new(*verdict)
	}
	if f.Seeds == 1 {
		f.Thresholds = slices.Clone(run.Thresholds)
		f.misses = make([]float64, len(s.Thresholds))
	}
	for i, j := range run.Thresholds {
		if s.Thresholds[i].Worse(j, f.Thresholds[i]) {
			f.Thresholds[i] = j
		}
		f.misses[i] = s.Thresholds[i].Miss(f.Thresholds[i])
	}
}

// p99Of counts the calls that never ended as the slowest. Otherwise a client that hangs would look fast.
func p99Of(s *scenario.Scenario, run *result.Run) (ms *float64, atLeast bool) {
	ended := run.Histograms[result.Call]
	calls := ended.Count() + run.Counted(run.Calls).Cancelled
	rank := hist.Rank(99, calls)
	switch {
	case calls == 0:
		return nil, false
	case rank > ended.Count():
		return new(result.MS(s.Drain)), true
	default:
		return new(result.MS(ended.AtRank(rank))), false
	}
}

// P99Text writes the p99 as the tables and sentences do.
func (f *Figures) P99Text() string {
	if f.P99AtLeast {
		return ">" + human.MS(*f.P99MS)
	}
	return human.Or(f.P99MS, human.MS)
}

func (f *Figures) verdictIs(verdicts ...result.Verdict) bool {
	return f.Verdict != nil && slices.Contains(verdicts, *f.Verdict)
}

func (f *Figures) sync() float64 { return valueOrZero(f.Sync) }

// miss is how far the policy is from meeting the constraints.
func (f *Figures) miss() float64 {
	if f.cutShort {
		return math.Inf(1)
	}
	var total float64
	for _, miss := range f.misses {
		total += miss
	}
	return total
}

// firstMiss names a threshold that was not met, and its figure. It is worded to follow "misses".
func (f *Figures) firstMiss() string {
	at := slices.IndexFunc(f.misses, func(miss float64) bool { return miss > 0 })
	if at < 0 {
		return "the constraints, because the run took too many attempts to finish"
	}
	return f.Thresholds[at].Threshold + ", with " + figureText(f.Thresholds[at])
}

// unnoticedMS is a latency that users do not notice. Adding it keeps 1ms from seeming far better than 10ms.
const unnoticedMS = 100

// The costs that are not on a sliding scale, in points.
const (
	missCost       = 5
	metastableCost = 100
)

// cost weighs the figures, in points. One point is one percentage point of success, a fifth
// more attempts, twice the p99, 5% of a closed loop's goodput, or one write done twice in 1,000 calls.
func (f *Figures) cost() float64 {
	cost := 100 * (1 - f.Success)
	cost += math.Log(max(1, f.Amplification)) / math.Log(1.2)
	cost += 1000 * f.WritesTwice
	if f.P99MS != nil {
		cost += math.Log2(*f.P99MS + unnoticedMS)
	}
	if f.closedLoop { // clients that sleep make fewer calls, and would otherwise look successful
		cost -= math.Log(f.goodput+1e-3) / math.Log(1.05)
	}
	if !f.Meets {
		cost += missCost
	}
	if f.cutShort || f.verdictIs(result.Metastable) {
		cost += metastableCost
	}
	return cost
}
