package tune

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"stampede/internal/fault"
	"stampede/internal/result"
	"stampede/internal/scenario"
	"stampede/internal/testkit"
)

func TestRealRunsThatDifferAreNamed(t *testing.T) {
	run := func(success, amplification, p99 float64, verdict result.Verdict) *result.Run {
		return &result.Run{
			Analysis:  result.Analysis{Success: &success, Amplification: &amplification, Verdict: &verdict},
			LatencyMS: map[result.Measure]result.Percentiles{result.Call: {P99: &p99}},
		}
	}
	simulated := []sample{
		sampleOf(run(0.8, 2, 1000, result.Recovered)),
		sampleOf(run(0.9, 2.2, 1200, result.Recovered)),
	}
	for want, actual := range map[string]*result.Run{
		"": run(0.94, 1.95, 1400, result.Recovered),
		"had 70.0% success, against 80.0% in simulation":              run(0.7, 2, 1000, result.Recovered),
		"made 2.40 attempts a call, against 2.20 in simulation":       run(0.8, 2.4, 1000, result.Recovered),
		"had a p99 of 2.00s, against 1.20s in simulation":             run(0.8, 2, 2000, result.Recovered),
		"had the verdict metastable, against recovered in simulation": run(0.8, 2, 1000, result.Metastable),
	} {
		testkit.Equal(t, "disagreement", disagreement(actual, simulated), want)
	}
}

// standIn takes the place of real HTTP with a simulation that has some more faults.
func standIn(t *testing.T, faults ...string) realRunner {
	t.Helper()
	more, err := fault.ParseAll(faults)
	testkit.NoError(t, err)
	return func(ctx context.Context, s *scenario.Scenario) (runs []*result.Run, _ error) {
		variant := *s
		variant.Faults = slices.Concat(more, s.Faults)
		variant.RoundTrip = cmp.Or(s.RoundTrip, scenario.LoopbackRoundTrip)
		for _, policy := range s.Policies {
			runs = append(runs, simulate(ctx, &variant, policy, 0))
		}
		return runs, nil
	}
}

// advise returns the advice for replacing no retries with the chosen policy. With no runner, it does not confirm.
func advise(t *testing.T, s *scenario.Scenario, chosen string, runReal realRunner) *Advice {
	t.Helper()
	a := &Advice{
		Current: newTrial(parsed(t, "none")),
		Chosen:  newTrial(parsed(t, chosen)),
		Cases:   casesOf(s),
		Policy:  &chosen,
	}
	for _, trial := range a.currentAndChosen() {
		trial.runAllCases(t.Context(), a.Cases, 2)
		trial.Safe = new(Safe)
	}
	a.recovers = a.Chosen.recovers(t.Context(), s)
	if runReal != nil {
		a.Confirmation = confirm(t.Context(), s, a.currentAndChosen(), Options{Seeds: 2, Step: ignoreStep}, runReal)
	}
	a.conclude(s)
	return a
}

func TestShipIsSaidOnlyWhenTheRealRunAgreesAndMeetsTheConstraints(t *testing.T) {
	s := build(t, "rate=100 duration=10s fault=status:code=503,at=2s,for=1s threshold=success>=99%")
	failing := func(context.Context, *scenario.Scenario) ([]*result.Run, error) { return nil, errors.New("no sockets") }
	for _, c := range []struct {
		runReal realRunner
		want    Decision
		says    string
	}{
		{standIn(t), Ship, "Ship equal:"},
		{nil, Unconfirmed, "Best in simulation"},
		{standIn(t, "status:code=400,share=30%"), Disputed, "the current policy had 6"},
		// Near enough to the simulation, and yet on the wrong side of the constraint.
		{standIn(t, "status:code=400,share=2%"), Disputed, "the chosen policy missed success>=99%, with 9"},
		{failing, Disputed, "there was no real run: no sockets"},
	} {
		a := advise(t, s, "equal", c.runReal)
		testkit.Equal(t, "decision", a.Decision, c.want)
		testkit.Contains(t, a.Finding, c.says)
		testkit.Equal(t, "whether it says ship", strings.Contains(strings.ToLower(a.Finding), "ship"), c.want == Ship)
	}
	checks := advise(t, s, "equal", standIn(t)).Confirmation.Checks
	testkit.Equal(t, "the current policy's real run meets the constraints", checks[0].Real.Meets, false)
	testkit.Equal(t, "the chosen policy's real run meets the constraints", checks[1].Real.Meets, true)
}

func TestALongLoadIsCutOnlyAsFarAsTheConstraintsStillHold(t *testing.T) {
	const load = "rate=10 duration=30m fault=status:code=400,at=2s,for=1s " // ten calls fail, whatever the policy
	for threshold, want := range map[string]string{
		"success>=90%":   "10 calls a second for 33s",
		"success>=99%":   "10 calls a second for 2m3s",
		"success>=99.9%": "",
	} {
		a := advise(t, build(t, load+"threshold="+threshold), "equal", standIn(t))
		testkit.Equal(t, threshold, a.Confirmation.Load, want)
		testkit.Equal(t, threshold+": agrees", a.Confirmation.Agrees, want != "")
	}
}

// The search's figures stand in for a new simulation only where they would be the same.
func TestAConfirmationsSimulatedFiguresAreThoseOfTheRunThatItMakes(t *testing.T) {
	const load = "rate=10 duration=5s fault=hang:at=1s,for=1s "
	for name, flags := range map[string]string{
		"the drain is shortened, and cuts off the current policy": load + "drain=2m",
		"the drain is kept": load + "drain=20s",
		"the load is cut":   "rate=10 duration=2m fault=hang:at=1s,for=1s",
	} {
		s := build(t, flags)
		trials := []*Trial{newTrial(parsed(t, "got")), newTrial(parsed(t, "full:timeout=1s"))}
		for _, trial := range trials {
			trial.runSeeds(t.Context(), s, trial.policy, 2)
		}
		planned, simulated, err := planRealRun(t.Context(), s, trials, 2)
		testkit.NoError(t, err)
		for i, trial := range trials {
			testkit.Equal(t, name+": "+trial.Policy, simulated[i], simulatedTrial(t.Context(), planned, trial, 2))
		}
	}
}

func TestAServiceThatDoesNotRecoverIsNotShipped(t *testing.T) {
	const capacity = " fault=capacity:workers=3,service=100ms,queue=unlimited"
	for flags, want := range map[string]Decision{
		"rate=15 duration=30s timeout=1s fault=stall:at=3s,for=3s" + capacity:                   NoRecovery, // metastable
		"rate=10 duration=12s fault=stall:at=3s,for=8s fault=status:code=400,at=11s" + capacity: NoRecovery,
		"rate=10 duration=12s fault=stall:at=3s,for=3s fault=status:code=400,at=6s":             NoRecovery,
		"rate=10 duration=6.5s fault=stall:at=3s,for=3s" + capacity:                             Ship, // it only needs longer
	} {
		a := advise(t, build(t, flags), "full:base=100ms,retries=3", standIn(t))
		testkit.Equal(t, flags+": agrees, decision", []any{a.Confirmation.Agrees, a.Decision}, []any{true, want})
	}
}

func TestAFaultThatComesBackIsNamedWhenNoRecoveryIsSeen(t *testing.T) {
	a := advise(t, build(t, "rate=10 duration=20s fault=status:code=503,at=2s,every=2s,for=1s"), "full:base=1s,retries=9", nil)
	testkit.Equal(t, "decision", a.Decision, NoRecovery)
	testkit.Contains(t, strings.Join(a.Warnings, " "), "A fault comes back every 2s")
}
