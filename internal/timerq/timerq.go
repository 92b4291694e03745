// Package timerq is a queue of values in the order that they fall due.
package timerq

import (
	"math"
	"time"
)

// Queue gives up its values by when they are due, and those due together in
// the order that they came. The zero value is empty.
//
// A heap of a million entries misses the cache at every level, so few go into
// one. Those that come in order, as after a constant delay, join a line. Those
// that are not due soon lie unsorted in a calendar until they are.
type Queue[T any] struct {
	line     line[entry[T]]
	heap     heap[T]
	calendar calendar[T]
	pushes   uint64
	length   int
	// The first value is due at next, and is in the heap or else in the line.
	next   time.Duration
	inHeap bool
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
		return &q.heap[0].value
	}
	return &q.line.at(0).value
}

// smallHeap is a size at which a heap is as quick as the calendar.
const smallHeap = 16

// Push adds a value.
func (q *Queue[T]) Push(due time.Duration, value T) {
	q.pushes++
	inOrder := q.line.length == 0 || due >= q.line.at(q.line.length-1).due
	q.length++
	if q.length == 1 || due < q.next {
		q.next, q.inHeap = due, !inOrder
	}
	var place *entry[T]
	switch {
	case inOrder:
		place = q.line.grow()
	case len(q.heap) >= smallHeap && dayOf(due) > q.next:
		place = q.calendar.add(due)
	}
	if place == nil {
		place = q.heap.open(due, q.pushes)
	}
	place.due, place.order, place.value = due, q.pushes, value
}

// Pop removes the first value. The queue must not be empty.
func (q *Queue[T]) Pop() T {
	first := *q.Peek()
	q.length--
	if q.inHeap {
		q.heap.dropFirst()
	} else {
		q.line.dropFirst()
	}
	q.findFirst()
	for q.calendar.startsBy(q.next) {
		q.calendar.moveFirstDay(&q.heap)
		q.findFirst()
	}
	return first
}

func (q *Queue[T]) findFirst() {
	q.inHeap = len(q.heap) > 0 && (q.line.length == 0 || q.heap[0].before(q.line.at(0)))
	switch {
	case q.inHeap:
		q.next = q.heap[0].due
	case q.line.length > 0:
		q.next = q.line.at(0).due
	default:
		q.next = math.MaxInt64
	}
}
