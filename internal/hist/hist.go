// Package hist holds a run's distributions and time series, each in bounded memory however long the run is.
// None of its types is safe for concurrent use.
package hist

import (
	"errors"
	"time"

	hdr "github.com/HdrHistogram/hdrhistogram-go"
)

// Every histogram holds nanoseconds, and is exact to three significant digits or one microsecond, whichever is coarser.
const (
	lowest  = int64(time.Microsecond)
	highest = int64(24 * time.Hour)
	digits  = 3
)

func newDense() *hdr.Histogram { return hdr.New(lowest, highest, digits) }

// clamp returns a duration within the histograms' range, so that recording it cannot fail.
func clamp(d time.Duration) int64 { return min(max(0, int64(d)), highest) }

// decode reads HdrHistogram's compressed V2 encoding.
func decode(encoded string) (*hdr.PackedHistogram, error) {
	packed, err := hdr.DecodePacked([]byte(encoded))
	if err != nil {
		return nil, err
	}
	sameRange := packed.LowestTrackableValue() == lowest && packed.HighestTrackableValue() == highest
	if !sameRange || packed.SignificantFigures() != digits {
		return nil, errors.New("a histogram does not have the range and precision that stampede writes")
	}
	return packed, nil
}
