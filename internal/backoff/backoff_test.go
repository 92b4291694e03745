package backoff

import (
	"math"
	"testing"
	"time"

	"pgregory.net/rapid"

	"stampede/internal/testkit"
)

func TestGrowthDoublesUpToTheCapAtAnyRetry(t *testing.T) {
	g := Growth{Base: 500 * time.Millisecond, Cap: 10 * time.Second}
	for n, want := range map[int]time.Duration{
		1:             g.Base,
		2:             time.Second,
		5:             8 * time.Second,
		6:             g.Cap,
		64:            g.Cap,
		65:            g.Cap,
		math.MaxInt32: g.Cap,
	} {
		testkit.Equal(t, "delay", g.at(n), want)
	}
	testkit.Equal(t, "delay from a base of zero", Growth{Cap: time.Second}.at(1000), 0)
}

func TestEveryWaitIsWithinItsBounds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		times := rapid.Map(rapid.Int64Range(0, int64(30*24*time.Hour)), func(n int64) time.Duration { return time.Duration(n) })
		g := Growth{Base: times.Draw(t, "base"), Cap: times.Draw(t, "cap")}
		strategy := rapid.SampledFrom([]Strategy{
			Fixed{g.Base}, Exponential{g}, Jittered{g}, Additive{g, g.Base}, Full{g}, Equal{g}, Decorrelated{g},
		}).Draw(t, "strategy")
		var wait time.Duration
		for n, bounds := range Bounds(strategy, 80) {
			wait = strategy.Wait(n, wait, rapid.Float64Range(0, 1).Draw(t, "u"))
			if wait < 0 || wait < bounds.Min || wait > bounds.Max {
				t.Fatalf("retry %d waits %v, outside %v", n, wait, bounds)
			}
		}
	})
}
