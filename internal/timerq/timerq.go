// Package timerq is a queue of values in the order that they fall due.
package timerq

import (
	"iter"
	"time"
)

const pageSize = 256

// Queue is a min-heap. Values due at the same time leave in the order that
// they came. It grows and shrinks a page at a time, so a million entries are
// never copied or held twice. The zero value is empty.
type Queue[T any] struct {
	pages  []*[pageSize]entry[T]
	length uint
	pushes uint64
}

type entry[T any] struct {
	due   time.Duration
	order uint64
	value T
}

func (e *entry[T]) before(other *entry[T]) bool {
	return e.due < other.due || e.due == other.due && e.order < other.order
}

func (q *Queue[T]) at(i uint) *entry[T] { return &q.pages[i/pageSize][i%pageSize] }

// Len is the number of values waiting.
func (q *Queue[T]) Len() int { return int(q.length) }

// Next returns when the first value is due, or false if there is none.
func (q *Queue[T]) Next() (time.Duration, bool) {
	if q.length == 0 {
		return 0, false
	}
	return q.at(0).due, true
}

// Push adds a value.
func (q *Queue[T]) Push(due time.Duration, value T) {
	if q.length == uint(len(q.pages))*pageSize {
		q.pages = append(q.pages, new([pageSize]entry[T]))
	}
	added := entry[T]{due, q.pushes, value}
	hole := q.length
	q.length++
	q.pushes++
	for ; hole > 0 && added.before(q.at((hole-1)/2)); hole = (hole - 1) / 2 {
		*q.at(hole) = *q.at((hole - 1) / 2)
	}
	*q.at(hole) = added
}

// Pop removes the first value. The queue must not be empty.
func (q *Queue[T]) Pop() T {
	first := q.at(0).value
	q.length--
	last := *q.at(q.length)
	var hole uint
	for child := uint(1); child < q.length; child = 2*hole + 1 {
		if child+1 < q.length && q.at(child+1).before(q.at(child)) {
			child++
		}
		if !q.at(child).before(&last) {
			break
		}
		*q.at(hole) = *q.at(child)
		hole = child
	}
	*q.at(hole) = last
	*q.at(q.length) = entry[T]{}
	// One spare page keeps a queue that hovers at an edge from allocating.
	if spare := len(q.pages) - 1; uint(spare) > q.length/pageSize+1 {
		q.pages[spare] = nil
		q.pages = q.pages[:spare]
	}
	return first
}

// Drain empties the queue, and yields its values in no particular order.
func (q *Queue[T]) Drain() iter.Seq[T] {
	old := *q
	*q = Queue[T]{}
	return func(yield func(T) bool) {
		for i := range old.length {
			if !yield(old.at(i).value) {
				return
			}
		}
	}
}
