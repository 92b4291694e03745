package result

import (
	"cmp"

	"stampede/internal/hist"
)

// Calls counts how calls ended. Scheduled is the sum of Succeeded, Failed, Dropped and Cancelled.
type Calls struct {
	Scheduled int64 `json:"scheduled"`
	Succeeded int64 `json:"succeeded"`
	Failed    int64 `json:"failed"`
	Dropped   int64 `json:"dropped"`
	Cancelled int64 `json:"cancelled"`
	// GaveUp is the failed calls, by reason.
	GaveUp map[string]int64 `json:"gave_up"`
	// ByRetries[n] is the calls that made n retries. Entry MaxRetriesApart also holds all above.
	ByRetries []int64 `json:"by_retries"`
}

// MaxRetriesApart bounds Calls.ByRetries.
const MaxRetriesApart = 100

// Success is the share of the scheduled calls that succeeded.
func (c Calls) Success() *float64 { return Ratio(float64(c.Succeeded), float64(c.Scheduled)) }

// Attempts counts how attempts ended.
type Attempts struct {
	Total    int64            `json:"total"`
	Retries  int64            `json:"retries"`
	Outcomes map[string]int64 `json:"outcomes"`
	// Examples holds the first error of each class.
	Examples     map[string]string `json:"examples"`
	FailedChecks map[string]int64  `json:"failed_checks"`
	// Redirects and Resent count the further requests that were written within an attempt.
	Redirects int64 `json:"redirects"`
	Resent    int64 `json:"resent"` // the server had said that it did not process them
	BodyBytes int64 `json:"body_bytes"`
}

// Amplification is attempts per call that made any.
func (a Attempts) Amplification() *float64 {
	return Ratio(float64(a.Total), float64(a.Total-a.Retries))
}

// Ratio returns part divided by whole, or nil if whole is zero.
func Ratio(part, whole float64) *float64 {
	if whole == 0 {
		return nil
	}
	return new(part / whole)
}

// Request holds the figures of one named request.
type Request struct {
	Name      string        `json:"name"`
	Calls     Calls         `json:"calls"`
	Attempts  Attempts      `json:"attempts"`
	LatencyMS Percentiles   `json:"latency_ms"` // of calls
	Histogram *hist.Latency `json:"histogram"`
}

// Add adds other to these counts.
func (c *Calls) Add(other Calls) {
	c.Scheduled += other.Scheduled
	c.Succeeded += other.Succeeded
	c.Failed += other.Failed
	c.Dropped += other.Dropped
	c.Cancelled += other.Cancelled
	c.GaveUp = hist.AddCounts(c.GaveUp, other.GaveUp)
	for retries, count := range other.ByRetries {
		if retries == len(c.ByRetries) {
			c.ByRetries = append(c.ByRetries, 0)
		}
		c.ByRetries[retries] += count
	}
}

// Add adds other to these counts.
func (a *Attempts) Add(other Attempts) {
	a.Total += other.Total
	a.Retries += other.Retries
	a.Redirects += other.Redirects
	a.Resent += other.Resent
	a.BodyBytes += other.BodyBytes
	a.Outcomes = hist.AddCounts(a.Outcomes, other.Outcomes)
	a.FailedChecks = hist.AddCounts(a.FailedChecks, other.FailedChecks)
	if a.Examples == nil {
		a.Examples = map[string]string{}
	}
	for class, example := range other.Examples {
		a.Examples[class] = cmp.Or(a.Examples[class], example)
	}
}

// Connections is how many connections a run used.
type Connections struct {
	Opened int64 `json:"opened"`
	Peak   int   `json:"peak"`
	// ReuseStopped is how often a server's unannounced closes made stampede stop reusing its connections.
	ReuseStopped int64 `json:"reuse_stopped,omitempty"`
}
