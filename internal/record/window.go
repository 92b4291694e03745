package record

import (
	"time"

	"stampede/internal/outcome"
	"stampede/internal/result"
	"stampede/internal/retry"
)

const windowSlice = 500 * time.Millisecond

// ring holds the slices of a Window.
type ring [result.WindowLength/windowSlice + 1]struct {
	from time.Duration
	result.Window
}

func (r *ring) add(e *Event) {
	slice, from := &r[int(e.Done/windowSlice)%len(r)], e.Done.Truncate(windowSlice)
	if from < slice.from {
		return
	} else if from > slice.from {
		slice.from, slice.Window = from, result.Window{}
	}
	if e.Outcome != outcome.None && e.Attempt == 1 {
		slice.FirstTries++
	} else if e.Outcome != outcome.None {
		slice.Retries++
	}
	switch {
	case e.Fate == retry.Succeeded:
		slice.Succeeded++
		slice.Latency.Record(e.Done - e.CallDue)
	case e.Fate.Failed():
		slice.Failed++
		slice.Latency.Record(e.Done - e.CallDue)
	case e.Fate == retry.Dropped:
		slice.Failed++
	}
}

// Window returns the ten seconds or so before now. The recorder starts to keep
// them when it is first asked, since that costs a little on every call.
func (r *Recorder) Window(now time.Duration) result.Window {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.recent == nil {
		r.recent = new(ring)
	}
	from := max(0, (now - result.WindowLength).Round(windowSlice))
	w := result.Window{Length: now - from}
	for _, slice := range r.recent {
		if slice.from >= from {
			w.Traffic, w.Latency = w.Plus(slice.Traffic), w.Latency.Plus(slice.Latency)
		}
	}
	return w
}
