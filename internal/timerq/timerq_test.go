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
			it.due <<= round % 3 * 16 // within a day, over days, and over years
			q.Push(it.due, it)
			want = append(want, it)
		}
		slices.SortStableFunc(want, func(a, b item) int { return cmp.Compare(a.due, b.due) })
		for range random.IntN(len(want) + 1) {
			testkit.Equal(t, "popped", q.Pop(), want[0])
			want = want[1:]
		}
		testkit.Between(t, "pages", len(q.line.pages), 0, q.Len()/pageSize+3)
	}
	for _, it := range want {
		due, _ := q.Next()
		testkit.Equal(t, "last to go", item{due, q.Pop().order}, it)
	}
	testkit.Equal(t, "days left", len(q.calendar.order), 0)
}
