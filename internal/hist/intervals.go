package hist

import (
	"time"

	hdr "github.com/HdrHistogram/hdrhistogram-go"
)

// Intervals fills a series of sparse distributions. Recording in one takes a
// search, so while a cell is busy its times gather in a dense histogram.
type Intervals struct {
	series   *Series[Sparse]
	dense    *hdr.Histogram
	from, to time.Duration // the stretch that is being gathered, which no cell's edge cuts
}

// busyCell is the count from which gathering saves more than it costs.
const busyCell = 512

// NewIntervals is as NewSeries.
func NewIntervals(step time.Duration, limit int) *Intervals {
	return &Intervals{series: NewSeries[Sparse](step, limit)}
}

// Record adds a time to the cell that covers at.
func (v *Intervals) Record(at, d time.Duration) {
	if at >= v.from && at < v.to {
		_ = v.dense.RecordValue(clamp(d)) // fails only out of range
		return
	}
	cell := v.series.At(at)
	if cell.Record(d); at < v.to || cell.Count() < busyCell {
		return
	}
	if v.dense == nil {
		v.dense = hdr.New(lowest, highest, digits)
	}
	step := v.Series().Step
	v.from, v.to = at.Truncate(step), at.Truncate(step)+step
}

// Series returns all that has been recorded.
func (v *Intervals) Series() *Series[Sparse] {
	if v.dense != nil && v.dense.TotalCount() > 0 {
		v.series.At(v.from).counts.MergeFrom(v.dense)
		v.dense.Reset()
	}
	return v.series
}
