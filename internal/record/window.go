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
	slice := &r[int(e.Done/windowSlice)%len(r)]
	switch from := e.Done.Truncate(windowSlice); {
	case from < slice.from: // the event is older than the window
		return
	case from > slice.from:
		slice.from = from
		slice.Window = result.Window{}
	}
	switch {
	case e.Outcome == outcome.None: // the call ended between attempts
	case e.Attempt == 1:
		slice.FirstTries++
	default:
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

// KeepWindow makes Window possible, at a small cost on every call. It must be called before Record.
func (r *Recorder) KeepWindow() { r.recent = new(ring) }

// Window returns the ten seconds or so before now.
func (r *Recorder) Window(now time.Duration) result.Window {
	r.mu.Lock()
	defer r.mu.Unlock()
	from := max(0, (now - result.WindowLength).Round(windowSlice))
	w := result.Window{Length: now - from}
	for _, slice := range r.recent {
		if slice.from >= from {
			w.Traffic = w.Plus(slice.Traffic)
			w.Latency = w.Latency.Plus(slice.Latency)
		}
	}
	return w
}
