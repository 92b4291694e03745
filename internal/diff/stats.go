package diff

import (
	"math"
	"slices"
	"time"

	"github.com/aclements/go-moremath/stats"

	"stampede/internal/result"
)

// interval is an estimate of a change, with a bound on each side.
type interval struct{ estimate, low, high float64 }

// covering widens i to hold other too, and keeps its estimate.
func (i interval) covering(other interval) interval {
	return interval{i.estimate, min(i.low, other.low), max(i.high, other.high)}
}

// around gives i another estimate, and widens it to hold that.
func (i interval) around(estimate float64) interval {
	return interval{estimate, estimate, estimate}.covering(i)
}

// risks is the chance that the true change lies beyond each bound.
type risks struct{ low, high float64 }

// normalScore is how many standard errors leave a risk beyond them.
func normalScore(risk float64) float64 { return stats.StdNormal.InvCDF(1 - risk) }

// signTest is the median of paired differences, with exact bounds from their
// ranks. The odd pair that a busy machine spoils does not move them.
func signTest(differences []float64, r risks) interval {
	sorted := slices.Sorted(slices.Values(differences))
	n := len(sorted)
	// beyond is how many differences may lie past a bound, or -1 if no bound is sure enough.
	beyond := func(risk float64) int {
		tosses := stats.BinomialDist{N: n, P: 0.5}
		k := -1
		for tosses.CDF(float64(k+1)) <= risk {
			k++
		}
		return k
	}
	if beyond(r.low) < 0 { // too few pairs for ranks ever to be sure
		return studentT(stats.Mean(sorted), stats.Variance(sorted)/float64(n), float64(n-1), r)
	}
	return interval{(sorted[(n-1)/2] + sorted[n/2]) / 2, sorted[beyond(r.low)], sorted[n-1-beyond(r.high)]}
}

// welch compares two sets of runs that were not paired. A lone run is taken to
// vary as much as those on the other side.
func welch(baseline, candidate []float64, r risks) interval {
	nb, nc := float64(len(baseline)), float64(len(candidate))
	vb, vc := stats.Variance(baseline)/nb, stats.Variance(candidate)/nc
	change := stats.Mean(candidate) - stats.Mean(baseline)
	switch {
	case nb == 1 && nc == 1:
		return interval{change, math.Inf(-1), math.Inf(1)}
	case nb == 1:
		return studentT(change, vc*(nc+1), nc-1, r)
	case nc == 1:
		return studentT(change, vb*(nb+1), nb-1, r)
	case vb+vc == 0:
		return interval{change, change, change}
	}
	return studentT(change, vb+vc, (vb+vc)*(vb+vc)/(vb*vb/(nb-1)+vc*vc/(nc-1)), r)
}

func studentT(estimate, variance, freedom float64, r risks) interval {
	if freedom < 1 {
		return interval{estimate, math.Inf(-1), math.Inf(1)}
	}
	quantile := stats.InvCDF(stats.TDist{V: freedom})
	standardError := math.Sqrt(variance)
	return interval{estimate, estimate - standardError*quantile(1-r.low), estimate + standardError*quantile(1-r.high)}
}

// share is a proportion, and the number of independent calls that it is worth.
type share struct{ value, calls float64 }

// reach is how far the true share may lie below and above its value, by Wilson's score interval.
func (s share) reach(z float64) (below, above float64) {
	weight := z * z / s.calls
	centre := (s.value + weight/2) / (1 + weight)
	radius := z * math.Sqrt(s.value*(1-s.value)/s.calls+weight/(4*s.calls)) / (1 + weight)
	return s.value - (centre - radius), centre + radius - s.value
}

// shareChange bounds the rise from one share to another, by Newcombe's method.
func shareChange(before, after share, r risks) interval {
	change := after.value - before.value
	_, beforeAbove := before.reach(normalScore(r.low))
	afterBelow, _ := after.reach(normalScore(r.low))
	beforeBelow, _ := before.reach(normalScore(r.high))
	_, afterAbove := after.reach(normalScore(r.high))
	return interval{change, change - math.Hypot(beforeAbove, afterBelow), change + math.Hypot(beforeBelow, afterAbove)}
}

// percentileChange bounds the logarithm of a percentile's ratio from the ranks
// of the calls alone, as if each were independent of the others.
func percentileChange(before, after sample, p float64, r risks) interval {
	// The two sides' errors add in squares, so each side takes this much of the score.
	low, high := normalScore(r.low)/math.Sqrt2, normalScore(r.high)/math.Sqrt2
	return interval{
		estimate: logMS(after.latency.Percentile(p)) - logMS(before.latency.Percentile(p)),
		low:      logPercentile(after, p, -low) - logPercentile(before, p, low),
		high:     logPercentile(after, p, high) - logPercentile(before, p, -high),
	}
}

// logPercentile is the logarithm of the time that lies z standard errors of rank from a percentile.
func logPercentile(s sample, p, z float64) float64 {
	latency := s.histogram()
	n := float64(s.timed)
	q := p / 100
	rank := n*q + z*math.Sqrt(n*q*(1-q))
	// Past the extremes nothing is known, and the fewer the calls, the further the truth may lie.
	beyond := math.Log1p(4 / n)
	switch {
	case rank < 1:
		return logMS(latency.Min()) - beyond
	case rank > n-1:
		return logMS(latency.Max()) + beyond
	case z > 0:
		rank = math.Ceil(rank) + 1
	}
	return logMS(latency.Percentile(100 * math.Floor(rank) / n))
}

func logMS(d time.Duration) float64 { return math.Log(positiveMS(d)) }

func positiveMS(d time.Duration) float64 { return max(0.001, result.MS(d)) }
