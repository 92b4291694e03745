package timerq

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"stampede/internal/testkit"
)

func TestValuesLeaveByTimeAndThenInOrderOfArrival(t *testing.T) {
	type item struct {
		due   time.Duration
		order int
	}
	random := rand.New(rand.NewPCG(1, 1))
	var q Queue[item]
	var want []item
	for round := range 20 {
		for i := range random.IntN(3 * pageSize) {
			it := item{time.Duration(random.IntN(50)), round*3*pageSize + i}
			if round%2 == 1 { // mostly in order
				it.due = time.Duration(100*round + i/10 - i%7/6)
			}
			q.Push(it.due, it)
			want = append(want, it)
		}
		slices.SortStableFunc(want, func(a, b item) int { return cmp.Compare(a.due, b.due) })
		for range random.IntN(len(want) + 1) {
			testkit.Equal(t, "popped", q.Pop(), want[0])
			want = want[1:]
		}
		testkit.Between(t, "pages", len(q.heap.pages)+len(q.line.pages), 0, q.Len()/pageSize+3)
	}
	testkit.Equal(t, "drained", len(slices.Collect(q.Drain())), len(want))
}
