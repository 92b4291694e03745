package fault

import (
	"time"

	"stampede/internal/hist"
	"stampede/internal/outcome"
	"stampede/internal/result"
)

// earlyMargin forgives a retry the difference between two clocks' readings.
const earlyMargin = 2 * time.Millisecond

// accounting keeps a result.ServerAccount up to date.
type accounting struct {
	result.ServerAccount
	outcomes     [outcome.Count]int64
	recent       *recent // nil until KeepRecent
	queueChanged time.Duration
	failed       memory[time.Duration] // calls that may return, and the earliest that they should
	written      memory[struct{}]
}

func newAccounting() accounting {
	return accounting{ServerAccount: result.ServerAccount{Series: hist.NewSeries[result.ServerStep](100*time.Millisecond, 4096)}}
}

func (a *accounting) add(now time.Duration, step result.ServerStep) {
	total := a.Series.At(now)
	*total = total.Plus(step)
	if a.recent != nil {
		lately := a.recent.at(now)
		*lately = lately.Plus(step)
	}
}

func (a *accounting) arrive(now time.Duration, r *Request) {
	a.Arrivals++
	notBefore, isRetry := a.forget(r)
	if !isRetry {
		a.add(now, result.ServerStep{FirstTries: 1})
		return
	}
	a.Retries++
	a.add(now, result.ServerStep{Retries: 1})
	if now < notBefore-earlyMargin {
		a.EarlyRetries++
	}
}

func (a *accounting) finish(now time.Duration, r *Request, o outcome.Outcome) {
	a.outcomes[o]++
	// A request that follows a service's redirect belongs to the same attempt, and must not pass for a retry.
	served := r.Response.Status == 0
	if o.IsSuccess() || served && o.LeadsOn() {
		if r.Named {
			a.forget(r)
		}
		return
	}
	a.add(now, result.ServerStep{Failed: 1})
	var notBefore time.Duration
	if o.IsStatus() {
		notBefore = r.decidedAt + r.Response.RetryAfter
	}
	a.expect(r, notBefore)
}

// expect notes that r's call may return, and the earliest that it should.
func (a *accounting) expect(r *Request, notBefore time.Duration) {
	if r.Recall != nil {
		*r.Recall = 1 + int64(notBefore) // so that zero can mean a call that is not expected
	} else {
		a.failed.put(r.Call, notBefore)
	}
}

func (a *accounting) forget(r *Request) (notBefore time.Duration, expected bool) {
	if r.Recall == nil {
		return a.failed.take(r.Call)
	}
	notBefore = time.Duration(*r.Recall - 1)
	*r.Recall = 0
	return notBefore, notBefore >= 0
}

// write records a served write, unless its key has been seen before.
func (a *accounting) write(r *Request) (keyKnown bool) {
	_, again := a.written.take(r.Call)
	a.written.put(r.Call, struct{}{})
	if again && r.Keyed {
		return true
	}
	a.Writes++
	if again {
		a.WritesTwice++
	}
	return false
}

func (a *accounting) queue(now time.Duration, change int64) {
	// The depth held in every step since it last changed.
	for t := a.queueChanged; t < now && a.Queue > 0; t += a.Series.Step {
		step := a.Series.At(t)
		step.Queue = max(step.Queue, a.Queue)
	}
	a.add(now, result.ServerStep{Queue: max(a.Queue, a.Queue+change)})
	a.Queue += change
	a.queueChanged = now
	a.PeakQueue = max(a.PeakQueue, a.Queue)
}

// Account returns a copy of the account so far.
func (m *Model) Account() result.ServerAccount {
	m.accounting.queue(m.now, 0)
	account := m.accounting.ServerAccount
	account.Series = account.Series.Clone()
	account.Outcomes = map[string]int64{}
	for o, count := range m.accounting.outcomes {
		name := outcome.Outcome(o).String()
		if outcome.Outcome(o) == outcome.Cancelled {
			name = "client-left"
		}
		if count > 0 {
			account.Outcomes[name] = count
		}
	}
	return account
}
