package retry

import (
	"fmt"
	"math"
	"testing"
	"time"

	"stampede/internal/testkit"
)

// The plan, the worst case and audit all take a draw of 0 for the shortest wait, and 1 for the longest.
func TestNoStrategyWaitsLessForALargerDrawOrOverflows(t *testing.T) {
	for _, kind := range Strategies {
		if kind == None {
			continue
		}
		strategy := kind.Policy(Options{}).Strategy
		for _, n := range []int{1, 2, 3, 10, 100, math.MaxInt32} {
			var least time.Duration
			for _, u := range []float64{0, 0.25, 0.5, 0.75, 1} {
				wait := strategy.Wait(n, time.Second, u)
				testkit.Between(t, fmt.Sprintf("%s: retry %d with a draw of %v", kind.Name, n, u), wait, least, time.Hour)
				least = wait
			}
		}
	}
}
