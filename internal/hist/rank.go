package hist

import "math"

// Rank is the place, counted from 1, of the pth percentile among n sorted
// values. It is rounded up, so that at least p percent do not exceed that value.
func Rank(p float64, n int64) int64 {
	// 99.9% of 1,000 is exactly 999, whatever the last bit of the float says.
	const slack = 1 - 1e-14
	return min(n, max(1, int64(math.Ceil(p/100*float64(n)*slack))))
}

// percentileAt is the percentile to ask HdrHistogram for, which rounds a rank to the nearest.
func percentileAt(rank, n int64) float64 { return 100 * float64(rank) / float64(n) }
