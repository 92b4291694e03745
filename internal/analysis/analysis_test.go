package analysis

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"stampede/internal/hist"
	"stampede/internal/record"
	"stampede/internal/result"
	"stampede/internal/testkit"
)

func binsOf(n int, seconds func(i int) float64) *hist.Bins {
	bins := new(hist.Bins)
	for i := range n {
		bins.Add(time.Duration(seconds(i) * float64(time.Second)))
	}
	return bins
}

func TestAShortGapBetweenBurstsHidesNoCollapse(t *testing.T) {
	collapsesAt12s := func(tenth int) hist.Traffic {
		if tenth < 120 {
			return hist.Traffic{FirstTries: 10, Succeeded: 10}
		}
		return hist.Traffic{FirstTries: 10, Retries: 30, Failed: 10}
	}
	run := storm(collapsesAt12s, collapsesAt12s, func(int) int64 { return 0 })
	run.FaultWindows = []result.Span{
		{FromMS: 5000, ToMS: 5100},
		{FromMS: 5200, ToMS: 5300},
		{FromMS: 11_000, ToMS: 11_100},
		{FromMS: 11_500, ToMS: 13_000},
	}
	Analyze(run, nil)
	testkit.Equal(t, "verdict", *run.Analysis.Verdict, result.Metastable)
}

func TestSync(t *testing.T) {
	var random *rand.Rand
	for name, c := range map[string]struct {
		retries   int
		second    func(i int) float64
		low, high float64
	}{
		"lock step":        {5000, func(i int) float64 { return float64(i % 5) }, 0.949, 0.951},
		"herds 50 ms wide": {5000, func(i int) float64 { return float64(i%5) + random.Float64()/20 }, 0.7, 0.8},
		"a steady rate":    {50_000, func(int) float64 { return 20 * random.Float64() }, 0, 0.03},
		"a steep ramp":     {50_000, func(int) float64 { return 20 * math.Cbrt(random.Float64()) }, 0, 0.03},
	} {
		random = rand.New(rand.NewPCG(1, 1))
		testkit.Between(t, name, *Sync(binsOf(c.retries, c.second).All()), c.low, c.high)
	}
	testkit.Equal(t, "nine at a time", Sync(binsOf(45, func(i int) float64 { return float64(i % 5) }).All()), nil)
}

func TestPeakSlidesAcrossTheGrid(t *testing.T) {
	bins := binsOf(30, func(i int) float64 { return []float64{0.095, 0.105, 0.205}[i%3] })
	testkit.Equal(t, "peak", Peak(bins.All(), 10), 20)
}

// storm is 20 s at 100 calls a second, with a fault from 5 s to 8 s.
func storm(before, after func(tenth int) hist.Traffic, queue func(tenth int) int64) *result.Run {
	run := record.NewRecorder(nil, nil).Run(0)
	run.Basis.Steady = true
	run.LoadMS = 20_000
	run.FaultWindows = []result.Span{{FromMS: 5000, ToMS: 8000}}
	run.Server = &result.ServerAccount{Series: hist.NewSeries[result.ServerStep](100*time.Millisecond, 4096)}
	for tenth := range 200 {
		at := time.Duration(tenth) * 100 * time.Millisecond
		*run.Traffic.At(at) = after(tenth)
		run.Server.Series.At(at).Queue = queue(tenth)
		if tenth < 50 {
			*run.Traffic.At(at) = before(tenth)
		}
	}
	return run
}

func TestVerdicts(t *testing.T) {
	always := func(retries, succeeded int64) func(int) hist.Traffic {
		return func(int) hist.Traffic {
			return hist.Traffic{FirstTries: 10, Retries: retries, Succeeded: succeeded, Failed: 10 - succeeded}
		}
	}
	healthy, stuck := always(0, 10), always(30, 0)
	empty := func(int) int64 { return 0 }
	shrinking := func(tenth int) int64 { return int64(3000 - 10*tenth) }
	heals := func(tenth int) hist.Traffic {
		if tenth < 110 {
			return stuck(tenth)
		}
		return healthy(tenth)
	}
	lagged := storm(healthy, stuck, empty)
	lagged.LatencyMS[result.Lag] = result.Percentiles{P99: new(900.0)}
	for name, c := range map[string]struct {
		run      *result.Run
		verdict  result.Verdict
		recovery *float64
	}{
		"heals":             {storm(healthy, heals, empty), result.Recovered, new(3000.0)},
		"never hurt":        {storm(healthy, healthy, empty), result.Recovered, new(0.0)},
		"stuck":             {storm(healthy, stuck, empty), result.Metastable, nil},
		"queue shrinks":     {storm(healthy, stuck, shrinking), result.Draining, nil},
		"attempts are back": {storm(healthy, always(0, 0), empty), result.Draining, nil},
		"ill before":        {storm(always(10, 5), stuck, empty), result.Overloaded, nil},
		"queue grew before": {storm(healthy, stuck, func(tenth int) int64 { return int64(5 * tenth) }), result.Overloaded, nil},
		"half well":         {storm(healthy, always(10, 8), empty), result.Inconclusive, nil},
		"we lagged":         {lagged, result.Inconclusive, nil},
	} {
		Analyze(c.run, nil)
		testkit.Equal(t, name, []any{*c.run.Analysis.Verdict, c.run.Analysis.RecoveryMS}, []any{c.verdict, c.recovery})
	}
	unsteady := storm(healthy, stuck, empty)
	unsteady.Basis.Steady = false
	Analyze(unsteady, nil)
	testkit.Equal(t, "verdict without steady load", unsteady.Analysis.Verdict, nil)
}

func TestNoDataIsNeverZero(t *testing.T) {
	run := record.NewRecorder(nil, nil).Run(0)
	Analyze(run, nil)
	testkit.Equal(t, "analysis", run.Analysis, result.Analysis{})
	testkit.Equal(t, "latency", run.LatencyMS[result.Call], result.Percentiles{})
}

func TestEachShortfallHasItsReasonAndASentence(t *testing.T) {
	for want, cause := range map[result.ShortfallReason]func(*result.Run){
		"":                          func(*result.Run) {},
		result.ShortfallPaused:      func(run *result.Run) { run.PausedMS = 3000 },
		result.ShortfallPorts:       func(run *result.Run) { run.Attempts.Outcomes = map[string]int64{"out-of-ports": 1} },
		result.ShortfallDescriptors: func(run *result.Run) { run.Attempts.Outcomes = map[string]int64{"out-of-descriptors": 1} },
		result.ShortfallOwnLimit:    func(run *result.Run) { run.Basis.OwnLimit, run.Calls.Dropped = 100, 1 },
		result.ShortfallLag:         func(run *result.Run) { run.LatencyMS[result.Lag] = result.Percentiles{P99: new(1001.0)} },
	} {
		run := record.NewRecorder(nil, nil).Run(0)
		cause(run)
		Analyze(run, nil)
		testkit.Equal(t, "reason", run.ShortfallReason, want)
		testkit.Equal(t, "has a sentence", run.Shortfall != "", want != "")
	}
}
