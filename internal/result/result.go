// Package result records what a run measured, and is the form in which that is saved.
package result

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"stampede/internal/hist"
)

// Format is the version of the file. Adding a field does not change it.
const Format = 1

// File is the result of one command: a run for each policy.
type File struct {
	Format   int       `json:"format"`
	Seed     uint64    `json:"seed"`
	Started  time.Time `json:"started"`
	Finding  string    `json:"finding"`
	Scenario Scenario  `json:"scenario"`
	Shards   *Shards   `json:"shards,omitempty"`
	Runs     []*Run    `json:"runs"`
	Skipped  []string  `json:"skipped,omitempty"` // policies that never got to run
}

// LabelOf returns run's label, or "" if there is no other run to tell it from.
func (f *File) LabelOf(run *Run) string {
	if len(f.Runs) == 1 {
		return ""
	}
	return run.Label
}

// Scenario says what was run, without its secrets.
type Scenario struct {
	Name        string   `json:"name,omitempty"`
	Description string   `json:"description,omitempty"`
	Simulated   bool     `json:"simulated"`
	Target      string   `json:"target"`
	Load        string   `json:"load"`
	Clients     int      `json:"clients"`
	Faults      []string `json:"faults"`
	Price       *float64 `json:"price"` // of one attempt
	Thresholds  []string `json:"thresholds,omitempty"`
	// Command repeats the run, once its placeholders are filled in.
	Command      []string     `json:"command"`
	Fingerprints Fingerprints `json:"fingerprints"`
}

// Run is what one policy did.
type Run struct {
	Policy  string    `json:"policy"`
	Label   string    `json:"label"`
	Started time.Time `json:"started"` // time zero of its series
	// ShardStarts is when each shard really began: its time zero, plus how late its first attempt was.
	ShardStarts []time.Time `json:"shard_starts,omitempty"`
	// Partial says that the run ended before its load did, and Stopped why.
	Partial        bool           `json:"partial"`
	Stopped        string         `json:"stopped,omitempty"`
	StopReason     StopReason     `json:"stop_reason,omitempty"`
	NoAnswerReason NoAnswerReason `json:"no_answer_reason,omitempty"`
	// NoAnswer, if set, is why these figures say nothing about the target.
	NoAnswer string `json:"no_answer,omitempty"`
	// Shortfall, if set, is how stampede itself failed to deliver the load.
	Shortfall string `json:"shortfall,omitempty"`
	// Aborted says that an --abort-if held, and Stopped which. The run is Partial too, unless it had just ended.
	Aborted bool `json:"aborted,omitempty"`
	// TargetFailed says that a real target behind injected faults failed every call that reached it.
	TargetFailed bool `json:"target_failed,omitempty"`

	DurationMS float64 `json:"duration_ms"`
	LoadMS     float64 `json:"load_ms"` // until new calls stopped
	WarmupMS   float64 `json:"warmup_ms"`
	// LeadInMS is how long the load was silent before its first call, at which the faults' clock starts.
	LeadInMS float64 `json:"lead_in_ms,omitempty"`
	PausedMS float64 `json:"paused_ms,omitempty"` // how long stampede itself stood still

	Calls       Calls                   `json:"calls"`
	Attempts    Attempts                `json:"attempts"`
	LatencyMS   map[Measure]Percentiles `json:"latency_ms"`
	SleptMS     float64                 `json:"slept_ms"`
	Connections Connections             `json:"connections"`
	Basis       Basis                   `json:"basis"`
	Analysis    Analysis                `json:"analysis"`
	Thresholds  []Judgement             `json:"thresholds,omitempty"`
	Requests    []*Request              `json:"requests"`
	// Remarks are the warnings that analysis cannot derive from the figures.
	Remarks  []string `json:"remarks,omitempty"`
	Warnings []string `json:"warnings"`

	// FaultWindows are the times at which a fault that ends was acting.
	FaultWindows []Span         `json:"fault_windows"`
	Server       *ServerAccount `json:"server"`

	// Each entry of Seconds covers SecondsStep seconds: one, until a run is hours long.
	SecondsStep int            `json:"seconds_step"`
	Seconds     []hist.Traffic `json:"seconds"`

	Traffic    *hist.Series[hist.Traffic] `json:"traffic"`
	RetryBins  *hist.Bins                 `json:"retry_bins"`
	Samples    Samples                    `json:"samples"`
	Histograms map[Measure]*hist.Latency  `json:"histograms"`
	Intervals  *hist.Series[hist.Sparse]  `json:"intervals"` // call latency, by when calls ended
}

// Capped is Run.Stopped when the user's limit on attempts ended the run.
const Capped = "it reached --max-attempts"

// Drained starts Run.Stopped when the whole load was sent, and only some calls outlasted it.
const Drained = "calls were still under way when --drain ran out"

// CutShort reports whether the run ended before all its calls had begun.
func (r *Run) CutShort() bool { return r.Partial && !strings.HasPrefix(r.Stopped, Drained) }

// Counted returns those of the run's calls, or of one request's, that success
// and latency are judged on. A call that stampede cut off by stopping early
// says nothing about the target, and is left out.
func (r *Run) Counted(calls Calls) Calls {
	if r.CutShort() {
		calls.Scheduled -= calls.Cancelled
		calls.Cancelled = 0
	}
	return calls
}

// NothingWorked reports whether no call succeeded, and not because of faults that the test injected.
func (r *Run) NothingWorked() bool {
	return r.Calls.Succeeded == 0 && (r.Server == nil || r.TargetFailed)
}

// Denied reports whether every attempt got 401 or 403.
func (r *Run) Denied() bool {
	a := r.Attempts
	return a.Total > 0 && a.Outcomes["401"]+a.Outcomes["403"] == a.Total && r.Calls.Succeeded == 0
}

// ServerTime converts an instant of the run to the clock of Server, which starts at the first request.
func (r *Run) ServerTime(at time.Duration) time.Duration {
	return at + FromMS(r.WarmupMS) - FromMS(r.LeadInMS)
}

// FinestTraffic returns whichever of Traffic and Seconds has the shorter step.
func (r *Run) FinestTraffic() *hist.Series[hist.Traffic] {
	if seconds := r.secondsSeries(); seconds.Step < r.Traffic.Step {
		return seconds
	}
	return r.Traffic
}

// TookMS is how long the run lasted: until its load had ended, and its last call too.
func (r *Run) TookMS() float64 { return max(r.DurationMS, r.LoadMS) }

// Flaw says why the figures are not those of the load that was asked for, or is empty.
func (r *Run) Flaw() string { return cmp.Or(r.NoAnswer, r.Shortfall) }

// EndsTheTest reports whether sending more would harm the target, or learn nothing.
func (r *Run) EndsTheTest() bool { return r.NoAnswer != "" || r.Aborted }

// Judgement is how a run stood against one threshold.
type Judgement struct {
	Threshold string   `json:"threshold"`
	Figure    string   `json:"figure"`
	Value     *float64 `json:"value"` // the figure as a number; a time is in milliseconds
	Standing  Standing `json:"standing"`
	Reason    string   `json:"reason,omitempty"`
}

// Standing is the answer of a gate.
type Standing string

// The standings.
const (
	Passed  Standing = "passed"
	Failed  Standing = "failed"
	Unknown Standing = "inconclusive"
)

// Span is a stretch of a run's time.
type Span struct {
	FromMS float64 `json:"from_ms"`
	ToMS   float64 `json:"to_ms"`
}

// JoinSpans makes one span of any that overlap or are at most gapMS apart. They must be in order of their starts.
func JoinSpans(spans []Span, gapMS float64) []Span {
	joined := []Span{}
	for _, span := range spans {
		if last := len(joined) - 1; last >= 0 && span.FromMS <= joined[last].ToMS+gapMS {
			joined[last].ToMS = max(joined[last].ToMS, span.ToMS)
		} else {
			joined = append(joined, span)
		}
	}
	return joined
}

// Basis is what analysis needs to know of the load, beyond a run's figures.
type Basis struct {
	Steady  bool `json:"steady"` // the load did not change while it lasted
	Herd    int  `json:"herd"`
	Poisson bool `json:"poisson,omitempty"`
	// OwnLimit is the most attempts in flight if stampede chose that, and zero if the user did.
	OwnLimit int `json:"own_limit"`
}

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

// Rank is its place in Verdicts, so it is higher for a worse one.
func (v Verdict) Rank() int { return slices.Index(Verdicts, v) }

// MS converts a time to the file's unit, keeping microseconds.
func MS(d time.Duration) float64 { return float64(d.Round(time.Microsecond)/time.Microsecond) / 1000 }

// FromMS is the inverse of MS.
func FromMS(ms float64) time.Duration { return time.Duration(ms*1000+0.5) * time.Microsecond }

// FinestStep is that of Run.Traffic, until a run is minutes long.
const FinestStep = 100 * time.Millisecond

// The most cells in each series.
const (
	MaxSeconds   = 16384
	MaxTraffic   = 4096
	MaxIntervals = 128
)
