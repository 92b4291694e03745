package hist

import (
	"encoding/json"
	"time"

	hdr "github.com/HdrHistogram/hdrhistogram-go"
)

// Traffic counts attempts by when they were sent, and calls by when they ended.
type Traffic struct {
	FirstTries int64 `json:"first_tries"`
	Retries    int64 `json:"retries"`
	Succeeded  int64 `json:"succeeded"`
	Failed     int64 `json:"failed"`
}

// Plus implements Cell.
func (t Traffic) Plus(other Traffic) Traffic {
	return Traffic{t.FirstTries + other.FirstTries, t.Retries + other.Retries, t.Succeeded + other.Succeeded, t.Failed + other.Failed}
}

// Attempts is first tries and retries together.
func (t Traffic) Attempts() int64 { return t.FirstTries + t.Retries }

// Sparse is a distribution of times that pays only for the buckets that it
// uses, so that there can be one for each step of a series.
type Sparse struct{ counts *hdr.PackedHistogram }

// Record adds one time.
func (s *Sparse) Record(d time.Duration) {
	if s.counts == nil {
		s.counts = hdr.NewPacked(lowest, highest, digits)
	}
	_ = s.counts.RecordValue(clamp(d)) // fails only out of range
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

// Count is the number of times recorded.
func (s Sparse) Count() int64 {
	if s.counts == nil {
		return 0
	}
	return s.counts.TotalCount()
}

// Percentile returns the time that p percent of those recorded do not exceed, or zero if there are none.
func (s Sparse) Percentile(p float64) time.Duration {
	n := s.Count()
	if n == 0 {
		return 0
	}
	return time.Duration(s.counts.ValueAtPercentile(percentileAt(Rank(p, n), n)))
}

// HDR returns a copy of the counts. There must be some.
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

// AddCounts adds from to into, which it makes if that is nil, and returns into.
func AddCounts(into, from map[string]int64) map[string]int64 {
	if into == nil {
		into = map[string]int64{}
	}
	for key, count := range from {
		into[key] += count
	}
	return into
}
