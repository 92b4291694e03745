package tune

import (
	"context"
	"strings"
	"testing"
	"time"

	"stampede/internal/fault"
	"stampede/internal/result"
	"stampede/internal/scenario"
	"stampede/internal/testkit"
)

// A simulated server has a known capacity, and no noise.
func TestARampRecoversAServersFigures(t *testing.T) {
	for server, want := range map[string]estimate{
		"capacity:workers=10,service=50ms,queue=unlimited": {
			service:  50 * ms,
			topRate:  250,
			capacity: 200,
			queue:    fault.UnlimitedQueue,
		},
		"capacity:workers=10,service=50ms,queue=20": {service: 50 * ms, topRate: 250, capacity: 200, queue: 20},
		"limit:rate=100":  {topRate: 125, quota: 100, queue: fault.UnlimitedQueue},
		"delay:time=50ms": {service: 50 * ms, topRate: 1000, queue: fault.UnlimitedQueue},
	} {
		s := build(t, "duration=2s fault="+server)
		got := newEstimate()
		for _, share := range rampSteps {
			rate := 1000 * share
			done, err := got.addStep(simulate(t.Context(), withLevel(s, rate), s.Policies[0], 0), rate, 2*time.Second)
			testkit.NoError(t, err)
			if done {
				break
			}
		}
		testkit.Equal(t, server+": the highest rate", got.topRate, want.topRate)
		testkit.Between(t, server+": service", got.service, want.service, want.service+ms)
		testkit.Between(t, server+": capacity", got.capacity, 0.97*want.capacity, 1.03*want.capacity)
		testkit.Between(t, server+": quota", got.quota, 0.97*want.quota, 1.03*want.quota)
		if want.queue == fault.UnlimitedQueue {
			testkit.Equal(t, server+": queue", got.queue, want.queue)
		} else {
			testkit.Between(t, server+": queue", got.queue, want.queue-2, want.queue+2)
		}
	}
}

func TestARampRisesOnlyUntilItFindsALimit(t *testing.T) {
	for _, c := range []struct {
		flags, server string
		want          []float64
	}{
		{"", "delay:time=1ms", []float64{10, 20, 40, 60, 80, 120, 160}},
		{"", "limit:rate=12", []float64{10, 20}},
		{"max-attempts=139", "delay:time=1ms", []float64{10, 20}}, // the third step would make 140
	} {
		var rates []float64
		server := standIn(t, c.server)
		recording := func(ctx context.Context, s *scenario.Scenario) ([]*result.Run, error) {
			rates = append(rates, s.Load.PeakRate())
			return server(ctx, s)
		}
		_, err := probe(t.Context(), build(t, "fault=hang "+c.flags), Options{Ceiling: 160, Step: ignoreStep}, recording)
		testkit.NoError(t, err)
		testkit.Equal(t, c.server+" "+c.flags+": the rates sent", rates, c.want)
	}
}

func TestAnEstimateBecomesFaults(t *testing.T) {
	for want, e := range map[string]estimate{
		"capacity:workers=10,service=50ms,queue=20": {service: 48 * ms, topRate: 250, capacity: 200, queue: 20},
		"limit:rate=99.5 capacity:workers=1,service=2ms,queue=unlimited": {
			service: ms,
			topRate: 125,
			quota:   99.52,
			queue:   fault.UnlimitedQueue,
		},
	} {
		s := build(t, "fault=hang")
		s.Faults = nil
		modelled, assumptions := e.model(s, 500)
		testkit.Equal(t, "faults", strings.Join(modelled.Describe().Faults, " "), "stall:at=5s,for=5s "+want)
		testkit.Contains(t, strings.Join(assumptions, " "), "The outage is stall:at=5s,for=5s.")
	}
}
