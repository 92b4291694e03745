package timerq

import "time"

type heap[T any] []entry[T]

// open returns the place for a new entry, which the caller must fill.
func (h *heap[T]) open(due time.Duration, order uint64) *entry[T] {
	*h = append(*h, entry[T]{})
	all, hole := *h, len(*h)-1
	for ; hole > 0; hole = (hole - 1) / 2 {
		parent := &all[(hole-1)/2]
		if parent.due < due || parent.due == due && parent.order < order {
			break
		}
		all[hole] = *parent
	}
	return &all[hole]
}

func (h *heap[T]) dropFirst() {
	all, end, hole := *h, len(*h)-1, 0
	for child := 1; child < end; child = 2*hole + 1 {
		if child+1 < end && all[child+1].before(&all[child]) {
			child++
		}
		if !all[child].before(&all[end]) {
			break
		}
		all[hole], hole = all[child], child
	}
	all[hole], all[end] = all[end], entry[T]{}
	*h = all[:end]
}
