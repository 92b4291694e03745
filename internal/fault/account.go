package fault

import (
	"time"

	"stampede/internal/hist"
	"stampede/internal/outcome"
	"stampede/internal/result"
)

// earlyMargin forgives a retry the difference between two clocks' readings.
const earlyMargin = 2 * time.Millisecond

// books keeps an Account up to date.
type books struct {
	result.ServerAccount
	outcomes     [outcome.Count]int64
	recent       recent
	queueChanged time.Duration
	failed       memory[time.Duration] // calls that may return, and the earliest that they should
	written      memory[struct{}]
}

func newBooks() books {
	return books{ServerAccount: result.ServerAccount{Series: hist.NewSeries[result.ServerStep](100*time.Millisecond, 4096)}}
}

func (b *books) add(now time.Duration, step result.ServerStep) {
	total := b.Series.At(now)
	*total = total.Plus(step)
	lately := b.recent.at(now)
	*lately = lately.Plus(step)
}

func (b *books) arrive(now time.Duration, r *Request) {
	b.Arrivals++
	notBefore, isRetry := b.forget(r)
	if !isRetry {
		b.add(now, result.ServerStep{FirstTries: 1})
		return
	}
	b.Retries++
	b.add(now, result.ServerStep{Retries: 1})
	if now < notBefore-earlyMargin {
		b.EarlyRetries++
	}
}

func (b *books) finish(now time.Duration, r *Request, o outcome.Outcome) {
	b.outcomes[o]++
	// A request that follows a service's redirect belongs to the same attempt, and must not pass for a retry.
	served := r.Answer.Status == 0
	if o.IsSuccess() || served && o.LeadsOn() {
		if r.Named {
			b.forget(r)
		}
		return
	}
	b.add(now, result.ServerStep{Failed: 1})
	var notBefore time.Duration
	if o.IsStatus() {
		notBefore = r.decidedAt + r.Answer.RetryAfter
	}
	b.expect(r, notBefore)
}

// expect notes that r's call may return, and the earliest that it should.
func (b *books) expect(r *Request, notBefore time.Duration) {
	if r.Recall != nil {
		*r.Recall = 1 + int64(notBefore) // so that zero can mean a call that is not expected
	} else {
		b.failed.put(r.Call, notBefore)
	}
}

func (b *books) forget(r *Request) (notBefore time.Duration, expected bool) {
	if r.Recall == nil {
		return b.failed.take(r.Call)
	}
	notBefore = time.Duration(*r.Recall - 1)
	*r.Recall = 0
	return notBefore, notBefore >= 0
}

// write records a served write, unless its key has been seen before.
func (b *books) write(r *Request) (keyKnown bool) {
	_, again := b.written.take(r.Call)
	b.written.put(r.Call, struct{}{})
	if again && r.Keyed {
		return true
	}
	b.Writes++
	if again {
		b.WritesTwice++
	}
	return false
}

func (b *books) queue(now time.Duration, change int64) {
	// The depth held in every step since it last changed.
	for t := b.queueChanged; t < now && b.Queue > 0; t += b.Series.Step {
		step := b.Series.At(t)
		step.Queue = max(step.Queue, b.Queue)
	}
	b.add(now, result.ServerStep{Queue: max(b.Queue, b.Queue+change)})
	b.Queue += change
	b.queueChanged = now
	b.PeakQueue = max(b.PeakQueue, b.Queue)
}

// Account returns a copy of the account so far.
func (m *Model) Account() result.ServerAccount {
	m.books.queue(m.now, 0)
	account := m.books.ServerAccount
	account.Series = account.Series.Clone()
	account.Outcomes = map[string]int64{}
	for o, count := range m.books.outcomes {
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
