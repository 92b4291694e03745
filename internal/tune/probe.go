package tune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"time"

	"stampede/internal/fault"
	"stampede/internal/human"
	"stampede/internal/outcome"
	"stampede/internal/result"
	"stampede/internal/scenario"
)

// rampSteps are shares of the ceiling. The ramp stops at the first that the target cannot keep up with.
var rampSteps = []float64{1.0 / 16, 1.0 / 8, 1.0 / 4, 3.0 / 8, 1.0 / 2, 3.0 / 4, 1}

const (
	minStepRate  = 2 // calls a second
	shortestStep = 2 * time.Second
	longestStep  = 30 * time.Second
)

// estimate is what a ramp showed of a real target.
type estimate struct {
	service  time.Duration // the median time of a request under light load
	topRate  float64       // the highest rate that was sent; zero before the first step
	capacity float64       // zero if it was not reached
	quota    float64       // zero if none was found
	queue    int           // fault.UnlimitedQueue if the target turned nothing away
}

func newEstimate() *estimate { return &estimate{queue: fault.UnlimitedQueue} }

// probe sends a ramp to the scenario's target.
func probe(ctx context.Context, s *scenario.Scenario, o Options, runReal realRunner) (*estimate, error) {
	e := newEstimate()
	length := shortestStep
	var planned int64
	for _, share := range rampSteps {
		rate := min(o.Ceiling, max(share*o.Ceiling, minStepRate))
		if rate == e.topRate {
			continue
		}
		length = e.stepLength(rate, length)
		planned += int64(math.Ceil(rate * length.Seconds()))
		if s.MaxAttempts > 0 && planned > s.MaxAttempts {
			break
		}
		o.Step(fmt.Sprintf("measuring the target at %s calls a second", human.Short(rate)))
		run, err := runStep(ctx, asProbe(s, rate, length), runReal)
		if err != nil {
			return nil, err
		}
		if run.Aborted {
			if e.topRate == 0 {
				return nil, errors.New(run.Stopped)
			}
			break
		}
		done, err := e.addStep(run, rate, length)
		if err != nil {
			return nil, err
		}
		if done {
			break
		}
	}
	if e.topRate == 0 {
		return nil, errors.New("--max-attempts is too low for even one step of the ramp that measures the target; raise it")
	}
	return e, nil
}

// stepLength is long enough to hold a few calls, and to outlast a slow response. Steps never get shorter.
func (e *estimate) stepLength(rate float64, previous time.Duration) time.Duration {
	fourCalls := time.Duration(4 / rate * float64(time.Second))
	return min(max(previous, 4*e.service, fourCalls), longestStep).Round(2 * time.Second)
}

func runStep(ctx context.Context, s *scenario.Scenario, runReal realRunner) (*result.Run, error) {
	runs, err := runReal(ctx, s)
	if err := cmp.Or(err, context.Cause(ctx)); err != nil {
		return nil, err
	}
	if flaw := runs[0].Flaw(); flaw != "" {
		return nil, errors.New(flaw)
	}
	return runs[0], nil
}

// addStep updates the estimate from one step of the ramp, and reports whether the ramp has gone far enough.
func (e *estimate) addStep(run *result.Run, rate float64, length time.Duration) (done bool, err error) {
	calls := run.Calls
	latency := run.Histograms[result.CallSucceeded]
	first := e.topRate == 0
	e.topRate = rate
	if first {
		if calls.Succeeded == 0 {
			return true, fmt.Errorf("no call succeeded at %s calls a second; use stampede run --once to see what happens to one",
				human.Short(rate))
		}
		e.service = max(latency.Percentile(50), 10*time.Microsecond)
	}

	throttled := attemptsThatGot(run, http.StatusTooManyRequests)
	failed := calls.Scheduled - calls.Succeeded - throttled
	// By the second half of the step, any burst allowance is spent and any queue has filled.
	served := float64(run.Traffic.Sum(length/2, length).Succeeded) / (length / 2).Seconds()
	tooShortToTell := first && 4*e.service > length && length < longestStep
	keptUp := served >= 0.95*rate-2/length.Seconds() && 20*(throttled+failed) <= calls.Scheduled
	switch {
	case tooShortToTell, keptUp:
		return false, nil
	case throttled > failed:
		overWholeStep := float64(calls.Succeeded) / length.Seconds()
		e.quota = max(0.1, min(cmp.Or(served, overWholeStep), overWholeStep))
		return true, nil
	case first:
		return true, fmt.Errorf("the target did not keep up with even %s calls a second "+
			"(%s of calls succeeded); lower --ceiling",
			human.Short(rate), human.Or(calls.Success(), human.Percent))
	case failed == 0 && latency.Percentile(75) < 2*e.service: // no queue grew, so it was only a hiccup
		return false, nil
	}
	e.capacity = max(served, 1/length.Seconds())
	if turnedAway := failed > attemptsThatGot(run, outcome.Timeout); turnedAway {
		timeInQueue := max(0, latency.Percentile(90)-e.service)
		e.queue = int(timeInQueue.Seconds() * e.capacity)
	}
	return true, nil
}

func attemptsThatGot(run *result.Run, o outcome.Outcome) int64 {
	return run.Attempts.Outcomes[o.String()]
}
