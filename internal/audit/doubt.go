package audit

import (
	"fmt"
	"slices"
	"time"

	"stampede/internal/spec"
)

// Doubt is a question that the runs could not settle.
type Doubt struct {
	About   Question `json:"about"`
	Failure string   `json:"failure,omitempty"` // for AboutRetrying
	Cause   Cause    `json:"cause"`
	// Explanation gives the cause in words, and what would settle the question.
	Explanation string `json:"explanation"`
}

// Question is something that an audit sets out to learn.
type Question string

// The questions. Those that a threshold can ask have its name.
const (
	AboutAttempts   Question = "attempts"
	AboutRetrying   Question = "retrying"
	AboutJitter     Question = "jitter"
	AboutSync       Question = "sync"
	AboutRetryAfter Question = "retry-after"
	AboutPOST       Question = "unsafe"
)

// Cause is why a question is open.
type Cause string

// The causes.
const (
	WatchEnded      Cause = "watch_ended"
	NoTimeout       Cause = "no_timeout"
	KeepsRunning    Cause = "keeps_running"
	MovedOn         Cause = "moved_on"
	TooManyAttempts Cause = "too_many_attempts"
	Varies          Cause = "varies"
	Repeats         Cause = "repeats"
	RetriesOrJobs   Cause = "retries_or_jobs"
	NotCalled       Cause = "not_called"
	NoPOST          Cause = "no_post"
	SharedKey       Cause = "shared_key"
	FaintSpread     Cause = "faint_spread"
	LikeOwnWait     Cause = "like_own_wait"
	PoorFit         Cause = "poor_fit"
)

const oneCallAdvice = "have it make one call and exit"

var causes = map[Cause]struct{ reason, advice string }{
	WatchEnded: {reason: "it was still running when audit stopped watching"},
	NoTimeout:  {reason: "it was still waiting for a server that never responds when audit stopped watching"},
	KeepsRunning: {
		reason: "it keeps running even after a success, so it may only have been waiting to retry",
		advice: oneCallAdvice,
	},
	MovedOn: {
		reason: "it went on to send a different request, which may be a new call or a retry in another form",
		advice: oneCallAdvice,
	},
	TooManyAttempts: {
		reason: fmt.Sprintf("audit stops a run after %d attempts", attemptLimit),
		advice: "give it a lower limit on attempts",
	},
	Varies: {
		reason: "runs that got the same failure made different numbers of attempts",
		advice: "audit it with a fixed number of attempts, and no deadline, budget or breaker",
	},
	Repeats: {
		reason: "the program repeats its request even after a success, so a retry looks the same as its next call",
		advice: oneCallAdvice,
	},
	RetriesOrJobs: {
		reason: "the program keeps running even after a success, so its repeated requests may be retries or new calls",
		advice: oneCallAdvice,
	},
	NotCalled: {
		reason: "some runs never made the call",
		advice: "it must make the call every time, and several copies must be able to run at once",
	},
	NoPOST: {
		reason: "the call was not a POST",
		advice: "have the program use $STAMPEDE_METHOD or {method}, or always send a POST",
	},
	SharedKey: {
		reason: "different runs sent the same idempotency key, which may be a constant or come from an input that never changed",
		advice: "give each run a key of its own, or pass the key as an argument",
	},
	FaintSpread: {
		reason: "its waits differ so little that a busy machine could be the cause",
		advice: "audit it on a less busy machine, or with longer waits",
	},
	LikeOwnWait: {
		reason: "its waits after a Retry-After could also be its own backoff",
		advice: "audit it with a shorter first wait",
	},
	PoorFit: {
		reason: "its waits match no policy that stampede has",
		advice: "use the table of waits instead",
	},
}

// explain gives the cause in words, and what would settle the question. limit is the --limit that was used.
func (c Cause) explain(limit time.Duration) string {
	advice := causes[c].advice
	switch c {
	case WatchEnded:
		advice = "use " + longerLimit(limit) + ", and make sure that it exits when it gives up"
	case NoTimeout:
		advice = "give it a timeout, or if it has a long one, use " + longerLimit(limit)
	}
	return causes[c].reason + "; " + advice
}

// asError is for a cause that leaves every question open, so that there is no report.
func (c Cause) asError(limit time.Duration) error {
	return UnreadableError("could not tell how it retries: " + c.explain(limit))
}

// longerLimit suggests a --limit with time for one more doubled wait, and for a hint longer than any wait seen.
func longerLimit(limit time.Duration) string {
	return "--limit " + spec.FormatDuration(min(max(3*limit, DefaultLimit), spec.MaxDuration))
}

func (r *Report) doubt(about Question, failure string, cause Cause) {
	r.Doubts = append(r.Doubts, Doubt{About: about, Failure: failure, Cause: cause, Explanation: cause.explain(r.limit)})
}

// Open returns the first doubt about a question, or nil.
func (r *Report) Open(about Question) *Doubt {
	at := slices.IndexFunc(r.Doubts, func(d Doubt) bool { return d.About == about })
	if at < 0 {
		return nil
	}
	return &r.Doubts[at]
}

// Untold lists the failures for which audit could not tell whether the client retries.
func (r *Report) Untold() []string {
	var names []string
	for _, d := range r.Doubts {
		if d.About == AboutRetrying {
			names = append(names, d.Failure)
		}
	}
	return names
}
