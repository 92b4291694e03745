package tune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"stampede/internal/engine"
	"stampede/internal/fault"
	"stampede/internal/human"
	"stampede/internal/result"
	"stampede/internal/scenario"
	"stampede/internal/spec"
)

// rampSteps are shares of the ceiling. The ramp stops at the first that the target cannot keep up with.
var rampSteps = []float64{1.0 / 16, 1.0 / 8, 1.0 / 4, 3.0 / 8, 1.0 / 2, 3.0 / 4, 1}

const (
	shortestStep = 2 * time.Second
	longestStep  = 30 * time.Second
	assumedFault = "stall:at=5s,for=5s"
)

// estimate is what a ramp showed of a real target.
type estimate struct {
	service  time.Duration
	top      float64 // the highest rate sent
	capacity float64 // zero if it was not reached
	quota    float64 // zero if none was met
	queue    int     // -1 if it turned nothing away
}

// model returns s with faults that stand for its real target, and what they assume.
func model(ctx context.Context, s *scenario.Scenario, o Options) (*scenario.Scenario, []string, error) {
	e, err := probe(ctx, s, o)
	if err != nil {
		return nil, nil, NoAnswerError{err}
	}
	var texts, assumed []string
	assume := func(format string, args ...any) { assumed = append(assumed, fmt.Sprintf(format, args...)) }
	assume("A request takes %s, the median under light load.", human.Duration(e.service))
	if e.quota > 0 {
		texts = append(texts, "limit:rate="+strconv.FormatFloat(e.quota, 'f', 1, 64))
		assume("A quota of %s a second answers 429, and refills evenly.", human.Short(e.quota))
	} else {
		assume("There is no quota: no 429 came at up to %s a second.", human.Short(e.top))
	}
	switch {
	case e.capacity > 0:
		assume("Capacity is %s a second, which is what it served when sent %s.", human.Short(e.capacity), human.Short(e.top))
	case e.quota > 0:
		e.capacity = o.Ceiling
		assume("Capacity is the ceiling, %s a second. The quota hid the true figure.", human.Short(e.capacity))
	default:
		e.capacity = e.top
		assume("Capacity is %s a second, the most that was sent. It kept up, so the true figure and the safe rate may be higher.", human.Short(e.capacity))
	}
	queue := "unlimited"
	if e.queue >= 0 {
		queue = strconv.Itoa(min(e.queue, fault.MaxHeld))
		assume("It queues about %s, and turns the rest away.", human.Plural(e.queue, "request"))
	} else {
		assume("It queues without limit, which is the worst case.")
	}
	assume("It goes on serving requests whose clients have left.")
	workers := min(max(1, math.Round(e.capacity*e.service.Seconds())), fault.MaxHeld)
	service := time.Duration(workers / e.capacity * float64(time.Second)).Round(time.Microsecond)
	texts = append(texts, fmt.Sprintf("capacity:workers=%.0f,service=%s,queue=%s", workers, spec.FormatDuration(service), queue))
	if len(s.Faults) == 0 {
		texts = slices.Insert(texts, 0, assumedFault)
		assume("The outage is %s. Give your own with --fault.", assumedFault)
	}
	faults, err := fault.ParseAll(texts)
	modelled := *s
	modelled.Faults = slices.Concat(s.Faults, faults)
	return &modelled, assumed, err
}

func probe(ctx context.Context, s *scenario.Scenario, o Options) (e estimate, err error) {
	e.queue = -1
	length, allowed := shortestStep, s.MaxAttempts
	for _, share := range rampSteps {
		rate := min(o.Ceiling, max(share*o.Ceiling, 2))
		if rate == e.top {
			continue
		}
		// A step must hold a few calls, and outlast a slow answer.
		length = min(max(length, 4*e.service, time.Duration(4/rate*float64(time.Second))), longestStep).Round(2 * time.Second)
		if calls := int64(math.Ceil(rate * length.Seconds())); s.MaxAttempts > 0 {
			if allowed -= calls; allowed < 0 {
				break
			}
		}
		o.Step(fmt.Sprintf("measuring the target at %s a second", human.Short(rate)))
		run, err := runStep(ctx, s.Probing(rate, length))
		if err != nil {
			return e, err
		}
		if run.Aborted && e.top == 0 {
			return e, errors.New(run.Stopped)
		} else if run.Aborted {
			break
		}
		if done, err := e.learn(run, rate, length); done || err != nil {
			return e, err
		}
	}
	if e.top == 0 {
		return e, errors.New("--max-attempts leaves too few to measure the target")
	}
	return e, nil
}

func runStep(ctx context.Context, s *scenario.Scenario) (*result.Run, error) {
	test, err := engine.New(s)
	if err != nil {
		return nil, err
	}
	file, err := test.Run(ctx, nil)
	if err = cmp.Or(err, context.Cause(ctx)); err != nil {
		return nil, err
	}
	if flaw := file.Runs[0].Flaw(); flaw != "" {
		return nil, errors.New(flaw)
	}
	return file.Runs[0], nil
}

// learn takes in one step, and reports whether the ramp has gone far enough.
func (e *estimate) learn(run *result.Run, rate float64, length time.Duration) (done bool, err error) {
	calls, succeeded := run.Calls, run.Histograms[result.CallSucceeded]
	throttled := run.Attempts.Outcomes["429"]
	first := e.top == 0
	if e.top = rate; first {
		if e.service = max(succeeded.Percentile(50), 10*time.Microsecond); calls.Succeeded == 0 {
			return true, fmt.Errorf("no call succeeded at %s a second; look at one with stampede run --once", human.Short(rate))
		}
	}
	// By the second half, any burst allowance is spent and any queue has filled.
	served := float64(run.Traffic.Sum(length/2, length).Succeeded) / (length / 2).Seconds()
	refused := calls.Scheduled - calls.Succeeded - throttled
	switch {
	case first && 4*e.service > length && length < longestStep: // too short a step to tell more
		return false, nil
	case served >= 0.95*rate-2/length.Seconds() && 20*(throttled+refused) <= calls.Scheduled:
		return false, nil
	case throttled > refused:
		e.quota = max(0.1, min(cmp.Or(served, math.Inf(1)), float64(calls.Succeeded)/length.Seconds()))
		return true, nil
	case first:
		return true, fmt.Errorf("the target did not keep up with even %s a second (%s of calls succeeded); lower --ceiling", human.Short(rate), human.Or(calls.Success(), human.Percent))
	case refused == 0 && succeeded.Percentile(75) < 2*e.service: // a hiccup, since no queue grew
		return false, nil
	}
	if e.capacity = max(served, 1/length.Seconds()); refused > run.Attempts.Outcomes["timeout"] {
		e.queue = int(max(0, (succeeded.Percentile(90)-e.service).Seconds()) * e.capacity)
	}
	return true, nil
}
