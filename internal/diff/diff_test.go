package diff

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"stampede/internal/record"
	"stampede/internal/result"
	"stampede/internal/retry"
	"stampede/internal/testkit"
)

// server makes results of two seconds, with log-normal latency whose level also varies from run to run.
type server struct {
	slowdown, tail, failures float64
	calls                    int   // in a run; 1,000 if zero
	weights                  []int // of its requests; one request if nil
	// spoil changes a call of the nth run.
	spoil func(run int, e *record.Event)
}

func (s server) results(random *rand.Rand, n int) []*result.File {
	var names []string
	var turns []uint16
	prints := result.NewFingerprints()
	prints.Add(result.PartLoad)
	if s.weights == nil {
		s.weights = []int{1}
	}
	for i, weight := range s.weights {
		names = append(names, fmt.Sprint("r", i))
		turns = append(turns, slices.Repeat([]uint16{uint16(i)}, weight)...)
		prints.Requests = append(prints.Requests, result.RequestPrint{Hash: names[i], Weight: int64(weight)})
	}
	files := make([]*result.File, n)
	calls := cmp.Or(s.calls, 1000)
	for run := range files {
		recorder := record.NewRecorder(names, nil)
		median := 2e7 * (1 + s.slowdown) * math.Exp(0.02*random.NormFloat64())
		for i := range calls {
			due := 2 * time.Second * time.Duration(i) / time.Duration(calls)
			e := record.Event{Call: int64(i), Attempt: 1, Outcome: 200, Fate: retry.Succeeded, Request: turns[i%len(turns)]}
			e.CallDue, e.Due, e.Began, e.Sent = due, due, due, due
			e.Done = due + time.Duration(median*math.Exp(0.25*random.NormFloat64()))
			if random.Float64() < s.tail {
				e.Done = due + 72*time.Millisecond
			}
			if random.Float64() < s.failures {
				fail(&e)
			}
			if s.spoil != nil {
				s.spoil(run, &e)
			}
			recorder.Record([]record.Event{e})
		}
		runs := []*result.Run{recorder.Run(int64(calls))}
		files[run] = &result.File{Scenario: result.Scenario{Fingerprints: prints}, Runs: runs}
	}
	return files
}

func fail(e *record.Event) { e.Outcome, e.Fate = 500, retry.OutOfRetries }

func slow(e *record.Event, times float64) {
	e.Done = e.Due + time.Duration(times*float64(e.Done-e.Due))
}

var defaultMargins, _ = ParseMargins(nil)

func saved(t *testing.T, baselines, candidates []*result.File) *Diff {
	t.Helper()
	d, err := OfSaved(baselines, candidates, defaultMargins)
	testkit.NoError(t, err)
	return d
}

// check compares eleven runs a side, as pairs and as folders.
func check(t *testing.T, what string, base, candidate server, want result.Standing) *Diff {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 1))
	baselines, candidates := base.results(random, 11), candidate.results(random, 11)
	pairs := OfPairs(baselines, candidates, defaultMargins)
	testkit.Equal(t, what+", as pairs", pairs.Standing, want)
	testkit.Equal(t, what+", as folders", saved(t, baselines, candidates).Standing, want)
	return pairs
}

func TestTheDiffCatchesRegressionsAndDoesNotCryWolf(t *testing.T) {
	check(t, "identical", server{}, server{}, result.Passed)
	check(t, "faster", server{}, server{slowdown: -0.3}, result.Passed)
	check(t, "slower", server{}, server{slowdown: 0.25}, result.Failed)
	check(t, "a longer tail", server{}, server{tail: 0.02}, result.Failed)
	check(t, "failures", server{}, server{failures: 0.02}, result.Failed)
	longTail := server{calls: 100, spoil: func(_ int, e *record.Event) {
		if e.Call%25 == 0 {
			slow(e, 75)
		}
	}}
	check(t, "a far longer tail, in runs too short to pass it", server{calls: 100}, longTail, result.Failed)
	check(t, "two broken servers", server{failures: 1}, server{failures: 1}, result.Unknown)

	random := rand.New(rand.NewPCG(1, 1))
	near := OfPairs(server{}.results(random, 4), server{slowdown: 0.1}.results(random, 4), defaultMargins).Comparisons[0]
	testkit.Equal(t, "at the margin", near.Standing, result.Unknown)
	testkit.Equal(t, "asks for more runs", near.MoreRuns > 0, true)
	testkit.Contains(t, near.Notes[0], "p99.9 and above can fail only if they at least double")
	one := server{}.results(random, 1)
	testkit.Equal(t, "one run against itself", saved(t, one, one).Standing, result.Passed)
	slower := server{slowdown: 1}.results(random, 1)
	testkit.Equal(t, "one run against a slower one", saved(t, one, slower).Standing, result.Failed)
}

func inRun(n int, spoil func(*record.Event)) server {
	return server{spoil: func(run int, e *record.Event) {
		if run == n {
			spoil(e)
		}
	}}
}

func TestOneBadRunNeverPasses(t *testing.T) {
	check(t, "an outage", server{}, inRun(4, fail), result.Failed)
	check(t, "an outage of the baseline's", inRun(4, fail), server{}, result.Passed)
	check(t, "an outage of each", inRun(4, fail), inRun(7, fail), result.Unknown)
	d := check(t, "a slow run", server{}, inRun(4, func(e *record.Event) { slow(e, 5) }), result.Unknown)
	testkit.Contains(t, strings.Join(d.Comparisons[0].Notes, " "), "far worse in 1 of its 11 runs: p50 reached")
}

func TestRunsThatAreLeftOutCannotHideAFailure(t *testing.T) {
	short := func(reason result.ShortfallReason) func(*result.Run) {
		return func(run *result.Run) { run.ShortfallReason = reason }
	}
	stopped := func(reason result.StopReason) func(*result.Run) {
		return func(run *result.Run) {
			run.Partial = true
			run.StopReason = reason
			run.Aborted = reason == result.StopAbortIf
		}
	}
	crawling := inRun(0, func(e *record.Event) { slow(e, 100) })
	for name, c := range map[string]struct {
		candidate server
		spoil     func(*result.Run)
		want      result.Standing
	}{
		"stampede was late":       {server{}, short(result.ShortfallLag), result.Passed},
		"too slow to keep up":     {crawling, short(result.ShortfallOwnLimit), result.Unknown},
		"failing, and cut short":  {inRun(0, fail), stopped(result.StopInterrupted), result.Unknown},
		"stopped by its abort-if": {inRun(0, fail), stopped(result.StopAbortIf), result.Failed},
	} {
		random := rand.New(rand.NewPCG(1, 1))
		candidates := c.candidate.results(random, 9)
		c.spoil(candidates[0].Runs[0])
		testkit.Equal(t, name, saved(t, server{}.results(random, 9), candidates).Standing, c.want)
	}
}

func TestARareRequestCanRegressAndOtherwiseIsNotJudged(t *testing.T) {
	mix := server{calls: 100, weights: []int{19, 1}}
	spoiled := func(spoil func(*record.Event)) server {
		s := mix
		s.spoil = func(_ int, e *record.Event) {
			if e.Request == 1 {
				spoil(e)
			}
		}
		return s
	}
	slower := spoiled(func(e *record.Event) { slow(e, 75) })
	testkit.Contains(t, check(t, "slower", mix, slower, result.Failed).Finding, "r1 (p50, p90)")
	testkit.Contains(t, check(t, "failing", mix, spoiled(fail), result.Failed).Finding, "r1 (success)")
	same := check(t, "the same", mix, mix, result.Passed).Comparisons[0]
	testkit.Equal(t, "its median", same.Requests[1].Changes[0].Standing, NotJudged)
	testkit.Contains(t, strings.Join(same.Notes, " "), "Not judged", "of r1")
	for _, runs := range []int{1, 2, 3} {
		random := rand.New(rand.NewPCG(1, 1))
		if d := saved(t, mix.results(random, runs), slower.results(random, runs)); d.Standing == result.Passed {
			t.Errorf("it passed on %d runs a side", runs)
		}
	}
}

func TestTenRequestsThatFailNowAndThenRaiseNoAlarm(t *testing.T) {
	if testing.Short() {
		t.Skip("it only computes, and is left to make test")
	}
	random := rand.New(rand.NewPCG(2, 2))
	standings := map[result.Standing]int{}
	flaky := server{failures: 0.002, weights: slices.Repeat([]int{1}, 10)}
	for range 20 {
		standings[OfPairs(flaky.results(random, 11), flaky.results(random, 11), defaultMargins).Standing]++
	}
	testkit.Between(t, "passes", standings[result.Passed], 19, 20)
	testkit.Equal(t, "false alarms", standings[result.Failed], 0)
}

func TestANewRequestDoesNotSlowTheOthers(t *testing.T) {
	// The second request is ten times slower than the first on both sides, and the third is new and slower still.
	mix := func(weights ...int) server {
		return server{weights: weights, spoil: func(_ int, e *record.Event) { slow(e, math.Pow(10, float64(e.Request))) }}
	}
	random := rand.New(rand.NewPCG(1, 1))
	d := saved(t, mix(7, 3).results(random, 11), mix(3, 5, 2).results(random, 11))
	testkit.Equal(t, "standing, and what was added", []any{d.Standing, d.Added}, []any{result.Passed, []string{"r2"}})
}

func TestEachChangeIsThatOfTheFiguresBesideIt(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for range 10 {
		noisy := server{calls: 100, weights: []int{1, 1}}
		noisy.spoil = func(run int, e *record.Event) { slow(e, 1+float64(run%3)*random.Float64()) }
		c := OfPairs(noisy.results(random, 7), noisy.results(random, 7), defaultMargins).Comparisons[0]
		for _, change := range []Change{c.Changes[0], c.Changes[1], c.Requests[0].Changes[0]} {
			before, _ := time.ParseDuration(change.Baseline)
			after, _ := time.ParseDuration(change.Candidate)
			shown := float64(after)/float64(before) - 1
			testkit.Between(t, "the change", *change.Change, shown-0.005, shown+0.005)
			testkit.Between(t, "the change, in its interval", *change.Change, *change.Low, *change.High)
		}
	}
}

func TestSignTestBoundsAreExact(t *testing.T) {
	// Of 2,048 ways for 11 coins to fall, 12 have one head or none, and 67 have two or fewer.
	differences := []float64{1, 2, 3, 4, 5, 6, 7, 8, 9, 500, 900}
	testkit.Equal(t, "bounds", signTest(differences, risks{low: 0.01, high: 0.05}), interval{estimate: 6, low: 2, high: 9})
}

func TestShareChangeIsNewcombes(t *testing.T) {
	got := shareChange(share{48.0 / 80, 80}, share{56.0 / 70, 70}, risks{0.025, 0.025})
	testkit.Equal(t, "bounds", fmt.Sprintf("%.4f %.4f", got.low, got.high), "0.0524 0.3339")
}
