package tune

import (
	"fmt"
	"math"
	"slices"
	"time"

	"stampede/internal/fault"
	"stampede/internal/human"
	"stampede/internal/scenario"
)

// defaultOutage is the outage of a real target, if the user gave no fault.
var defaultOutage = fault.NewStall(fault.Window{At: 5 * time.Second, For: 5 * time.Second, Share: 1})

// model returns s with faults that stand for its real target, and sentences that say what those faults assume.
func (e *estimate) model(s *scenario.Scenario, ceiling float64) (*scenario.Scenario, []string) {
	var assumptions []string
	assume := func(format string, args ...any) { assumptions = append(assumptions, fmt.Sprintf(format, args...)) }
	var server []fault.Spec

	assume("A request takes %s, which was the median under light load.", human.Duration(e.service))
	if e.quota > 0 {
		server = append(server, fault.NewRateLimit(e.quota, fault.Always))
		assume("The server has a quota of %s requests a second, which refills evenly. It responds 429 above that.",
			human.Short(e.quota))
	} else {
		assume("The server has no quota: none was found at up to %s requests a second.", human.Short(e.topRate))
	}

	capacity := e.capacity
	switch {
	case capacity > 0:
		assume("Its capacity is %s requests a second, which is what it served when it was sent %s.",
			human.Short(capacity), human.Short(e.topRate))
	case e.quota > 0:
		capacity = ceiling
		assume("Its capacity is --ceiling, %s requests a second, because the quota hid the true figure.", human.Short(capacity))
	default:
		capacity = e.topRate
		assume("Its capacity is %s requests a second, the most that it was sent. "+
			"It kept up, so the true capacity and the safe load may be higher.", human.Short(capacity))
	}
	queue := e.queue
	if queue == fault.UnlimitedQueue {
		assume("It queues requests without limit, which is the worst case.")
	} else {
		assume("It queues about %s, and turns the rest away.", human.Plural(queue, "request"))
		queue = min(queue, fault.MaxHeld)
	}
	assume("It goes on serving requests whose clients have left.")

	// Workers come in whole numbers, so the service time is adjusted to keep the capacity.
	workers := min(max(1, math.Round(capacity*e.service.Seconds())), fault.MaxHeld)
	service := time.Duration(workers / capacity * float64(time.Second)).Round(time.Microsecond)
	server = append(server, fault.NewCapacity(int(workers), service, queue, fault.Always))

	given := s.Faults
	if len(given) == 0 {
		given = []fault.Spec{defaultOutage}
		assume("The outage is %s. Give your own with --fault.", defaultOutage)
	}
	modelled := *s
	modelled.Faults = slices.Concat(given, server)
	return &modelled, assumptions
}
