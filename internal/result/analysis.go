package result

import "slices"

// Analysis holds the figures that package analysis derives. Nil means no data.
type Analysis struct {
	Success       *float64 `json:"success"`
	Amplification *float64 `json:"amplification"`
	Sync          *float64 `json:"sync"`
	PeakRetries   int64    `json:"peak_retries_100ms"`
	PeakAttempts  int64    `json:"peak_attempts_1s"`
	Rate          *float64 `json:"rate"` // first tries sent a second, while the load lasted
	Goodput       *float64 `json:"goodput"`
	Wasted        int64    `json:"wasted_attempts"`
	Spend         *float64 `json:"spend"`
	WastedSpend   *float64 `json:"wasted_spend"`
	Verdict       *Verdict `json:"verdict"`
	RecoveryMS    *float64 `json:"recovery_ms"`
	WatchedMS     *float64 `json:"watched_ms"` // how long the load went on after the fault
}

// Verdict is how a service stood after a fault.
type Verdict string

// The verdicts.
const (
	Recovered    Verdict = "recovered"
	Draining     Verdict = "draining"
	Inconclusive Verdict = "inconclusive"
	Overloaded   Verdict = "overloaded"
	Metastable   Verdict = "metastable"
)

// Verdicts lists them from best to worst.
var Verdicts = []Verdict{Recovered, Draining, Inconclusive, Overloaded, Metastable}

// Rank is the verdict's place in Verdicts, so it is higher for a worse one.
func (v Verdict) Rank() int { return slices.Index(Verdicts, v) }
