package result

import (
	"time"

	"stampede/internal/hist"
)

// Progress is a glance at a run that is under way.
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

// Add takes in the progress of another shard, and leaves that as it was.
func (p *Progress) Add(other Progress) {
	if p.Traffic == nil {
		p.Label, p.Elapsed, p.Done, p.Traffic = other.Label, other.Elapsed, other.Done, other.Traffic.Clone()
	} else {
		_ = p.Traffic.Merge(other.Traffic.Clone(), hist.Traffic.Plus) // recorders share one grid
	}
	p.Elapsed, p.Done, p.Sent, p.Latency = max(p.Elapsed, other.Elapsed), p.Done && other.Done, p.Sent+other.Sent, p.Latency.Plus(other.Latency)
	p.Calls.Add(other.Calls)
	p.Attempts.Add(other.Attempts)
}
