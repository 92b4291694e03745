package schedule

import (
	"cmp"
	"math"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"stampede/internal/testkit"
)

func slots(load Load, seed uint64) []Slot {
	var all []Slot
	open := NewOpen(load, seed)
	for slot, ok := open.Next(); ok; slot, ok = open.Next() {
		all = append(all, slot)
	}
	return all
}

func steady(rate float64, d time.Duration) Load {
	return Load{Stages: []Stage{{From: rate, To: rate, Length: d}}, Duration: d}
}

func TestAnEvenRateNeverDrifts(t *testing.T) {
	all := slots(steady(700, 10*time.Minute), 1)
	testkit.Equal(t, "calls", len(all), 420_000)
	for i, slot := range all {
		want := time.Duration(i) * time.Second / 700
		if (slot.Due-want).Abs() > 1 || slot.Number != int64(i) {
			t.Fatalf("call %d is %+v, want it due at %v", i, slot, want)
		}
	}
}

func TestARampFollowsItsCurve(t *testing.T) {
	stages, err := ParseRamp("0:100:10s, 0:0:5s, 100:0:10s")
	testkit.NoError(t, err)
	all := slots(Load{Stages: stages, Duration: 25 * time.Second}, 1)
	testkit.Equal(t, "calls", len(all), 1000)
	for number, want := range map[int]time.Duration{125: 5 * time.Second, 500: 15 * time.Second, 875: 20 * time.Second} {
		testkit.Equal(t, "due", all[number].Due, want)
	}
}

func TestPoissonGapsAreExponentialAndSeeded(t *testing.T) {
	load := steady(1000, 100*time.Second)
	load.Poisson = true
	all := slots(load, 1)
	var longGaps float64
	for i := 1; i < len(all); i++ {
		if all[i].Due-all[i-1].Due > 2*time.Millisecond {
			longGaps++
		}
	}
	testkit.Between(t, "calls", len(all), 99_000, 101_000)
	want := math.Exp(-2)
	testkit.Between(t, "share of gaps above twice the mean", longGaps/float64(len(all)), want-0.005, want+0.005)
	if !slices.Equal(all, slots(load, 1)) || slices.Equal(all, slots(load, 2)) {
		t.Error("the seed alone does not decide the arrivals")
	}
}

func TestHerdsAddToTheRateAndWarmupComesFirst(t *testing.T) {
	const s = time.Second
	load := steady(1, 3*s)
	load.Herd = 2
	load.HerdEvery = 2 * s
	load.Warmup = 2 * s
	testkit.Equal(t, "slots", slots(load, 1), []Slot{
		{-1, -2 * s}, // the warm-up
		{-2, -s},
		{0, 0}, // a herd of two, and the rate's call
		{1, 0},
		{2, 0},
		{3, s},
		{4, 2 * s}, // the next herd, and the rate's call
		{5, 2 * s},
		{6, 2 * s},
	})
}

func TestAnyEvenLoadIsInOrderAndAsLargeAsPromised(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tenths := func(name string, least int) time.Duration {
			return time.Duration(rapid.IntRange(least, 50).Draw(t, name)) * 100 * time.Millisecond
		}
		rate := func() float64 { return float64(rapid.IntRange(0, 3000).Draw(t, "rate")) / 10 }
		load := Load{
			Herd:      rapid.IntRange(0, 20).Draw(t, "herd"),
			HerdEvery: tenths("every", 0),
			Warmup:    tenths("warmup", 0),
			Calls:     rapid.Int64Range(0, 2000).Draw(t, "calls"),
			Duration:  3 * tenths("duration", 1),
		}
		for range rapid.IntRange(0, 3).Draw(t, "stages") {
			load.Stages = append(load.Stages, Stage{From: rate(), To: rate(), Length: tenths("length", 1)})
		}
		all := slots(load, 1)
		if expected, _ := load.Expected(); float64(len(all)) != expected {
			t.Fatalf("%d calls, and %v were promised", len(all), expected)
		}
		if !slices.IsSortedFunc(all, func(a, b Slot) int { return cmp.Compare(a.Due, b.Due) }) {
			t.Fatal("the calls are out of order")
		}
	})
}

func TestAClosedLoopStopsAtItsCountOrItsTime(t *testing.T) {
	closed := NewClosed(Load{Loops: 1, Think: time.Second, Calls: 2, Duration: 5 * time.Second})
	var made []bool
	for _, ended := range []time.Duration{0, 4 * time.Second, 0, 0} {
		_, ok := closed.After(ended)
		made = append(made, ok)
	}
	testkit.Equal(t, "calls made", made, []bool{true, false, true, false})
}
