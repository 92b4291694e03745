package result

import (
	"time"

	"stampede/internal/hist"
)

// Progress is a snapshot of a run that is under way.
type Progress struct {
	Label   string
	Elapsed time.Duration // negative in the warm-up
	Done    bool
	// Sent is the first tries that have gone out. Attempts counts only those that have ended.
	Sent     int64
	Calls    Calls
	Attempts Attempts
	Traffic  *hist.Series[hist.Traffic]
	Latency  hist.Sparse // of calls
}

// Add adds the progress of another shard. It does not change other.
func (p *Progress) Add(other Progress) {
	if p.Traffic == nil { // other is the first
		p.Label = other.Label
		p.Elapsed = other.Elapsed
		p.Done = other.Done
		p.Traffic = other.Traffic.Clone()
	} else {
		p.Elapsed = max(p.Elapsed, other.Elapsed)
		p.Done = p.Done && other.Done
		_ = p.Traffic.Merge(other.Traffic.Clone(), hist.Traffic.Plus) // cannot fail: all recorders start with one step
	}
	p.Sent += other.Sent
	p.Latency = p.Latency.Plus(other.Latency)
	p.Calls.Add(other.Calls)
	p.Attempts.Add(other.Attempts)
}
