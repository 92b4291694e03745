package retry

import (
	"cmp"
	"time"
)

const (
	defaultBreakerWindow = 10 * time.Second
	// breakerSlots is the number of steps in which a breaker's window slides.
	breakerSlots = 10
)

// Breaker stops a client's retries, never its first tries, while too many of
// its recent first tries have failed.
type Breaker struct {
	share  float64
	window time.Duration
}

// newBreaker returns nil if the options ask for no breaker.
func newBreaker(o Options) *Breaker {
	if o.Breaker == 0 {
		return nil
	}
	return &Breaker{share: o.Breaker, window: cmp.Or(o.Window, defaultBreakerWindow)}
}

// recentTries counts one client's first tries in a sliding window.
type recentTries struct {
	newest int64 // the number of the latest slot, counted from time zero
	slots  [breakerSlots]tryCounts
}

type tryCounts struct{ tried, failed uint32 }

// slide forgets the slots that have left the window.
func (r *recentTries) slide(b *Breaker, now time.Duration) {
	current := int64(now / max(1, b.window/breakerSlots))
	for i := max(r.newest, current-breakerSlots) + 1; i <= current; i++ {
		r.slots[i%breakerSlots] = tryCounts{}
	}
	r.newest = max(r.newest, current)
}

func (r *recentTries) add(b *Breaker, now time.Duration, failed bool) {
	r.slide(b, now)
	slot := &r.slots[r.newest%breakerSlots]
	slot.tried++
	if failed {
		slot.failed++
	}
}

// isOpen reports whether the breaker stops retries now.
func (r *recentTries) isOpen(b *Breaker, now time.Duration) bool {
	r.slide(b, now)
	var tried, failed float64
	for _, slot := range r.slots {
		tried += float64(slot.tried)
		failed += float64(slot.failed)
	}
	return failed > 0 && failed/tried >= b.share
}
