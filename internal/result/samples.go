package result

import (
	"maps"
	"time"

	"stampede/internal/draw"
)

const (
	maxSampledCalls    = 240
	maxSampledAttempts = 40 // of one call
)

// Samples holds when a few calls made each attempt. Whether a call is among
// them depends only on its number, so the sample is fair however long the run.
type Samples struct {
	// Thinned is how many times the sample was halved.
	Thinned uint8             `json:"thinned"`
	Calls   map[int64]*Sample `json:"calls"`
}

// Sample is one call.
type Sample struct {
	SentMS    []float64 `json:"sent_ms"`
	Succeeded bool      `json:"succeeded"`
}

func (s *Samples) keeps(call int64) bool {
	return draw.Scatter(call)&(1<<s.Thinned-1) == 0
}

// Add records one attempt, if its call is among those sampled.
func (s *Samples) Add(call int64, attempt int32, sent time.Duration, succeeded bool) {
	if !s.keeps(call) || attempt > maxSampledAttempts {
		return
	}
	sample := s.Calls[call]
	if sample == nil {
		if s.Calls == nil {
			s.Calls = map[int64]*Sample{}
		}
		sample = new(Sample)
		s.Calls[call] = sample
	}
	sample.SentMS = append(sample.SentMS, MS(sent))
	sample.Succeeded = sample.Succeeded || succeeded
	s.thin()
}

func (s *Samples) thin() {
	for len(s.Calls) > maxSampledCalls {
		s.Thinned++
		maps.DeleteFunc(s.Calls, func(call int64, _ *Sample) bool { return !s.keeps(call) })
	}
}

func (s *Samples) merge(other Samples) {
	if s.Calls == nil {
		s.Calls = map[int64]*Sample{}
	}
	maps.Copy(s.Calls, other.Calls)
	s.Thinned = max(s.Thinned, other.Thinned)
	maps.DeleteFunc(s.Calls, func(call int64, _ *Sample) bool { return !s.keeps(call) })
	s.thin()
}
