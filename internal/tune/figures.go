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

// maxAttempts bounds one simulated run, at about ten seconds of work.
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
	// Meets says that it passed every threshold on every seed. Thresholds holds its worst try at each.
	Meets      bool               `json:"meets"`
	Thresholds []result.Judgement `json:"thresholds,omitempty"`

	misses           []float64 // of each threshold
	attempts         int64     // simulated so far
	neverRetried     float64   // the share of calls that failed in a way that the policy does not retry
	afterHeaders     float64   // and the share that failed once the library's retries had ended
	early            float64   // retries that came before their Retry-After, per call
	goodput          float64
	overrunMS        float64 // the longest that calls went on after the load
	closed, cutShort bool
}

// simulate runs policy on the nth seed.
func simulate(ctx context.Context, s *scenario.Scenario, policy retry.Policy, n int) *result.Run {
	own := *s
	own.Seed, own.Policies, own.MaxAttempts = s.Seed+uint64(n), []retry.Policy{policy}, maxAttempts
	return engine.Simulate(ctx, &own, policy)
}

// extend runs the policy on more seeds, until it has had so many.
func (f *Figures) extend(ctx context.Context, s *scenario.Scenario, policy retry.Policy, seeds int) {
	for f.Seeds < seeds && !f.cutShort {
		f.add(s, simulate(ctx, s, policy, f.Seeds))
	}
}

func (f *Figures) add(s *scenario.Scenario, run *result.Run) {
	f.Seeds++
	toMean := func(mean *float64, figure *float64) {
		if figure != nil {
			*mean += (*figure - *mean) / float64(f.Seeds)
		}
	}
	perCall := func(count int64) *float64 { return result.Ratio(float64(count), float64(run.Calls.Scheduled)) }
	toMean(&f.Success, run.Analysis.Success)
	toMean(&f.Amplification, run.Analysis.Amplification)
	toMean(&f.goodput, result.Ratio(float64(run.Calls.Succeeded), run.LoadMS/1000))
	toMean(&f.neverRetried, perCall(run.Calls.GaveUp[retry.NotRetryable.String()]))
	toMean(&f.afterHeaders, perCall(run.Calls.GaveUp[retry.AfterHeaders.String()]))
	toMean(&f.early, perCall(run.Server.EarlyRetries))
	toMean(&f.WritesTwice, perCall(run.Server.WritesTwice))
	if p99, atLeast := p99Of(s, run); p99 != nil {
		f.P99MS, f.P99AtLeast = cmp.Or(f.P99MS, new(*p99)), f.P99AtLeast || atLeast
		toMean(f.P99MS, p99)
	}
	if sync := run.Analysis.Sync; sync != nil || f.Sync != nil { // a seed with no herd counts as 0
		f.Sync = cmp.Or(f.Sync, new(0.0))
		toMean(f.Sync, cmp.Or(sync, new(0.0)))
	}
	if verdict := run.Analysis.Verdict; verdict != nil && (f.Verdict == nil || verdict.Rank() > f.Verdict.Rank()) {
		f.Verdict = new(*verdict) // a pointer into the run would keep all of it in memory
	}
	if f.Seeds == 1 {
		f.Thresholds, f.misses = slices.Clone(run.Thresholds), make([]float64, len(s.Thresholds))
	}
	for i, j := range run.Thresholds {
		if s.Thresholds[i].Worse(j, f.Thresholds[i]) {
			f.Thresholds[i] = j
		}
		f.misses[i] = s.Thresholds[i].Miss(f.Thresholds[i])
	}
	f.attempts += run.Attempts.Total
	f.overrunMS = max(f.overrunMS, run.DurationMS-run.LoadMS)
	f.cutShort, f.closed = run.CutShort(), s.Load.Closed()
	f.Meets = f.miss() == 0
}

// p99Of counts the calls that never ended as the slowest, or a client that hangs would pass for a quick one.
func p99Of(s *scenario.Scenario, run *result.Run) (ms *float64, atLeast bool) {
	ended := run.Histograms[result.Call]
	calls := ended.Count() + run.Counted(run.Calls).Cancelled
	switch rank := hist.Rank(99, calls); {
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

func (f *Figures) sync() float64 { return *cmp.Or(f.Sync, new(0.0)) }

// miss is how far the policy is from meeting the constraints.
func (f *Figures) miss() (total float64) {
	if f.cutShort {
		return math.Inf(1)
	}
	for _, miss := range f.misses {
		total += miss
	}
	return total
}

// firstMiss names a threshold that was not met, and the figure.
func (f *Figures) firstMiss() string {
	at := slices.IndexFunc(f.misses, func(miss float64) bool { return miss > 0 })
	if at < 0 {
		return "the end of the run, which took too many attempts"
	}
	return f.Thresholds[at].Threshold + ", with " + figureText(f.Thresholds[at])
}

// unnoticedMS is a latency that users do not notice. Counting from it keeps 1ms from seeming far better than 10ms.
const unnoticedMS = 100

// cost weighs the figures, in points of success. A point is worth a fifth more
// attempts, twice the p99, or 5% of a closed loop's goodput.
func (f *Figures) cost() float64 {
	cost := 100*(1-f.Success) + math.Log(max(1, f.Amplification))/math.Log(1.2) + 1000*f.WritesTwice
	if f.P99MS != nil {
		cost += math.Log2(*f.P99MS + unnoticedMS)
	}
	if f.closed { // clients that sleep make fewer calls, and would pass for successful
		cost -= math.Log(f.goodput+1e-3) / math.Log(1.05)
	}
	if !f.Meets {
		cost += 5
	}
	if f.cutShort || f.verdictIs(result.Metastable) {
		cost += 100
	}
	return cost
}
