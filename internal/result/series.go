package result

import (
	"time"

	"stampede/internal/hist"
)

// FinestStep is the step of Run.Traffic, until a run is minutes long.
const FinestStep = 100 * time.Millisecond

// The most cells in each of a run's series.
const (
	MaxSeconds   = 16384
	MaxTraffic   = 4096
	MaxIntervals = 128
)

// FinestTraffic returns whichever of Traffic and Seconds has the shorter step.
func (r *Run) FinestTraffic() *hist.Series[hist.Traffic] {
	if seconds := r.secondsSeries(); seconds.Step < r.Traffic.Step {
		return seconds
	}
	return r.Traffic
}

func (r *Run) secondsSeries() *hist.Series[hist.Traffic] {
	return &hist.Series[hist.Traffic]{Step: time.Duration(r.SecondsStep) * time.Second, Cells: r.Seconds}
}
