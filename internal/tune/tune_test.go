package tune

import (
	"fmt"
	"testing"
	"time"

	"stampede/internal/result"
	"stampede/internal/retry"
	"stampede/internal/scenario"
	"stampede/internal/testkit"
)

// A simulated server has a known capacity, and no noise.
func TestARampRecoversAServersFigures(t *testing.T) {
	for server, want := range map[string]estimate{
		"capacity:workers=10,service=50ms,queue=unlimited": {service: 50 * ms, top: 250, capacity: 200, queue: -1},
		"capacity:workers=10,service=50ms,queue=20":        {service: 50 * ms, top: 250, capacity: 200, queue: 20},
		"limit:rate=100":  {top: 125, quota: 100, queue: -1},
		"delay:time=50ms": {service: 50 * ms, top: 1000, queue: -1},
	} {
		s, err := scenario.Build(scenario.Input{"fault": {{Text: server}}, "duration": {{Text: "2s"}}}, scenario.Tune)
		testkit.NoError(t, err)
		got := estimate{queue: -1}
		for _, share := range rampSteps {
			done, err := got.learn(simulate(t.Context(), s.AtLevel(1000*share), s.Policies[0], 0), 1000*share, 2*time.Second)
			if testkit.NoError(t, err); done {
				break
			}
		}
		testkit.Equal(t, server+": the highest rate", got.top, want.top)
		testkit.Between(t, server+": service", got.service, want.service, want.service+ms)
		testkit.Between(t, server+": capacity", got.capacity, 0.97*want.capacity, 1.03*want.capacity)
		testkit.Between(t, server+": quota", got.quota, 0.97*want.quota, 1.03*want.quota)
		testkit.Between(t, server+": queue", got.queue, want.queue-2, max(-1, want.queue*11/10))
	}
}

func TestRealRunsThatDifferAreNamed(t *testing.T) {
	run := func(success, amplification float64, verdict result.Verdict) *result.Run {
		return &result.Run{Analysis: result.Analysis{Success: &success, Amplification: &amplification, Verdict: &verdict}}
	}
	simulated := []*result.Run{run(0.8, 2, result.Recovered), run(0.9, 2.2, result.Recovered)}
	for want, actual := range map[string]*result.Run{
		"": run(0.94, 1.95, result.Recovered),
		"had 70.0% success, against 80.0% in simulation":              run(0.7, 2, result.Recovered),
		"made 2.40 attempts a call, against 2.20 in simulation":       run(0.8, 2.4, result.Recovered),
		"had the verdict metastable, against recovered in simulation": run(0.8, 2, result.Metastable),
	} {
		testkit.Equal(t, "disagreement", disagreement(actual, simulated), want)
	}
}

func TestLibrariesGetSettingsOrSayWhatTheyLack(t *testing.T) {
	policy, _ := retry.ParsePolicy("full:base=250ms,cap=2s,retries=3,budget=10%")
	testkit.Contains(t, fmt.Sprint(libraries(newTrial(policy, nil), false)),
		"{tenacity @retry(stop=stop_after_attempt(4), wait=wait_random_exponential(multiplier=0.25, max=2)) [this budget]}",
		"base_interval: 0.25s, max_interval: 2s", "{go-retryablehttp [these waits this budget]}")
}
