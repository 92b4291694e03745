package fault

import (
	"time"

	"stampede/internal/hist"
	"stampede/internal/outcome"
)

// Account is the server's own record of what it met.
type Account struct {
	Arrivals int64 `json:"arrivals"`
	// Retries are arrivals of a call whose last attempt the server saw fail.
	Retries      int64 `json:"retries"`
	EarlyRetries int64 `json:"early_retries"` // came before their Retry-After
	// Outcomes is keyed by status, by error class, or by "client-left".
	Outcomes map[string]int64 `json:"outcomes"`

	Queue         int64 `json:"queue"` // waiting for a worker, or for a stall to end
	PeakQueue     int64 `json:"peak_queue"`
	WorkAbandoned int64 `json:"work_abandoned"` // served after the client had left

	Writes         int64 `json:"writes"`
	WritesTwice    int64 `json:"writes_twice"`
	WritesReplayed int64 `json:"writes_replayed"` // spared by an idempotency key
	WritesUnknown  int64 `json:"writes_unknown"`  // forwarded, with no word on whether they were performed

	Series *hist.Series[Step] `json:"series"`
}

// Merge adds the account of a server that met another shard of the load, using up other.
func (a *Account) Merge(other *Account) error {
	a.Arrivals += other.Arrivals
	a.Retries += other.Retries
	a.EarlyRetries += other.EarlyRetries
	a.Queue += other.Queue
	a.PeakQueue += other.PeakQueue // only a stall queues in a shard, and it ends in all of them at once
	a.WorkAbandoned += other.WorkAbandoned
	a.Writes += other.Writes
	a.WritesTwice += other.WritesTwice
	a.WritesReplayed += other.WritesReplayed
	a.WritesUnknown += other.WritesUnknown
	a.Outcomes = hist.AddCounts(a.Outcomes, other.Outcomes)
	return a.Series.Merge(other.Series, func(x, y Step) Step {
		sum := x.Plus(y)
		sum.Queue = x.Queue + y.Queue
		return sum
	})
}

// Step is the account of one stretch of time.
type Step struct {
	FirstTries int64 `json:"first_tries"`
	Retries    int64 `json:"retries"`
	Failed     int64 `json:"failed"`
	Queue      int64 `json:"queue"` // at its deepest
}

// Plus implements hist.Cell.
func (s Step) Plus(other Step) Step {
	return Step{s.FirstTries + other.FirstTries, s.Retries + other.Retries, s.Failed + other.Failed, max(s.Queue, other.Queue)}
}

// earlyMargin forgives a retry the difference between two clocks' readings.
const earlyMargin = 2 * time.Millisecond

// books keeps an Account up to date.
type books struct {
	Account
	outcomes     [outcome.Count]int64
	recent       recent
	queueChanged time.Duration
	failed       memory[time.Duration] // calls that may return, and the earliest that they should
	written      memory[struct{}]
}

func newBooks() books {
	return books{Account: Account{Series: hist.NewSeries[Step](100*time.Millisecond, 4096)}}
}

func (b *books) add(now time.Duration, step Step) {
	total, lately := b.Series.At(now), b.recent.at(now)
	*total, *lately = total.Plus(step), lately.Plus(step)
}

func (b *books) arrive(now time.Duration, r *Request) {
	b.Arrivals++
	notBefore, isRetry := b.forget(r)
	if !isRetry {
		b.add(now, Step{FirstTries: 1})
		return
	}
	b.Retries++
	b.add(now, Step{Retries: 1})
	if now < notBefore-earlyMargin {
		b.EarlyRetries++
	}
}

func (b *books) finish(now time.Duration, r *Request, o outcome.Outcome) {
	b.outcomes[o]++
	if o.IsStatus() && o < 400 {
		if r.Named {
			b.forget(r)
		}
		return
	}
	b.add(now, Step{Failed: 1})
	var notBefore time.Duration
	if o.IsStatus() {
		notBefore = r.decidedAt + r.Answer.RetryAfter
	}
	b.expect(r, notBefore)
}

// expect notes that r's call may return, and the earliest that it should.
func (b *books) expect(r *Request, notBefore time.Duration) {
	if r.Recall != nil {
		*r.Recall = 1 + int64(notBefore)
	} else {
		b.failed.put(r.Call, notBefore)
	}
}

func (b *books) forget(r *Request) (notBefore time.Duration, expected bool) {
	if r.Recall == nil {
		return b.failed.take(r.Call)
	}
	notBefore, *r.Recall = time.Duration(*r.Recall-1), 0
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
	b.add(now, Step{Queue: max(b.Queue, b.Queue+change)})
	b.Queue, b.queueChanged = b.Queue+change, now
	b.PeakQueue = max(b.PeakQueue, b.Queue)
}

// Account returns a copy of the account so far.
func (m *Model) Account() Account {
	m.books.queue(m.now, 0)
	account := m.books.Account
	account.Series, account.Outcomes = account.Series.Clone(), map[string]int64{}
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
