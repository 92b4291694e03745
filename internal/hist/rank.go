package hist

import "math"

// Rank returns the position, counted from 1, of the pth percentile among n sorted values.
// It is rounded up, so that at least p percent of the values do not exceed the one at that position.
func Rank(p float64, n int64) int64 {
	// Without the slack, a floating-point error could round 99.9% of 1,000 up to 1,000.
	const slack = 1 - 1e-14
	return min(n, max(1, int64(math.Ceil(p/100*float64(n)*slack))))
}

// percentileAt returns the percentile that falls exactly on a rank. HdrHistogram is asked for
// that one, because it would round any other to the nearest rank, and not up.
func percentileAt(rank, n int64) float64 { return 100 * float64(rank) / float64(n) }
