package hist

import (
	"encoding/json"
	"errors"
	"time"

	hdr "github.com/HdrHistogram/hdrhistogram-go"
)

// Latency is a distribution of durations. The zero value is empty.
type Latency struct {
	counts   *hdr.Histogram // made on first use, since it is large
	min, max time.Duration
	sum      float64
	clamped  int64
}

// Record adds one duration. In percentiles, a duration of more than a day counts as a day.
func (l *Latency) Record(d time.Duration) { l.RecordMany(d, 1) }

// RecordMany adds the same duration n times.
func (l *Latency) RecordMany(d time.Duration, n int64) {
	d = max(0, d)
	if l.counts == nil {
		l.counts = newDense()
		l.min = d
	}
	l.min = min(l.min, d)
	l.max = max(l.max, d)
	l.sum += float64(d) * float64(n)
	if int64(d) > highest {
		l.clamped += n
	}
	_ = l.counts.RecordValues(clamp(d), n)
}

// Merged returns a new distribution of all the durations in parts.
func Merged(parts ...*Latency) *Latency {
	all := new(Latency)
	for _, part := range parts {
		all.Merge(part)
	}
	return all
}

// Merge adds the durations in other.
func (l *Latency) Merge(other *Latency) {
	if other.Count() == 0 {
		return
	}
	if l.counts == nil {
		l.counts = other.counts.Clone() // far quicker than merging into an empty histogram
		l.min = other.min
	} else {
		l.counts.Merge(other.counts)
	}
	l.min = min(l.min, other.min)
	l.max = max(l.max, other.max)
	l.sum += other.sum
	l.clamped += other.clamped
}

// MergeTimes adds each duration in other n times.
func (l *Latency) MergeTimes(other *Latency, n int64) {
	if other.Count() == 0 {
		return
	}
	scaled := Latency{
		counts:  newDense(),
		min:     other.min,
		max:     other.max,
		sum:     other.sum * float64(n),
		clamped: other.clamped * n,
	}
	for _, bucket := range other.counts.Distribution() {
		_ = scaled.counts.RecordValues(clamp(time.Duration(bucket.From)), bucket.Count*n)
	}
	l.Merge(&scaled)
}

// Count is the number of durations recorded.
func (l *Latency) Count() int64 {
	if l.counts == nil {
		return 0
	}
	return l.counts.TotalCount()
}

// Clamped is the number of durations that were above the histogram's range.
func (l *Latency) Clamped() int64 { return l.clamped }

// Percentile returns the duration that p percent of those recorded do not exceed, or zero if there are none.
func (l *Latency) Percentile(p float64) time.Duration { return l.AtRank(Rank(p, l.Count())) }

// AtRank returns the duration at a position in sorted order, counted from 1, or zero if there are none.
func (l *Latency) AtRank(rank int64) time.Duration {
	if l.Count() == 0 {
		return 0
	}
	// The histogram returns the top of a bucket, which may be above every duration that was recorded.
	bucketTop := l.counts.ValueAtPercentile(percentileAt(rank, l.Count()))
	return min(time.Duration(bucketTop), l.max)
}

// Min returns the exact shortest duration, or zero if there are none.
func (l *Latency) Min() time.Duration { return l.min }

// Max returns the exact longest duration, or zero if there are none.
func (l *Latency) Max() time.Duration { return l.max }

// Mean returns the exact mean, or zero if there are no durations.
func (l *Latency) Mean() time.Duration { return time.Duration(l.sum / float64(max(1, l.Count()))) }

type latencyJSON struct {
	HDR     string        `json:"hdr,omitempty"`
	Min     time.Duration `json:"min_ns,omitempty"`
	Max     time.Duration `json:"max_ns,omitempty"`
	Sum     float64       `json:"sum_ns,omitempty"`
	Clamped int64         `json:"clamped,omitempty"`
}

// MarshalJSON writes the counts in HdrHistogram's compressed V2 encoding.
func (l *Latency) MarshalJSON() ([]byte, error) {
	if l.counts == nil {
		return []byte("{}"), nil
	}
	encoded, err := l.counts.EncodeV2()
	if err != nil {
		return nil, err
	}
	return json.Marshal(latencyJSON{
		HDR:     string(encoded),
		Min:     l.min,
		Max:     l.max,
		Sum:     l.sum,
		Clamped: l.clamped,
	})
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (l *Latency) UnmarshalJSON(data []byte) error {
	var saved latencyJSON
	if err := json.Unmarshal(data, &saved); err != nil || saved.HDR == "" {
		return err
	}
	packed, err := decode(saved.HDR)
	if err != nil {
		return err
	}
	if !saved.agreesWith(packed) {
		return errors.New("a histogram's saved minimum, maximum or sum does not match its counts")
	}
	*l = Latency{
		counts:  newDense(),
		min:     saved.Min,
		max:     saved.Max,
		sum:     saved.Sum,
		clamped: saved.Clamped,
	}
	packed.MergeInto(l.counts)
	return nil
}

// agreesWith reports whether the exact figures are possible, and the maximum is in the histogram's highest bucket.
func (saved *latencyJSON) agreesWith(counts *hdr.PackedHistogram) bool {
	if saved.Min < 0 || saved.Min > saved.Max || saved.Sum < 0 {
		return false
	}
	top := counts.ValueAtPercentile(100)
	tolerance := top/500 + 2*lowest // twice the histogram's precision
	longest := clamp(saved.Max)
	return top-tolerance <= longest && longest <= top
}
