package hist

import (
	"time"

	hdr "github.com/HdrHistogram/hdrhistogram-go"
)

// Intervals builds a series of sparse distributions. Recording in a Sparse takes a search, so once a cell
// is busy, its durations go to a dense histogram, which is merged into the cell later.
type Intervals struct {
	series *Series[Sparse]
	dense  *hdr.Histogram
	// The period that dense is collecting for. It always lies within one cell.
	denseFrom, denseTo time.Duration
}

// busyCount is the number of durations in a cell from which the dense histogram saves more than it costs.
const busyCount = 512

// NewIntervals returns an empty series that never holds more than limit cells.
func NewIntervals(step time.Duration, limit int) *Intervals {
	return &Intervals{series: NewSeries[Sparse](step, limit)}
}

// Record adds the duration d to the cell that covers the time at.
func (v *Intervals) Record(at, d time.Duration) {
	if v.denseFrom <= at && at < v.denseTo {
		_ = v.dense.RecordValue(clamp(d))
		return
	}
	cell := v.series.At(at)
	cell.Record(d)
	if at >= v.denseTo && cell.Count() >= busyCount {
		v.moveDenseTo(at)
	}
}

// moveDenseTo makes the dense histogram collect for the cell that covers a time.
func (v *Intervals) moveDenseTo(at time.Duration) {
	if v.dense == nil {
		v.dense = newDense()
	}
	v.flush()
	v.denseFrom = at.Truncate(v.series.Step)
	v.denseTo = v.denseFrom + v.series.Step
}

// flush empties the dense histogram into its cell.
func (v *Intervals) flush() {
	if v.dense != nil && v.dense.TotalCount() > 0 {
		v.series.At(v.denseFrom).counts.MergeFrom(v.dense)
		v.dense.Reset()
	}
}

// Series returns all that has been recorded.
func (v *Intervals) Series() *Series[Sparse] {
	v.flush()
	return v.series
}
