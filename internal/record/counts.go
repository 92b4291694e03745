package record

import (
	"stampede/internal/hist"
	"stampede/internal/outcome"
	"stampede/internal/result"
	"stampede/internal/retry"
)

// counts is what the recorder keeps for each name.
type counts struct {
	fates     [retry.FateCount]int64
	outcomes  [outcome.Count]int64
	byRetries [result.MaxRetriesApart + 1]int64
	attempts  result.Attempts
	// Apart, so that a call is recorded once and still gives both distributions.
	succeeded, failed hist.Latency
}

func (c *counts) addAttempt(e *Event) {
	a := &c.attempts
	a.Total++
	a.BodyBytes += e.BodyBytes
	a.Redirects += int64(e.Redirects)
	a.Resent += int64(e.Resent)
	if e.Attempt > 1 {
		a.Retries++
	}
	c.outcomes[e.Outcome]++
	if c.outcomes[e.Outcome] == 1 && e.Err != nil {
		a.Examples[e.Outcome.String()] = e.Err.Error()
	}
	if e.FailedCheck != "" {
		a.FailedChecks[e.FailedCheck]++
	}
}

func newAttempts() result.Attempts {
	return result.Attempts{Outcomes: map[string]int64{}, Examples: map[string]string{}, FailedChecks: map[string]int64{}}
}

func newCalls() result.Calls { return result.Calls{GaveUp: map[string]int64{}, ByRetries: []int64{}} }

// addTo adds these counts to calls and attempts.
func (c *counts) addTo(calls *result.Calls, attempts *result.Attempts) {
	calls.Add(c.calls())
	attempts.Add(c.attempts)
	for o, count := range c.outcomes {
		if count > 0 {
			attempts.Outcomes[outcome.Outcome(o).String()] += count
		}
	}
}

func (c *counts) calls() result.Calls {
	calls := newCalls()
	calls.Succeeded = c.fates[retry.Succeeded]
	calls.Dropped = c.fates[retry.Dropped]
	calls.Cancelled = c.fates[retry.Cancelled]
	for fate := range retry.FateCount {
		count := c.fates[fate]
		calls.Scheduled += count
		if fate.Failed() && count > 0 {
			calls.Failed += count
			calls.GaveUp[fate.String()] = count
		}
	}
	used := len(c.byRetries)
	for used > 0 && c.byRetries[used-1] == 0 {
		used--
	}
	calls.ByRetries = c.byRetries[:used]
	return calls
}
