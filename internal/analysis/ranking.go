package analysis

import (
	"cmp"
	"math"
	"slices"

	"stampede/internal/result"
)

// criterion is one way in which a policy can beat another.
type criterion int

// In order of importance.
const (
	byDoubleWrites criterion = iota
	byVerdict
	bySuccess
	byAttempts
	byLatency
	criteria
)

// cost is lower for the better run.
func (c criterion) cost(run *result.Run) float64 {
	switch c {
	case byDoubleWrites:
		return float64(writesTwice(run))
	case byVerdict:
		return float64(rank(verdictOf(run)))
	case bySuccess:
		return 1 - value(run.Analysis.Success)
	case byAttempts:
		return value(run.Analysis.Amplification)
	default:
		return value(run.LatencyMS[result.Call].P99)
	}
}

// beats reports whether a is better than b by more than both chance and triviality.
func (c criterion) beats(a, b *result.Run) bool {
	better, worse := c.cost(a), c.cost(b)
	gain := worse - better
	calls := float64(max(1, min(a.Calls.Scheduled, b.Calls.Scheduled)))
	switch c {
	case byDoubleWrites:
		return gain > 0 && (better == 0 || gain > 3*math.Sqrt(better+worse))
	case byVerdict:
		return gain > 0 && verdictOf(a) != result.Inconclusive && verdictOf(b) != result.Inconclusive && bySuccess.cost(a) < bySuccess.cost(b)
	case bySuccess:
		return gain > max(0.02, 2.5*math.Sqrt((better*(1-better)+worse*(1-worse))/calls))
	case byAttempts:
		return gain > max(0.05*better, 2.5*math.Sqrt((retriesVariance(a)+retriesVariance(b))/calls))
	default:
		return calls >= 500 && gain > max(0.5*better, 50) // with fewer calls, p99 is a handful of samples
	}
}

func retriesVariance(run *result.Run) float64 {
	var calls, sum, squares float64
	for retries, count := range run.Calls.ByRetries {
		n, r := float64(count), float64(retries)
		calls, sum, squares = calls+n, sum+n*r, squares+n*r*r
	}
	calls = max(1, calls)
	return squares/calls - sum*sum/(calls*calls)
}

func verdictOf(run *result.Run) result.Verdict {
	return *cmp.Or(run.Analysis.Verdict, new(result.Inconclusive))
}

func writesTwice(run *result.Run) int64 {
	if run.Server == nil {
		return 0
	}
	return run.Server.WritesTwice
}

// ranking is the outcome of a comparison.
type ranking struct {
	best []*result.Run
	// worst lost by the most on decisive, the first criterion to tell any runs
	// apart. It is nil in a tie.
	worst    *result.Run
	decisive criterion
	final    criterion // the last criterion to narrow best
}

func rankRuns(runs []*result.Run) ranking {
	r := ranking{best: slices.Clone(runs)}
	for c := range criteria {
		order := func(a, b *result.Run) int { return cmp.Compare(c.cost(a), c.cost(b)) }
		leader, before := slices.MinFunc(r.best, order), len(r.best)
		var beaten []*result.Run
		r.best = slices.DeleteFunc(r.best, func(run *result.Run) bool {
			if c.beats(leader, run) {
				beaten = append(beaten, run)
			}
			return c.beats(leader, run)
		})
		if len(r.best) == before {
			continue
		}
		if r.final = c; r.worst == nil {
			r.decisive, r.worst = c, slices.MaxFunc(beaten, order)
		}
	}
	return r
}
