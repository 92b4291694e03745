package result

import "time"

// MS converts a time to milliseconds, the file's unit. It keeps microseconds.
func MS(d time.Duration) float64 { return float64(d.Round(time.Microsecond)/time.Microsecond) / 1000 }

// FromMS is the inverse of MS.
func FromMS(ms float64) time.Duration { return time.Duration(ms*1000+0.5) * time.Microsecond }

// Span is a stretch of a run's time.
type Span struct {
	FromMS float64 `json:"from_ms"`
	ToMS   float64 `json:"to_ms"`
}

// JoinSpans makes one span of any that overlap or are at most gapMS apart. They must be in order of their starts.
func JoinSpans(spans []Span, gapMS float64) []Span {
	joined := []Span{}
	for _, span := range spans {
		if last := len(joined) - 1; last >= 0 && span.FromMS <= joined[last].ToMS+gapMS {
			joined[last].ToMS = max(joined[last].ToMS, span.ToMS)
		} else {
			joined = append(joined, span)
		}
	}
	return joined
}
