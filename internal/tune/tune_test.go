package tune

import (
	"strings"
	"testing"

	"stampede/internal/config"
	"stampede/internal/retry"
	"stampede/internal/scenario"
	"stampede/internal/testkit"
	"stampede/internal/tune/library"
)

// build makes a scenario from words such as rate=50.
func build(t *testing.T, words string) *scenario.Scenario {
	t.Helper()
	in := config.Input{"seed": {{Text: "1"}}}
	for word := range strings.FieldsSeq(words) {
		key, value, _ := strings.Cut(word, "=")
		in[key] = append(in[key], config.Value{Text: value})
	}
	s, err := config.Build(in, config.Tune, nil)
	testkit.NoError(t, err)
	return &s.Scenario
}

func ignoreStep(string) {}

func parsed(t *testing.T, text string) retry.Policy {
	t.Helper()
	policy, err := retry.ParsePolicy(text)
	testkit.NoError(t, err)
	return policy
}

func TestCasesAreMadeFromTheScenario(t *testing.T) {
	const outage = " fault=status:code=500,at=2s,for=2s fault=hang:at=4s,for=2s fault=capacity:workers=9,service=10ms"
	type seen struct {
		about, load string
		windows     []float64 // the start and length of each fault, in seconds
	}
	describe := func(c Case) seen {
		s := seen{about: c.About, load: c.scenario.Describe().Load}
		for _, f := range c.scenario.Faults {
			s.windows = append(s.windows, f.At.Seconds(), f.For.Seconds())
		}
		return s
	}
	cases := casesOf(build(t, "rate=50 duration=10s"+outage))
	testkit.Equal(t, "cases", len(cases), 5)
	for i, want := range []seen{
		{"the scenario above", "50 calls a second for 10s", []float64{2, 2, 4, 2, 0, 0}},
		{
			"there is no outage, but 2% of attempts get a 503, and every attempt does for 200ms in every 30s; " +
				"the server's permanent faults still apply",
			"50 calls a second for 10s", []float64{0, 0, 1, 0.2, 0, 0},
		},
		{"the outage lasts 2s", "50 calls a second for 10s", []float64{2, 1, 3, 1, 0, 0}},
		{"the outage lasts 8s", "50 calls a second for 14s", []float64{2, 4, 6, 4, 0, 0}},
	} {
		testkit.Equal(t, string(cases[i].Name), describe(cases[i]), want)
	}

	for load, want := range map[string]string{
		"rate=50":          "the calls start together, in a group of 50 every 1s",
		"rate=4":           "the calls start together, in a group of 16 every 4s",
		"ramp=0:100:10s":   "the calls start together, in a group of 50 every 1s",
		"concurrency=8":    "the outage begins as all the clients make their first call",
		"concurrency=1":    "the outage lasts 8s", // the last case: these have none in step
		"rate=0.2":         "the outage lasts 8s",
		"herd=100":         "the outage lasts 8s",
		"herd=100 rate=50": "the outage lasts 8s",
	} {
		cases := casesOf(build(t, load+outage))
		testkit.Equal(t, load, cases[len(cases)-1].About, want)
	}
	inStep := simulate(t.Context(), cases[4].scenario, parsed(t, "none"), 0)
	testkit.Equal(t, "calls in step", inStep.Calls.Scheduled, 500)
	testkit.Contains(t, casesOf(build(t, "retry=full:on=409"+outage))[1].About, "get a 409")
}

func TestCallsThatNeverEndCountAsTheSlowest(t *testing.T) {
	s := build(t, "rate=50 duration=4s drain=30s fault=hang:at=1s,for=1s")
	hung := new(Figures)
	hung.runSeeds(t.Context(), s, parsed(t, "got"), 1)
	testkit.Equal(t, "p99", hung.P99Text(), ">30.0s")
}

func TestFiguresKeepTheWorstSeedOfEachThreshold(t *testing.T) {
	s := build(t, "rate=100 duration=5s fault=status:share=10% threshold=success>=50%")
	all := new(Figures)
	all.runSeeds(t.Context(), s, parsed(t, "none"), 5)
	testkit.Between(t, "the worst seed", *all.Thresholds[0].Value, 0.8, all.Success-0.001)
}

func TestOnlyALibrarysTimeoutIsShortened(t *testing.T) {
	for _, c := range []struct {
		flags, library string
		want           []float64
	}{
		{"retry=got", "got", []float64{0, 300, 120, 60, 30, 20, 10, 5, 2}},
		{"retry=got", "none", []float64{300, 300, 120, 60, 30, 20, 10, 5, 2}},
		{"retry=openai", "got", []float64{600, 300, 120, 60, 30, 20, 10, 5, 2}},
		{"retry=got timeout=3s", "got", []float64{3}},
		{"retry=got:timeout=2s timeout=3s", "got", []float64{2}},
		{"retry=full", "none", []float64{0}},
		{"retry=full", "openai", []float64{10}},
	} {
		l, err := library.Named(c.library)
		testkit.NoError(t, err)
		var got []float64
		for _, timeout := range timeoutsFor(build(t, c.flags+" fault=hang"), l, 800*ms) {
			got = append(got, timeout.Seconds())
		}
		testkit.Equal(t, c.flags+" in "+c.library, got, c.want)
	}
}
