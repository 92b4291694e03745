package transport

import (
	"time"

	"stampede/internal/clock"
)

// waiter lets one goroutine sleep until another signals it.
type waiter struct {
	wake      chan struct{}
	timer     *time.Timer
	abandoned <-chan struct{} // ends any sleep; may be nil
}

func newWaiter(abandoned <-chan struct{}) waiter {
	return waiter{wake: make(chan struct{}, 1), timer: time.NewTimer(forever), abandoned: abandoned}
}

func (w *waiter) signal() {
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

// sleep waits for a signal, which may be stale. It returns false if none comes before until.
func (w *waiter) sleep(until time.Duration) bool {
	w.timer.Reset(until - clock.Now())
	select {
	case <-w.wake:
		return true
	case <-w.timer.C:
	case <-w.abandoned:
	}
	return false
}
