// Package timerq is a queue of values in the order that they fall due.
package timerq

import (
	"iter"
	"time"
)

// Queue gives up its values by when they are due, and those due together in
// the order that they came. Most come in order, after some constant delay, and
// simply join a line; only the others pay for a heap. The zero value is empty.
type Queue[T any] struct {
	line   paged[entry[T]]
	heap   paged[entry[T]]
	pushes uint64
	// The first value is due at next, and is in the heap or else in the line.
	next   time.Duration
	inHeap bool
	length int
}

type entry[T any] struct {
	due   time.Duration
	order uint64
	value T
}

func (e *entry[T]) before(other *entry[T]) bool {
	return e.due < other.due || e.due == other.due && e.order < other.order
}

// Len is the number of values waiting.
func (q *Queue[T]) Len() int { return q.length }

// Next returns when the first value is due, or false if there is none.
func (q *Queue[T]) Next() (time.Duration, bool) { return q.next, q.length > 0 }

// Peek returns the first value. The queue must not be empty.
func (q *Queue[T]) Peek() *T {
	if q.inHeap {
		return &q.heap.at(0).value
	}
	return &q.line.at(0).value
}

// arity makes the heap shallow, since with a million entries each level misses the cache.
const arity = 4

// Push adds a value.
func (q *Queue[T]) Push(due time.Duration, value T) {
	inOrder := q.line.length == 0 || due >= q.line.at(q.line.length-1).due
	if q.length == 0 || due < q.next {
		q.next, q.inHeap = due, !inOrder
	}
	q.length++
	q.pushes++
	var place *entry[T]
	if inOrder {
		place = q.line.grow()
	} else {
		place = q.heap.grow()
		for hole := q.heap.length - 1; hole > 0; hole = (hole - 1) / arity {
			parent := q.heap.at((hole - 1) / arity)
			if parent.due <= due {
				break
			}
			*place, place = *parent, parent
		}
	}
	place.due, place.order, place.value = due, q.pushes, value
}

// Pop removes the first value. The queue must not be empty.
func (q *Queue[T]) Pop() T {
	first := *q.Peek()
	if q.length--; q.inHeap {
		q.sink()
	} else {
		q.line.dropFirst()
	}
	if q.inHeap = q.heap.length > 0 && (q.line.length == 0 || q.heap.at(0).before(q.line.at(0))); q.inHeap {
		q.next = q.heap.at(0).due
	} else if q.length > 0 {
		q.next = q.line.at(0).due
	}
	return first
}

// sink fills the top of the heap from below.
func (q *Queue[T]) sink() {
	end := q.heap.length - 1
	place, last := q.heap.at(0), q.heap.at(end)
	for child := uint(1); child < end; {
		least, hole := q.heap.at(child), child
		for other := child + 1; other < min(child+arity, end); other++ {
			if sibling := q.heap.at(other); sibling.before(least) {
				least, hole = sibling, other
			}
		}
		if !least.before(last) {
			break
		}
		*place, place, child = *least, least, arity*hole+1
	}
	*place = *last
	q.heap.dropLast()
}

// Drain empties the queue, and yields its values in no particular order.
func (q *Queue[T]) Drain() iter.Seq[T] {
	old := *q
	*q = Queue[T]{}
	return func(yield func(T) bool) {
		for _, part := range []*paged[entry[T]]{&old.line, &old.heap} {
			for i := range part.length {
				if !yield(part.at(i).value) {
					return
				}
			}
		}
	}
}
