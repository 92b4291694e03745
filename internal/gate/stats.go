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

// signedRank is the Hodges-Lehmann estimate from paired differences, with
// bounds from Wilcoxon's exact test. One wild pair hardly moves it.
func signedRank(differences []float64, r risks) interval {
	var means []float64
	for i, a := range differences {
		for _, b := range differences[i:] {
			means = append(means, (a+b)/2)
		}
	}
	slices.Sort(means)
	last := len(means) - 1
	// chances[s] is how likely the positive ranks are to sum to s, if each sign is a coin's toss.
	chances := make([]float64, len(means)+1)
	chances[0] = 1
	for rank := 1; rank <= len(differences); rank++ {
		for sum := len(means); sum >= 0; sum-- {
			if chances[sum] /= 2; sum >= rank {
				chances[sum] += chances[sum-rank] / 2
			}
		}
	}
	beyond := func(risk float64) (n int) {
		for tail := chances[0]; tail <= risk; tail += chances[n] {
			n++
		}
		return n
	}
	if beyond(r.low) == 0 { // too few pairs for ranks ever to be sure
		n := float64(len(differences))
		return studentT(stats.Mean(differences), stats.Variance(differences)/n, n-1, r)
	}
	return interval{(means[last/2] + means[(last+1)/2]) / 2, means[beyond(r.low)-1], means[last+1-beyond(r.high)]}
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
