package result

import "stampede/internal/hist"

// ServerAccount is the server's own record of what it met.
type ServerAccount struct {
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
	WritesUnknown  int64 `json:"writes_unknown"`  // forwarded, with no response to show whether they were performed

	Series *hist.Series[ServerStep] `json:"series"`
}

// Merge adds the account of a server that met another shard of the load. The caller must not use other afterwards.
func (a *ServerAccount) Merge(other *ServerAccount) error {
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
	return a.Series.Merge(other.Series, func(x, y ServerStep) ServerStep {
		sum := x.Plus(y)
		sum.Queue = x.Queue + y.Queue
		return sum
	})
}

// ServerStep is the account of one stretch of time.
type ServerStep struct {
	FirstTries int64 `json:"first_tries"`
	Retries    int64 `json:"retries"`
	Failed     int64 `json:"failed"`
	Queue      int64 `json:"queue"` // at its deepest
}

// Plus implements hist.Cell.
func (s ServerStep) Plus(other ServerStep) ServerStep {
	return ServerStep{
		FirstTries: s.FirstTries + other.FirstTries,
		Retries:    s.Retries + other.Retries,
		Failed:     s.Failed + other.Failed,
		Queue:      max(s.Queue, other.Queue),
	}
}
