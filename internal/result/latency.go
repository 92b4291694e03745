package result

import "stampede/internal/hist"

// Measure names one of a run's distributions of time.
type Measure string

// The measures.
const (
	Call          Measure = "call"           // from when a call was due until it succeeded or failed
	CallSucceeded Measure = "call_succeeded" // the same, for successes alone
	Attempt       Measure = "attempt"        // from an attempt's start, connecting included, to its end
	FirstByte     Measure = "first_byte"     // from an attempt's start to the first byte of the body
	EventGap      Measure = "event_gap"      // between the events of a stream
	Connect       Measure = "connect"
	Handshake     Measure = "tls"
	SlotWait      Measure = "slot_wait" // waiting because the most attempts allowed were in flight
	Lag           Measure = "lag"       // how late stampede itself began an attempt
)

// Measures lists them in the order that reports do.
var Measures = []Measure{Call, CallSucceeded, Attempt, FirstByte, EventGap, Connect, Handshake, SlotWait, Lag}

// Percentiles sums up a distribution, in milliseconds. Nil means no data.
type Percentiles struct {
	Count int64    `json:"count"`
	Min   *float64 `json:"min"`
	Mean  *float64 `json:"mean"`
	P50   *float64 `json:"p50"`
	P90   *float64 `json:"p90"`
	P95   *float64 `json:"p95"`
	P99   *float64 `json:"p99"`
	P999  *float64 `json:"p999"`
	Max   *float64 `json:"max"`
}

func percentilesOf(l *hist.Latency) Percentiles {
	if l.Count() == 0 {
		return Percentiles{}
	}
	at := func(p float64) *float64 { return new(MS(l.Percentile(p))) }
	return Percentiles{
		Count: l.Count(),
		Min:   new(MS(l.Min())),
		Mean:  new(MS(l.Mean())),
		P50:   at(50),
		P90:   at(90),
		P95:   at(95),
		P99:   at(99),
		P999:  at(99.9),
		Max:   new(MS(l.Max())),
	}
}

// Summarize derives the percentiles from the histograms.
func (r *Run) Summarize() {
	r.LatencyMS = map[Measure]Percentiles{}
	for measure, latency := range r.Histograms {
		r.LatencyMS[measure] = percentilesOf(latency)
	}
	for _, request := range r.Requests {
		request.LatencyMS = percentilesOf(request.Histogram)
	}
}
