package workers

import (
	"sync/atomic"
	"time"

	"stampede/internal/clock"
)

const (
	heartbeatEvery = 50 * time.Millisecond
	// leastPause is far longer than a busy machine keeps a process waiting.
	leastPause = 500 * time.Millisecond
)

// pauses notices when the whole process stands still, as under Ctrl-Z or on a
// sleeping laptop. Attempts then look slow, through no fault of the target's.
// It is safe for concurrent use.
type pauses struct {
	lastBeat atomic.Int64 // a reading of the clock
	resumed  atomic.Int64 // a reading of the clock
	total    atomic.Int64
}

// watch keeps a heartbeat going until stop is called. A gap in it is a pause.
func (p *pauses) watch() (stop func()) {
	p.lastBeat.Store(int64(clock.Now()))
	stopped := make(chan struct{})
	go func() {
		ticks := time.Tick(heartbeatEvery)
		for {
			select {
			case <-stopped:
				return
			case <-ticks:
				p.beat()
			}
		}
	}()
	return func() {
		close(stopped)
		p.beat()
	}
}

func (p *pauses) beat() {
	for {
		last, now := p.lastBeat.Load(), int64(clock.Now())
		paused := now-last >= int64(leastPause)
		if paused {
			p.resumed.Store(now) // before the swap, so that whoever sees the new beat also sees this
		}
		if !p.lastBeat.CompareAndSwap(last, now) {
			continue
		}
		if paused {
			p.total.Add(now - last)
		}
		return
	}
}

// lastEnded is when the latest pause ended, or zero if there has been none.
func (p *pauses) lastEnded() time.Duration {
	p.beat() // the caller may have woken before the heartbeat did
	return time.Duration(p.resumed.Load())
}
