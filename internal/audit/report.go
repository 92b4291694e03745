package audit

import (
	"time"

	"stampede/internal/human"
	"stampede/internal/result"
)

// Report is what a client was seen to do. Nil means that it was not seen either way.
type Report struct {
	Policy string `json:"policy"` // the nearest that --retry accepts
	// PolicyGaps are the ways in which Policy is not known to match. It matches if there are none.
	PolicyGaps []Gap `json:"policy_gaps"`
	// Alike are the presets that agree with all that was seen.
	Alike []string `json:"alike"`

	// Attempts is the most that one call made, which it did after MostAfter.
	Attempts  int    `json:"attempts"`
	MostAfter string `json:"most_after,omitempty"`
	// GaveUp is false if a run ended before the client was seen to give up, so that it may make more.
	GaveUp bool `json:"gave_up"`
	// TimeoutUnseen says that the client never timed out while it was watched, so retries after a timeout are not counted.
	TimeoutUnseen bool `json:"timeout_unseen"`

	// Timed is the failure that many copies were given. It is empty if none is retried.
	Timed       string    `json:"timed,omitempty"`
	TimedFewest int       `json:"timed_fewest_attempts"`
	TimedMost   int       `json:"timed_most_attempts"`
	Waits       []Wait    `json:"waits"`
	TotalWait   TotalWait `json:"total_wait"`
	Jitter      *bool     `json:"jitter"`
	Sync        *float64  `json:"sync"` // of a thousand copies under Policy

	Retried    []string `json:"retried"`
	NotRetried []string `json:"not_retried"`
	TimeoutMS  *float64 `json:"timeout_ms"` // from a hung attempt to its retry
	HedgeMS    *float64 `json:"hedge_ms"`   // from a slow attempt to a second one beside it

	RetryAfter     *Obedience `json:"retry_after"`
	RetryAfterDate *bool      `json:"retry_after_date"`
	Hints          []Hint     `json:"hints"`

	// RetriesPOST is whether a POST was ever sent again, as a retry or as a hedge.
	RetriesPOST    *bool   `json:"retries_post"`
	IdempotencyKey *KeyUse `json:"idempotency_key"`
	// POSTAfter is one thing that it was sent again after, with that use of its key.
	POSTAfter  string `json:"post_after,omitempty"`
	HedgesPOST bool   `json:"post_hedged"`
	// ResentStep is the method and path of an earlier call, if that is the POST that was sent again.
	ResentStep string `json:"resent_step,omitempty"`
	// KeyShared says that different runs of the program sent the same key.
	KeyShared bool `json:"key_shared"`

	Doubts     []Doubt            `json:"could_not_tell"`
	Findings   human.Lines        `json:"findings"`
	Thresholds []result.Judgement `json:"thresholds,omitempty"`

	limit time.Duration
}

// Wait is the spread of the wait before one retry.
type Wait struct {
	MinMS    float64 `json:"min_ms"`
	MedianMS float64 `json:"median_ms"`
	MaxMS    float64 `json:"max_ms"`
}

// TotalWait is the sum of one call's waits.
type TotalWait struct {
	MedianMS float64 `json:"median_ms"` // over the copies
	// The true median lies from LowMS to HighMS.
	LowMS  float64 `json:"low_ms"`
	HighMS float64 `json:"high_ms"`
	// HighAfter is another failure, if HighMS is what a call waited after that.
	HighAfter string `json:"high_after,omitempty"`
}

// Obedience is what a client does with Retry-After, over the statuses that it retries.
type Obedience string

// The kinds of obedience.
const (
	Exact  Obedience = "exact"
	Adds   Obedience = "add"    // a wait of its own on top
	Obeys  Obedience = "obey"   // never comes early, but was not seen to be Exact or Adds
	Partly Obedience = "partly" // on one status or in some cases only, or for less time than it was told
	Ignore Obedience = "ignore"
)

// Hint is what a client did when one status came with one Retry-After.
type Hint struct {
	Status   int      `json:"status"`
	Case     HintCase `json:"case"`
	HintMS   float64  `json:"hint_ms"`
	Reaction Reaction `json:"reaction"`
	WaitMS   *float64 `json:"wait_ms"` // the shortest
}

// HintCase is how and when a hint was given.
type HintCase string

// The cases. All but the first are reported only if the client came back early.
const (
	FirstHint HintCase = "first" // in seconds, on a call's first attempt
	LaterHint HintCase = "later" // on a retry
	DatedHint HintCase = "date"
	POSTHint  HintCase = "post"
)

// Reaction is what a hint did to a client's wait.
type Reaction string

// The reactions.
const (
	Waited  Reaction = "waited"
	Stopped Reaction = "stopped" // it gave up, where without a hint it retries
	Capped  Reaction = "capped"  // it waited for longer than usual, and still came early
	Ignored Reaction = "ignored"
)

// Early reports whether the client came back before it was told to.
func (r Reaction) Early() bool { return r == Capped || r == Ignored }

// KeyUse is what becomes of the idempotency key when a POST is sent again.
type KeyUse string

// The uses.
const (
	KeyKept    KeyUse = "kept"
	KeyChanged KeyUse = "changed"
	KeyNone    KeyUse = "none"
)

func is[T comparable](seen *T, value T) bool { return seen != nil && *seen == value }
