package result

import (
	"time"

	"stampede/internal/hist"
)

// Run is what one policy did.
type Run struct {
	Policy       string       `json:"policy"`
	PolicyTraits PolicyTraits `json:"policy_traits,omitzero"`
	Label        string       `json:"label"`
	Started      time.Time    `json:"started"` // time zero of its series
	// ShardStarts is when each shard really began: its time zero, plus how late its first attempt was.
	ShardStarts []time.Time `json:"shard_starts,omitempty"`

	// Each reason below has a sentence beside it. Logic reads the reason, and only people read the sentence.

	// Partial says that the run ended before its load did.
	Partial    bool       `json:"partial"`
	StopReason StopReason `json:"stop_reason,omitempty"`
	Stopped    string     `json:"stopped,omitempty"`
	// NoAnswerReason, if set, is why these figures say nothing about the target.
	NoAnswerReason NoAnswerReason `json:"no_answer_reason,omitempty"`
	NoAnswer       string         `json:"no_answer,omitempty"`
	// ShortfallReason, if set, is how stampede itself failed to deliver the load.
	ShortfallReason ShortfallReason `json:"shortfall_reason,omitempty"`
	Shortfall       string          `json:"shortfall,omitempty"`
	// Aborted says that an --abort-if condition was met, and Stopped says which. If it was met only as the run ended,
	// it does not make the run Partial, and StopReason may be StopDrained.
	Aborted bool `json:"aborted,omitempty"`
	// TargetFailed says that a real target behind injected faults failed every call that reached it.
	TargetFailed bool `json:"target_failed,omitempty"`

	DurationMS float64 `json:"duration_ms"`
	LoadMS     float64 `json:"load_ms"` // until new calls stopped
	WarmupMS   float64 `json:"warmup_ms"`
	// LeadInMS is how long the load was silent before its first call, at which the faults' clock starts.
	LeadInMS float64 `json:"lead_in_ms,omitempty"`
	PausedMS float64 `json:"paused_ms,omitempty"` // how long stampede's own process was suspended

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

// PolicyTraits is what analysis and reports need to know about a run's policy.
type PolicyTraits struct {
	NoRetries        bool `json:"no_retries,omitempty"` // its strategy is none
	UnlimitedRetries bool `json:"unlimited_retries,omitempty"`
	FixedDelay       bool `json:"fixed_delay,omitempty"`
	// SkipsKeyedWrites says that an idempotency key does not make the policy retry a write.
	SkipsKeyedWrites bool `json:"skips_keyed_writes,omitempty"`
}

// Basis is what analysis needs to know about a run's load.
type Basis struct {
	Steady  bool `json:"steady"` // the load did not change while it lasted
	Herd    int  `json:"herd"`
	Poisson bool `json:"poisson,omitempty"`
	// OwnLimit is the most attempts in flight if stampede chose that, and zero if the user did.
	OwnLimit int `json:"own_limit"`
}

// Counted returns the calls that success and latency are judged on, given the run's calls or one request's.
// A call that stampede cancelled by stopping early says nothing about the target, and is left out.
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
	denied := r.Attempts.Outcomes["401"] + r.Attempts.Outcomes["403"]
	return denied > 0 && denied == r.Attempts.Total && r.Calls.Succeeded == 0
}

// ServerTime converts an instant of the run to the clock of Server, which starts at the first request.
func (r *Run) ServerTime(at time.Duration) time.Duration {
	return at + FromMS(r.WarmupMS) - FromMS(r.LeadInMS)
}

// TookMS is how long the run lasted: until its load had ended, and its last call too.
func (r *Run) TookMS() float64 { return max(r.DurationMS, r.LoadMS) }
