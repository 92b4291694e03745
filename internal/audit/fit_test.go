package audit

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"stampede/internal/backoff"
	"stampede/internal/retry"
	"stampede/internal/testkit"
)

func parsePolicy(t *testing.T, text string) retry.Policy {
	t.Helper()
	policy, err := retry.ParsePolicy(text)
	testkit.NoError(t, err)
	return policy
}

// copiesOf returns runs that wait as a policy does, in a program that takes overhead to handle each response.
func copiesOf(policy retry.Policy, overhead time.Duration, random *rand.Rand) observations {
	runs := make(observations, copies)
	for i := range runs {
		var at, wait time.Duration
		runs[i].arrivals = []arrival{{}}
		for n := 1; n <= policy.Retries; n++ {
			wait = policy.Strategy.Wait(n, wait, random.Float64())
			at += wait + overhead + scale(time.Millisecond, 2*random.ExpFloat64())
			runs[i].arrivals = append(runs[i].arrivals, arrival{came: at, ended: at})
		}
	}
	return runs
}

// refit returns the text of the policy that is fitted to the waits of another, and whether it is said to agree with them.
func refit(t *testing.T, text string, overhead time.Duration, random *rand.Rand) (string, bool) {
	policy := parsePolicy(t, text)
	runs := copiesOf(policy, overhead, random)
	jitters := policy.Strategy.Wait(2, time.Second, 0) < policy.Strategy.Wait(2, time.Second, 1)
	found := newFitter(runs, jitters).best()
	text = found.options(policy.Retries).Text(found.name)
	return text, runs.histories().agreeWith(parsePolicy(t, text).Strategy, 0)
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func TestSteadyWaitsAreFittedExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 100 {
		want := "exponential:base=" + pick(random, "200ms", "250ms", "500ms", "1s", "2s") +
			pick(random, "", "", ",factor=1.5", ",factor=3", ",factor=2.5")
		overhead := pick(random, 0, 10*time.Millisecond, 30*time.Millisecond)
		got, agrees := refit(t, want+",cap=1h,retries=4", overhead, random)
		name, keys, _ := strings.Cut(got, ",cap=") // a cap that only makes room is written after the base
		if _, factor, ok := strings.Cut(keys, ","); ok {
			name += "," + factor
		}
		testkit.Equal(t, fmt.Sprint("the fit with an overhead of ", overhead), []any{name, agrees}, []any{want, true})
	}
}

func TestShortFixedWaitsAreFitted(t *testing.T) {
	for _, want := range []string{"fixed:delay=0s", "fixed:delay=10ms", "fixed:delay=20ms", "fixed:delay=50ms"} {
		got, _ := refit(t, want+",retries=3", 500*time.Microsecond, rand.New(rand.NewPCG(5, 5)))
		testkit.Equal(t, "the fit", got, want)
	}
}

func TestLinearWaitsAreNotTakenForAFactor(t *testing.T) {
	const ms = time.Millisecond
	nearly := parsePolicy(t, "exponential:base=210ms,cap=800ms,factor=1.7").Strategy
	testkit.Equal(t, "agreement", histories{{214 * ms, 409 * ms, 607 * ms, 809 * ms}}.agreeWith(nearly, 0), false)
}

func TestRandomPoliciesAreFitted(t *testing.T) {
	if testing.Short() {
		t.Skip("a long calculation, with nothing in it that could race")
	}
	random := rand.New(rand.NewPCG(2, 2))
	const trials = 60
	var wrongFamily, wrongFactor, disowned int
	for range trials {
		name := pick(random, "full", "equal", "jittered", "additive", "decorrelated", "urllib3")
		text := fmt.Sprintf("%s:base=%dms,cap=1h,retries=5", name, pick(random, 200, 250, 330, 500, 1000))
		factor := pick(random, "", "", "", "factor=1.5", "factor=3")
		if name == "decorrelated" {
			factor = ""
		}
		if factor != "" {
			text += "," + factor
		}
		if name == "additive" || name == "urllib3" {
			text += ",slack=" + pick(random, "200ms", "500ms", "1s")
		}
		got, agrees := refit(t, text, pick(random, 0, 10*time.Millisecond), random)
		if !strings.HasPrefix(got, name+":") {
			wrongFamily++
			t.Log("family", text, got)
		}
		if strings.Contains(got, "factor") != (factor != "") || !strings.Contains(got, factor) {
			wrongFactor++
			t.Log("factor", text, got)
		}
		if !agrees {
			disowned++
			t.Log("disowned", text, got)
		}
		// Whatever its name, the fit must wait about as long in all.
		testkit.Between(t, text+" over "+got, meanTotal(t, text)/meanTotal(t, got), 0.6, 1.6)
	}
	// Ten copies of a random wait now and then look more like a neighbouring formula.
	testkit.Between(t, "fits of another family", wrongFamily, 0, trials/20)
	testkit.Between(t, "fits of another factor", wrongFactor, 0, trials/20)
	testkit.Between(t, "fits said not to agree", disowned, 0, trials/30)
}

func meanTotal(t *testing.T, text string) (seconds float64) {
	strategy := parsePolicy(t, text).Strategy
	var wait time.Duration
	for n := 1; n <= 5; n++ {
		wait = strategy.Wait(n, wait, 0.5)
		seconds += wait.Seconds()
	}
	return seconds
}

func TestTheTextbookFormIsJittered(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for range 10 {
		got, _ := refit(t, "jittered:base=500ms,retries=4", 0, random)
		testkit.Contains(t, got, "jittered:")
		runs := copiesOf(parsePolicy(t, "jittered:base=500ms,retries=4"), 0, random)
		tenacity := parsePolicy(t, "tenacity-jitter").Strategy
		testkit.Equal(t, "agreement with tenacity-jitter", runs.histories().agreeWith(tenacity, 0), false)
	}
}

// bimodal waits one of two times.
type bimodal struct{}

func (bimodal) Wait(_ int, _ time.Duration, u float64) time.Duration {
	if u < 0.5 {
		return 200 * time.Millisecond
	}
	return 2 * time.Second
}

func TestWaitsThatNoFormulaHasAreNotSaidToAgree(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	quadratic := backoff.Curve{Base: 500 * time.Millisecond, Quadratic: true}
	for strategy, jitters := range map[backoff.Strategy]bool{bimodal{}: true, quadratic: false} {
		runs := copiesOf(retry.Policy{Strategy: strategy, Retries: 6}, 0, random)
		found := newFitter(runs, jitters).best()
		testkit.Equal(t, fmt.Sprintf("agreement of %T", strategy), runs.histories().agreeWith(found.strategy(), 0), false)
	}
}
