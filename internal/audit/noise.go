package audit

import (
	"context"
	"slices"
	"sync"
	"time"
)

// timerTolerance is how late an honest timer can be on a machine that is not busy.
const timerTolerance = 60 * time.Millisecond

// noiseMeter measures how late this machine's timers are, and so how late the program's may be.
type noiseMeter struct {
	mu       sync.Mutex
	lateness []time.Duration
}

func (m *noiseMeter) run(ctx context.Context) {
	const tick = 10 * time.Millisecond
	for ctx.Err() == nil {
		began := time.Now()
		time.Sleep(tick)
		late := time.Since(began) - tick
		m.mu.Lock()
		m.lateness = append(m.lateness, late)
		m.mu.Unlock()
	}
}

// read returns the lateness that one timer in a hundred has exceeded so far.
func (m *noiseMeter) read() time.Duration {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.lateness) == 0 {
		return 0
	}
	slices.Sort(m.lateness)
	return m.lateness[len(m.lateness)*99/100]
}

// cpuContention is how much longer than usual an attempt may take to make, because the program must share the processors.
// That is a lot for a script that starts a process for each attempt, even while timers are on time.
func (e *evidence) cpuContention() time.Duration {
	var perRetry, startUps []time.Duration
	for _, o := range e.timedRuns().where(observation.repeated) {
		perRetry = append(perRetry, (o.cpu-e.cpuPerCall)/time.Duration(len(o.arrivals)-1))
	}
	for _, o := range e.runs {
		if len(o.arrivals) > 0 {
			startUps = append(startUps, o.arrivals[0].came)
		}
	}
	if len(perRetry) == 0 || e.cpuPerCall == 0 {
		return 0
	}
	slices.Sort(perRetry)
	slices.Sort(startUps)
	// Starting up is the same work in every run, so the slowest starts show how much contention stretches work.
	const mostStretch = 20 // beyond this, the program is asleep and not waiting for a processor
	stretch := float64(startUps[len(startUps)*19/20]-startUps[0]) / float64(e.cpuPerCall)
	return scale(max(0, median(perRetry)), min(stretch, mostStretch))
}
