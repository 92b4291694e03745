package hist

import (
	"encoding/json"
	"time"

	hdr "github.com/HdrHistogram/hdrhistogram-go"
)

// Sparse is a distribution of durations that takes memory only for the buckets that it uses,
// so that a series can have one for each step. The zero value is empty.
type Sparse struct{ counts *hdr.PackedHistogram }

// Record adds one duration.
func (s *Sparse) Record(d time.Duration) {
	if s.counts == nil {
		s.counts = hdr.NewPacked(lowest, highest, digits)
	}
	_ = s.counts.RecordValue(clamp(d))
}

// Plus implements Cell. It adds to s in place and never changes other.
func (s Sparse) Plus(other Sparse) Sparse {
	switch {
	case other.counts == nil:
	case s.counts == nil:
		s.counts = other.counts.Clone()
	default:
		s.counts.Merge(other.counts)
	}
	return s
}

// Count is the number of durations recorded.
func (s Sparse) Count() int64 {
	if s.counts == nil {
		return 0
	}
	return s.counts.TotalCount()
}

// Percentile returns the duration that p percent of those recorded do not exceed, or zero if there are none.
func (s Sparse) Percentile(p float64) time.Duration {
	n := s.Count()
	if n == 0 {
		return 0
	}
	return time.Duration(s.counts.ValueAtPercentile(percentileAt(Rank(p, n), n)))
}

// HDR returns a copy of the histogram. s must not be empty.
func (s Sparse) HDR() *hdr.PackedHistogram { return s.counts.Clone() }

// MarshalJSON writes HdrHistogram's compressed V2 encoding, or "" if empty.
func (s Sparse) MarshalJSON() ([]byte, error) {
	if s.counts == nil {
		return json.Marshal("")
	}
	encoded, err := s.counts.EncodeV2()
	if err != nil {
		return nil, err
	}
	return json.Marshal(string(encoded))
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (s *Sparse) UnmarshalJSON(data []byte) error {
	var encoded string
	err := json.Unmarshal(data, &encoded)
	if err == nil && encoded != "" {
		s.counts, err = decode(encoded)
	}
	return err
}
