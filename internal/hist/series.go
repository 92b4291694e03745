package hist

import (
	"encoding/json"
	"errors"
	"slices"
	"time"
)

// Cell is what a Series holds for one step of time. Its zero value is empty.
type Cell[T any] interface {
	// Plus returns the sum of two cells. It may reuse the memory of either.
	Plus(other T) T
}

// Series holds a cell for each step of time, starting at zero. When it would outgrow its limit, it joins
// neighbouring cells and doubles its step. Series that start with the same step can therefore always be lined up.
type Series[T Cell[T]] struct {
	Step   time.Duration
	Cells  []T
	limit  int
	recent int // the cell that At last returned
}

// NewSeries returns an empty series that never holds more than limit cells.
func NewSeries[T Cell[T]](step time.Duration, limit int) *Series[T] {
	return &Series[T]{Step: step, limit: limit}
}

// At returns the cell that covers t. The pointer is valid until the series is next changed.
func (s *Series[T]) At(t time.Duration) *T {
	// Most times fall in the same cell as the one before, and testing that is cheaper than dividing.
	offset := t - time.Duration(s.recent)*s.Step
	if 0 <= offset && offset < s.Step && s.recent < len(s.Cells) {
		return &s.Cells[s.recent]
	}
	i := int(max(0, t) / s.Step)
	for i >= s.limit {
		s.coarsen()
		i /= 2
	}
	if i >= len(s.Cells) {
		s.Cells = append(s.Cells, make([]T, i+1-len(s.Cells))...)
	}
	s.recent = i
	return &s.Cells[i]
}

// coarsen joins each pair of cells, and doubles the step.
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
func (s *Series[T]) Clone() *Series[T] {
	return &Series[T]{Step: s.Step, Cells: slices.Clone(s.Cells), limit: s.limit}
}

// Span is the time that the cells cover.
func (s *Series[T]) Span() time.Duration { return s.Step * time.Duration(len(s.Cells)) }

// Sum adds up the cells that start at or after from, and before to.
func (s *Series[T]) Sum(from, to time.Duration) T {
	var sum T
	first := int((max(0, from) + s.Step - 1) / s.Step) // rounded up
	for i := first; i < len(s.Cells) && time.Duration(i)*s.Step < to; i++ {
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
	return json.Marshal(seriesJSON[T]{
		StepMS: s.Step.Milliseconds(),
		Cells:  append([]T{}, s.Cells...), // an empty series is written as [], not null
	})
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (s *Series[T]) UnmarshalJSON(data []byte) error {
	var saved seriesJSON[T]
	if err := json.Unmarshal(data, &saved); err != nil {
		return err
	}
	if saved.StepMS <= 0 || saved.StepMS > (24*time.Hour).Milliseconds() {
		return errors.New("a time series has no valid step; step_ms must be from one millisecond to one day")
	}
	s.Step = time.Duration(saved.StepMS) * time.Millisecond
	s.Cells = saved.Cells
	s.limit = max(1, len(saved.Cells))
	return nil
}

// Merge adds a series that starts at the same time. other must not be used afterwards.
// combine joins the two cells that cover the same step.
func (s *Series[T]) Merge(other *Series[T], combine func(a, b T) T) error {
	for s.Step < other.Step {
		s.coarsen()
	}
	for other.Step < s.Step {
		other.coarsen()
	}
	if s.Step != other.Step {
		return errors.New("two time series cannot be merged, because their steps do not line up")
	}
	s.Cells = append(s.Cells, make([]T, max(0, len(other.Cells)-len(s.Cells)))...)
	for i, cell := range other.Cells {
		s.Cells[i] = combine(s.Cells[i], cell)
	}
	s.limit = max(s.limit, len(s.Cells))
	return nil
}
