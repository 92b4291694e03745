package retry

import (
	"time"

	"stampede/internal/spec"
)

// breakerSlices is how finely a breaker's window slides.
const breakerSlices = 10

// Breaker stops a client's retries, never its first tries, while too many of
// its recent first tries have failed.
type Breaker struct {
	share  float64
	window time.Duration
}

func readBreaker(s *spec.Spec) *Breaker {
	b := &Breaker{
		share:  spec.Get(s, "breaker", 0, spec.Share),
		window: spec.Get(s, "window", 10*time.Second, spec.PositiveDuration),
	}
	if !s.Has("breaker") {
		if s.Has("window") {
			s.Refuse("window belongs to a breaker; add breaker=20%%")
		}
		return nil
	}
	if b.share == 0 {
		s.Refuse("breaker=0%% would stop every retry; use the strategy none")
	}
	return b
}

// recentTries counts one client's first tries in a sliding window.
type recentTries struct {
	newest int64
	slices [breakerSlices]struct{ tried, failed uint32 }
}

func (r *recentTries) slide(b *Breaker, now time.Duration) {
	current := int64(now / max(1, b.window/breakerSlices))
	for i := max(r.newest, current-breakerSlices) + 1; i <= current; i++ {
		r.slices[i%breakerSlices].tried, r.slices[i%breakerSlices].failed = 0, 0
	}
	r.newest = max(r.newest, current)
}

func (r *recentTries) add(b *Breaker, now time.Duration, failed bool) {
	r.slide(b, now)
	slice := &r.slices[r.newest%breakerSlices]
	slice.tried++
	if failed {
		slice.failed++
	}
}

func (r *recentTries) open(b *Breaker, now time.Duration) bool {
	r.slide(b, now)
	var tried, failed float64
	for _, slice := range r.slices {
		tried += float64(slice.tried)
		failed += float64(slice.failed)
	}
	return failed > 0 && failed/tried >= b.share
}
