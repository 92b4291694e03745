package gate

import (
	"math"
	"slices"

	"github.com/aclements/go-moremath/stats"
)

// interval is an estimate of a change, with a bound on each side.
type interval struct{ estimate, low, high float64 }

// risks is the chance that the true change lies beyond each bound.
type risks struct{ low, high float64 }

// signTest is the median of paired differences, with exact bounds from their
// ranks. The odd pair that a busy machine spoils does not move them.
func signTest(differences []float64, r risks) interval {
	sorted, n := slices.Sorted(slices.Values(differences)), len(differences)
	// beyond is how many differences may lie past a bound, or -1 if even none is too likely.
	beyond := func(risk float64) int {
		k, tosses := -1, stats.BinomialDist{N: n, P: 0.5}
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
	change, vb, vc := stats.Mean(candidate)-stats.Mean(baseline), stats.Variance(baseline)/nb, stats.Variance(candidate)/nc
	switch {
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
	quantile, se := stats.InvCDF(stats.TDist{V: freedom}), math.Sqrt(variance)
	return interval{estimate, estimate - se*quantile(1-r.low), estimate + se*quantile(1-r.high)}
}
