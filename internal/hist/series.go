package hist

import (
	"encoding/json"
	"errors"
	"slices"
	"time"
)

// Cell is what a Series holds for one step of time. Its zero value is empty.
type Cell[T any] interface {
	// Plus returns the cell that covers both. It may reuse either.
	Plus(other T) T
}

// Series is a row of cells from time zero. When it would outgrow its limit it
// joins neighbours and doubles its step, so series of one run always line up.
type Series[T Cell[T]] struct {
	Step  time.Duration
	Cells []T
	limit int
}

// NewSeries returns an empty series that never holds more than limit cells.
func NewSeries[T Cell[T]](step time.Duration, limit int) *Series[T] {
	return &Series[T]{Step: step, limit: limit}
}

// At returns the cell that covers t, valid until the next call.
func (s *Series[T]) At(t time.Duration) *T {
	i := int(max(0, t) / s.Step)
	for ; i >= s.limit; i /= 2 {
		s.coarsen()
	}
	if i >= len(s.Cells) {
		s.Cells = append(s.Cells, make([]T, i+1-len(s.Cells))...)
	}
	return &s.Cells[i]
}

func (s *Series[T]) coarsen() {
	for i, cell := range s.Cells {
		if i%2 == 1 {
			cell = s.Cells[i/2].Plus(cell)
		}
		s.Cells[i/2] = cell
	}
	kept := (len(s.Cells) + 1) / 2
	clear(s.Cells[kept:])
	s.Cells = s.Cells[:kept]
	s.Step *= 2
}

// Clone returns a series with a copy of the cells.
func (s *Series[T]) Clone() *Series[T] { return &Series[T]{s.Step, slices.Clone(s.Cells), s.limit} }

// Span is the time that the cells cover.
func (s *Series[T]) Span() time.Duration { return s.Step * time.Duration(len(s.Cells)) }

// Sum joins the cells that start from one time up to, not including, another.
func (s *Series[T]) Sum(from, to time.Duration) T {
	var sum T
	for i := int((max(0, from) + s.Step - 1) / s.Step); i < len(s.Cells) && time.Duration(i)*s.Step < to; i++ {
		sum = sum.Plus(s.Cells[i])
	}
	return sum
}

type seriesJSON[T any] struct {
	StepMS int64 `json:"step_ms"`
	Cells  []T   `json:"cells"`
}

// MarshalJSON implements json.Marshaler.
func (s *Series[T]) MarshalJSON() ([]byte, error) {
	return json.Marshal(seriesJSON[T]{s.Step.Milliseconds(), append([]T{}, s.Cells...)})
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (s *Series[T]) UnmarshalJSON(data []byte) error {
	var saved seriesJSON[T]
	if err := json.Unmarshal(data, &saved); err != nil {
		return err
	}
	if saved.StepMS <= 0 || saved.StepMS > (24*time.Hour).Milliseconds() {
		return errors.New("a time series has no valid step")
	}
	*s = Series[T]{time.Duration(saved.StepMS) * time.Millisecond, saved.Cells, max(1, len(saved.Cells))}
	return nil
}

// Merge adds another series of the same times, using up other. both joins two
// cells of one stretch of time.
func (s *Series[T]) Merge(other *Series[T], both func(a, b T) T) error {
	for s.Step < other.Step {
		s.coarsen()
	}
	for other.Step < s.Step {
		other.coarsen()
	}
	if s.Step != other.Step {
		return errors.New("the steps of two time series do not line up")
	}
	s.Cells = append(s.Cells, make([]T, max(0, len(other.Cells)-len(s.Cells)))...)
	for i, cell := range other.Cells {
		s.Cells[i] = both(s.Cells[i], cell)
	}
	s.limit = max(s.limit, len(s.Cells))
	return nil
}
