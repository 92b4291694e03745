package backoff

import (
	"iter"
	"time"
)

// Range is the shortest and the longest that one wait can be.
type Range struct{ Min, Max time.Duration }

// Bounds yields the range of the wait before each retry, from 1 to retries.
func Bounds(s Strategy, retries int) iter.Seq2[int, Range] {
	return func(yield func(int, Range) bool) {
		var r Range
		for n := 1; n <= retries; n++ {
			r.Min = s.Wait(n, r.Min, 0)
			r.Max = s.Wait(n, r.Max, 1)
			if !yield(n, r) {
				return
			}
		}
	}
}
