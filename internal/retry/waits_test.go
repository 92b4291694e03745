package retry

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"stampede/internal/testkit"
)

var serverError = Attempt{Outcome: 500, Idempotent: true}

func rulesFor(t *testing.T, text string) *Rules {
	t.Helper()
	policy, err := ParsePolicy(text)
	testkit.NoError(t, err)
	return new(NewRules(policy, 0, 0, 1))
}

// waits returns, in seconds, every wait of a call that always fails.
func waits(r *Rules, number int64) []float64 {
	var all []float64
	call := Call{Number: number}
	for {
		fate, wait := r.Decide(&call, new(Client), &serverError, 0)
		if fate != Retrying {
			return all
		}
		all = append(all, wait.Seconds())
	}
}

// checkUniform is the Kolmogorov-Smirnov test, at about one false alarm in a million.
func checkUniform(t *testing.T, what string, positions []float64) {
	t.Helper()
	slices.Sort(positions)
	var distance float64
	for i, u := range positions {
		distance = max(distance, math.Abs(u-(float64(i)+0.5)/float64(len(positions))))
	}
	testkit.Between(t, what+": distance from uniform", distance, 0, 2.7/math.Sqrt(float64(len(positions))))
	testkit.Between(t, what+": lowest", positions[0], -1e-6, 1)
	testkit.Between(t, what+": highest", positions[len(positions)-1], 0, 1+1e-6)
}

func TestWaitsWithoutJitterAreExact(t *testing.T) {
	testkit.Equal(t, "fixed", waits(rulesFor(t, "fixed"), 0), []float64{1, 1, 1, 1, 1})
	testkit.Equal(t, "exponential", waits(rulesFor(t, "exponential:retries=7"), 0), []float64{0.5, 1, 2, 4, 8, 10, 10})
	testkit.Equal(t, "none", waits(rulesFor(t, "none"), 0), nil)
}

func TestWaitsFollowEachStrategysDistribution(t *testing.T) {
	ranges := map[string]func(v, previous float64) (low, high float64){
		"jittered":                func(v, _ float64) (float64, float64) { return v / 2, v * 1.5 },
		"additive":                func(v, _ float64) (float64, float64) { return v, v + 1 },
		"full":                    func(v, _ float64) (float64, float64) { return 0, v },
		"equal":                   func(v, _ float64) (float64, float64) { return v / 2, v },
		"decorrelated:cap=10000s": func(_, previous float64) (float64, float64) { return 0.5, 3 * previous },
	}
	for text, bounds := range ranges {
		rules := rulesFor(t, text)
		rules.Retries = 7
		positions := make([][]float64, 7)
		for number := range int64(10_000) {
			previous := 0.5
			for i, wait := range waits(rules, number) {
				low, high := bounds(min(10, 0.5*math.Exp2(float64(i))), previous)
				positions[i], previous = append(positions[i], (wait-low)/(high-low)), wait
			}
		}
		sums := make([]float64, 10_000) // uniform only if one call's draws are independent
		for i := range sums {
			sums[i] = math.Mod(positions[0][i]-positions[1][i]+1, 1)
		}
		for _, p := range append(positions, sums) {
			checkUniform(t, text, p)
		}
	}
}

func TestDecorrelatedKeepsToItsCap(t *testing.T) {
	all := waits(rulesFor(t, "decorrelated:cap=2s,retries=500"), 0)
	testkit.Equal(t, "longest wait", slices.Max(all), 2)
}

func TestTheSameSeedGivesTheSameWaits(t *testing.T) {
	a, b, other := rulesFor(t, "full"), rulesFor(t, "full"), rulesFor(t, "full")
	other.Seed++
	waits(b, 3) // other calls in between change nothing
	testkit.Equal(t, "waits", waits(a, 7), waits(b, 7))
	if slices.Equal(waits(a, 7), waits(other, 7)) || slices.Equal(waits(a, 7), waits(a, 8)) {
		t.Error("another seed or another call gave the same waits")
	}
}

func TestFactorSetsTheGrowth(t *testing.T) {
	for text, want := range map[string][]float64{
		"exponential:base=1s,cap=4s,factor=1.5": {1, 1.5, 2.25, 3.375, 4},
		"exponential:base=1s,factor=1":          {1, 1, 1, 1, 1},
		"go-retryablehttp:factor=3":             {1, 3, 9, 27},
	} {
		testkit.Equal(t, text, waits(rulesFor(t, text), 0), want)
	}
	testkit.Equal(t, "the longest wait", slices.Max(waits(rulesFor(t, "exponential:factor=100,retries=500"), 0)), 10)
	testkit.Equal(t, "from a base of zero", slices.Max(waits(rulesFor(t, "exponential:base=0s,factor=100,retries=500"), 0)), 0)
	for _, text := range []string{
		"full:factor=0.5", "full:factor=x", "fixed:factor=2", "decorrelated:factor=2", "stripe-go:factor=2",
	} {
		_, err := ParsePolicy(text)
		testkit.Contains(t, fmt.Sprint(err), "factor")
	}
}

func TestAPresetTakesAStrategysWaitsAndKeepsTheRest(t *testing.T) {
	r := rulesFor(t, "go-retryablehttp:retry-after=add,base=100ms,strategy=exponential")
	testkit.Equal(t, "text", r.String(), "go-retryablehttp:strategy=exponential,base=100ms,cap=10s,retries=4,retry-after=add")
	testkit.Equal(t, "waits", waits(r, 0), []float64{0.1, 0.2, 0.4, 0.8})
	testkit.Equal(t, "hints", r.Hints.Describe(), "added to the wait above, on 429, 503 only, however long it is")

	hinted := Attempt{Outcome: 503, Idempotent: true, HasHint: true, Hint: time.Second}
	_, wait := rulesFor(t, "axios-retry-exp:strategy=fixed,delay=5ms").Decide(new(Call), new(Client), &hinted, 0)
	testkit.Equal(t, "a hinted wait", wait, time.Second)
}

func TestATimeoutThatIsRetriedDoesNotSpanTheCall(t *testing.T) {
	testkit.Equal(t, "by default", rulesFor(t, "axios-retry:timeout=1s").Deadline, time.Second)
	testkit.Equal(t, "when retried", rulesFor(t, "axios-retry:timeout=1s,on=5xx+timeout").Deadline, 0)
}
