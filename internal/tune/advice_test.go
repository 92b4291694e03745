package tune

import (
	"strings"
	"testing"

	"stampede/internal/testkit"
	"stampede/internal/tune/library"
)

// A full search simulates a few hundred policies, so each test asks for no more of it than the test is about.
var (
	// gridOnly stops each search after its grid of a few dozen policies.
	gridOnly = efforts{}
	// libraryInFull searches the library fully, and looks for a second choice only in the grid.
	libraryInFull = efforts{main: fullEffort.main}
)

// tuned returns the advice for a scenario, with no real runs, and its page for the terminal.
func tuned(t *testing.T, libraryName string, limits efforts, seeds int, flags string) (*Advice, string) {
	t.Helper()
	if testing.Short() {
		t.Skip("a long calculation, which the race detector would slow tenfold")
	}
	l, err := library.Named(libraryName)
	testkit.NoError(t, err)
	advice, err := runWithin(t.Context(), build(t, flags), Options{Library: l, Seeds: seeds, Step: ignoreStep}, limits)
	testkit.NoError(t, err)
	var page strings.Builder
	testkit.NoError(t, WriteTerminal(&page, advice))
	return advice, page.String()
}

func TestTheChosenPolicyRaisesTheSafeLoadOfARetryStorm(t *testing.T) {
	advice, page := tuned(t, "none", gridOnly, 1, retryStorm)
	testkit.Between(t, "the current safe load", *advice.SafeRate, 13.5, 15.5)
	testkit.Between(t, "the chosen one", *advice.Chosen.Safe.Level, 20, 30)
	testkit.Contains(t, page, "SIMULATED", "metastable", "Best in simulation", "Nothing here was confirmed")
}

const gateway = `rate=5 clients=25 body={"model":"m"} retry=openai-python threshold=success>=99% threshold=p99<60s ` +
	"fault=status:code=503,at=5s,for=20s fault=limit:rate=10,window=1s fault=capacity:workers=12,service=800ms,queue=12"

func TestAPresetsOwnSettingsAreSearched(t *testing.T) {
	advice, page := tuned(t, "openai-python", libraryInFull, 2, gateway)
	testkit.Contains(t, *advice.Policy, "openai-python:retries=")
	testkit.Contains(t, page, "client = openai.OpenAI( max_retries=", "connect=5",
		"writes that have no idempotency key", "It gives up: attempts per call")
	testkit.Equal(t, "p99 on an ordinary day", advice.Chosen.Cases[0].P99Text(), advice.Current.Cases[0].P99Text())
}

func TestAnOutageIsNotRiddenOutAtTheCostOfLongWaitsOnOtherDays(t *testing.T) {
	advice, _ := tuned(t, "none", fullEffort, 1, gateway)
	today := *advice.Current.Cases[0].P99MS
	testkit.Between(t, "p99 on an ordinary day", *advice.Chosen.Cases[0].P99MS, 800, 1.5*today)
}

func TestTheFiguresAreThoseOfTheSettingsAsPrinted(t *testing.T) {
	const flags = "retry=got rate=10 duration=12s threshold=success>=99% " +
		"fault=hang:at=3s,for=3s fault=capacity:workers=6,service=100ms,queue=10"
	advice, page := tuned(t, "got", gridOnly, 1, flags)
	testkit.Equal(t, "the code is printed as it is", strings.Contains(page, "\n"+advice.Settings.Code), true)
	testkit.Contains(t, page, "timeout: {request: ", "is new", "p99 >120s →")
	run := simulate(t.Context(), build(t, flags), parsed(t, *advice.Policy), 0)
	testkit.Equal(t, "success", *run.Analysis.Success, advice.Chosen.Success)
	testkit.Equal(t, "amplification", *run.Analysis.Amplification, advice.Chosen.Amplification)
}

func TestAPolicyWithNoJitterIsNotKeptForClientsInStep(t *testing.T) {
	const outage = " rate=30 duration=12s fault=status:code=503,at=3s,for=5s threshold=success>=99%"
	advice, page := tuned(t, "go-retryablehttp", gridOnly, 1, "retry=go-retryablehttp"+outage)
	testkit.Equal(t, "the current policy meets the constraints", advice.Current.Meets, true)
	testkit.Equal(t, "it is kept", advice.Keep, false)
	testkit.Contains(t, page, "rand.Float64()", "ordinary day", "half outage", "double outage", "in step")

	// curl cannot be given any jitter.
	advice, page = tuned(t, "curl", libraryInFull, 1, "retry=curl"+outage)
	testkit.Contains(t, *advice.Policy, "curl")
	testkit.Contains(t, page, "The policy has no jitter", "The second choice ranks higher", advice.Second.Policy)
}

func TestTheAdviceSaysWhatItsPolicyAloneWouldHide(t *testing.T) {
	for _, c := range []struct{ library, flags, want string }{
		{"got", "retry=got rate=20 fault=status:code=503,share=1%", "the current one up to 3.20s"},
		{
			"none",
			"retry=full:on=500 herd=60 fault=status:code=503,for=300ms fault=capacity:workers=5,service=10ms,queue=5",
			"fail in a way that is never retried",
		},
		{"none", "retry=aws-classic herd=30 fault=limit:rate=10", "The current one retries 500"},
	} {
		_, page := tuned(t, c.library, gridOnly, 1, c.flags)
		testkit.Contains(t, page, c.want)
	}
}

func TestALibraryThatCannotHoldBackWritesHasThatCostShown(t *testing.T) {
	_, page := tuned(t, "openai", libraryInFull, 1,
		"rate=10 duration=6s body=x threshold=success>=90% fault=status:code=503,at=2s,for=1s fault=lose-reply:at=3s,for=1s")
	testkit.Contains(t, page, "amplif. p99 sync twice", "It gives up: writes done twice 0% →")
}

func TestALibrarysPolicyThatTheUserGaveCanBeChosen(t *testing.T) {
	const outage = " rate=1 duration=200s drain=10m fault=status:code=503,at=2s,for=150s threshold=success>=99%"
	advice, page := tuned(t, "openai", libraryInFull, 1, "retry=openai"+outage)
	testkit.Equal(t, "decision", advice.Decision, Unmet)
	testkit.Contains(t, page, "no higher than 20 retries")

	advice, _ = tuned(t, "openai", libraryInFull, 1, "retry=openai retry=openai:retries=40"+outage)
	testkit.Equal(t, "policy", *advice.Policy, "openai:retries=40")
}

func TestASlowServerGetsATimeoutToSuit(t *testing.T) {
	advice, page := tuned(t, "openai", libraryInFull, 1,
		"retry=openai rate=5 duration=60s fault=hang:at=3s,for=3s fault=delay:time=8s threshold=success>=99% threshold=p99<60s")
	testkit.Contains(t, *advice.Policy, "timeout=")
	testkit.Contains(t, page, "take at most 8.00s", "library openai 6.")
}
