package tune

import (
	"testing"
	"time"

	"stampede/internal/config"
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
		s, err := config.Build(config.Input{"fault": {{Text: server}}, "duration": {{Text: "2s"}}}, config.Tune, nil)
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
