package transport

import (
	"sync"
	"sync/atomic"
	"time"

	"stampede/internal/clock"
)

const (
	// failuresToStop is how many connections in a row must close after the same number of responses.
	failuresToStop = 3
	// closesWithin is how soon after its response such a close comes. A later one is taken for an idle timeout.
	closesWithin = 100 * time.Millisecond
	// After a canary has lost a request, the next is not set aside until a pause is over. The pause doubles each time.
	firstPause   = time.Second
	longestPause = 16 * time.Second
)

// reuseGuard decides whether the HTTP/1.1 connections of a route are used again.
//
// Some servers close every connection after one response, or after a fixed
// number, without saying so. The next request races with that close, and fails
// if it wins. So after a few such closes, connections are no longer used past
// that number. A restart looks the same, so meanwhile one connection at a time
// is set aside as a canary. If it stays open and carries one more response, the
// limit is lifted.
type reuseGuard struct {
	trusted bool          // the server is stampede's own, which closes connections only as a fault
	stops   *atomic.Int64 // of the whole network
	// closesAfter is how many responses the last connection to close had carried, or zero.
	closesAfter atomic.Int64

	mu         sync.Mutex
	failures   int // in a row; from failuresToStop on, closesAfter is a limit
	canary     *http1Conn
	pause      time.Duration
	nextCanary time.Duration
}

// allow is called after each response, and reports whether the caller may keep the
// connection. If not, allow has closed it or set it aside as the canary.
func (r *reuseGuard) allow(c *http1Conn) bool {
	suspected := r.closesAfter.Load()
	if suspected == 0 || c.responses != suspected && c.responses != suspected+1 {
		return true
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case c.responses > suspected:
		r.startOver(0)
		return true
	case r.failures < failuresToStop:
		return true
	case r.canary == nil && c.idleSince >= r.nextCanary:
		r.canary = c
	default:
		c.close()
	}
	return false
}

func (r *reuseGuard) startOver(closesAfter int64) {
	r.closesAfter.Store(closesAfter)
	r.failures = 0
	r.pause = 0
	r.nextCanary = 0
}

// takeCanary returns the connection that was set aside, once it has waited long enough, or nil.
func (r *reuseGuard) takeCanary() *http1Conn {
	r.mu.Lock()
	defer r.mu.Unlock()
	canary := r.canary
	if canary == nil || clock.Now()-canary.idleSince < closesWithin {
		return nil
	}
	r.canary = nil
	return canary
}

// noteClose records that the server closed a connection right after it had carried this many responses.
func (r *reuseGuard) noteClose(responses int64, lostRequest bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	stopped := r.failures >= failuresToStop
	switch {
	case r.trusted:
	case stopped && (responses == 0 || responses >= r.closesAfter.Load()):
		canaryFailed := lostRequest && responses == r.closesAfter.Load()
		if canaryFailed && clock.Now() >= r.nextCanary {
			r.pause = min(max(2*r.pause, firstPause), longestPause)
			r.nextCanary = clock.Now() + r.pause
		}
	case responses == 0: // a new connection failed too, so reuse is not to blame
		r.startOver(0)
	default:
		if responses != r.closesAfter.Load() {
			r.startOver(responses)
		}
		r.failures++
		if r.failures == failuresToStop {
			r.stops.Add(1)
		}
	}
}
