package workers

import (
	"context"
	"sync/atomic"
	"time"

	"stampede/internal/clock"
)

const (
	pulseEvery = 50 * time.Millisecond
	// leastPause is far longer than a busy machine keeps a process waiting.
	leastPause = 500 * time.Millisecond
)

// pauses notices when the whole process stands still, as under Ctrl-Z or on a
// sleeping laptop. Attempts then look slow, through no fault of the target's.
type pauses struct {
	pulse, resumed, total atomic.Int64 // the first two are readings of the clock
}

func (p *pauses) watch(ctx context.Context) {
	p.pulse.Store(int64(clock.Now()))
	go func() {
		for tick := time.Tick(pulseEvery); ; {
			select {
			case <-ctx.Done():
				return
			case <-tick:
				p.beat()
			}
		}
	}()
}

// beat returns when the last pause ended.
func (p *pauses) beat() (resumed time.Duration) {
	for {
		last, now := p.pulse.Load(), int64(clock.Now())
		paused := now-last >= int64(leastPause)
		if paused {
			p.resumed.Store(now)
		}
		if p.pulse.CompareAndSwap(last, now) {
			if paused {
				p.total.Add(now - last)
			}
			return time.Duration(p.resumed.Load())
		}
	}
}

// length is how long the process has stood still in all.
func (p *pauses) length() time.Duration {
	p.beat()
	return time.Duration(p.total.Load())
}
