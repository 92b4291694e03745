package hist

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"stampede/internal/testkit"
)

func roundTrip[T any](t *testing.T, value *T) *T {
	t.Helper()
	data, err := json.Marshal(value)
	testkit.NoError(t, err)
	read := new(T)
	testkit.NoError(t, json.Unmarshal(data, read))
	return read
}

func TestPercentilesAreRightToThreeDigitsAfterMergingAndSaving(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var halves [2]Latency
	samples := make([]time.Duration, 100_000)
	for i := range samples {
		samples[i] = time.Duration(float64(20*time.Millisecond) * math.Exp(random.NormFloat64()))
		halves[i%2].Record(samples[i])
	}
	slices.Sort(samples)
	all := roundTrip(t, Merged(&halves[0], &halves[1]))
	for _, p := range []float64{1, 50, 99, 99.9, 100} {
		exact := samples[int(math.Round(p*1000))-1]
		testkit.Between(t, "percentile", all.Percentile(p), exact, exact+exact/1000+time.Microsecond)
	}
	testkit.Equal(t, "min", all.Min(), samples[0])
	testkit.Equal(t, "max", all.Max(), samples[len(samples)-1])
}

func TestADurationOutOfRangeIsStillCounted(t *testing.T) {
	var l Latency
	l.Record(-time.Second)
	l.Record(100 * time.Hour)
	testkit.Equal(t, "count", l.Count(), 2)
	testkit.Equal(t, "clamped", l.Clamped(), 1)
	testkit.Equal(t, "max", l.Max(), 100*time.Hour)
}

func TestASavedMaximumMustMatchTheCounts(t *testing.T) {
	for _, wrong := range []time.Duration{500 * time.Millisecond, 2 * time.Second} {
		var l Latency
		l.Record(time.Millisecond)
		l.Record(time.Second)
		l.max = wrong
		data, err := json.Marshal(&l)
		testkit.NoError(t, err)
		testkit.ErrorContains(t, json.Unmarshal(data, new(Latency)), "does not match its counts")
	}
}

func TestASeriesCoarsensAndKeepsEveryCount(t *testing.T) {
	traffic := NewSeries[Traffic](time.Second, 8)
	latency := NewSeries[Sparse](time.Second, 8)
	for second := range time.Duration(101) {
		traffic.At(second*time.Second).Retries++
		latency.At(second * time.Second).Record(second)
	}
	traffic = roundTrip(t, traffic)
	latency = roundTrip(t, latency)
	testkit.Equal(t, "step", traffic.Step, 16*time.Second)
	for i, want := range []int64{16, 16, 16, 16, 16, 16, 5} {
		testkit.Equal(t, "cell", []int64{traffic.Cells[i].Retries, latency.Cells[i].Count()}, []int64{want, want})
	}
}

func TestBinsStayBoundedAndSharp(t *testing.T) {
	var bins Bins
	for at := time.Duration(0); at < 24*time.Hour; at += 10 * time.Second {
		bins.Add(at + 15*time.Millisecond)
	}
	kept := maps.Collect(roundTrip(t, &bins).All())
	testkit.Between(t, "blocks", len(kept), maxBlocks/2, maxBlocks)
	for bin, count := range kept {
		testkit.Equal(t, "position in its block", bin%(blockBins<<bins.Thinned), 1)
		testkit.Equal(t, "count", count, 1)
	}
}

func TestIntervalsEqualAPlainSeries(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	intervals := NewIntervals(time.Second, 8)
	plain := NewSeries[Sparse](time.Second, 8)
	for i := range 100_000 {
		at := time.Duration(i+random.IntN(300)) * 400 * time.Microsecond
		d := time.Duration(random.Int64N(1e9))
		intervals.Record(at, d)
		plain.At(at).Record(d)
		if i%7000 == 0 {
			intervals.Series() // reading the series must not disturb it
		}
	}
	got, _ := json.Marshal(intervals.Series())
	want, _ := json.Marshal(plain)
	testkit.Equal(t, "the same", bytes.Equal(got, want), true)
}

func TestAPercentilesRankIsRoundedUp(t *testing.T) {
	var dense Latency
	var sparse Sparse
	for n := int64(1); n <= 1000; n++ {
		// Times this far apart each have a bucket of their own.
		timeAt := func(rank int64) time.Duration { return time.Duration(1e6 * math.Pow(1.01, float64(rank))) }
		dense.Record(timeAt(n))
		sparse.Record(timeAt(n))
		for _, permille := range []int64{70, 500, 900, 990, 999, 1000} {
			want := timeAt((permille*n + 999) / 1000)
			p := float64(permille) / 10
			for _, got := range []time.Duration{dense.Percentile(p), sparse.Percentile(p)} {
				testkit.Between(t, fmt.Sprint(permille, "‰ of ", n), got, want, want+want/500)
			}
		}
	}
}
