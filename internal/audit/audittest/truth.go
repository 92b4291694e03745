package audittest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"stampede/internal/backoff"
	"stampede/internal/outcome"
	"stampede/internal/result"
)

// Questions are the findings of an audit. "retrying" stands for every status and a reset together,
// and is open if any one of them is.
var Questions = strings.Fields(allOpen)

// saved is the report as a user's program would read it.
type saved struct {
	Policy         string
	PolicyGaps     []string `json:"policy_gaps"`
	Alike          []string
	Attempts       int
	GaveUp         bool `json:"gave_up"`
	Jitter         *bool
	Retried        []string
	NotRetried     []string                          `json:"not_retried"`
	HedgeMS        *float64                          `json:"hedge_ms"`
	RetryAfter     *string                           `json:"retry_after"`
	RetryAfterDate *bool                             `json:"retry_after_date"`
	RetriesPOST    *bool                             `json:"retries_post"`
	IdempotencyKey *string                           `json:"idempotency_key"`
	Doubts         []struct{ About, Failure string } `json:"could_not_tell"`
	KeyShared      bool                              `json:"key_shared"`
	Thresholds     []result.Judgement
}

// truths returns thresholds, and whether each is true of the program.
func (p Program) truths() map[string]bool {
	most := cmp.Or(p.Most, p.Attempts)
	truths := map[string]bool{
		"jitter=true":      p.jitters(),
		"retry-after=true": p.RetryAfter != nil && p.RetryAfter[0] != "partly",
		"unsafe=false":     !p.repeatsPOST() || p.Key == keptKey && p.Resends == "" && !p.SharesKey,
	}
	if p.Most != Unbounded {
		truths["attempts<=3"] = most <= 3
		truths["attempts>=4"] = most >= 4
	} else if p.Free != nil {
		truths["attempts<=3"] = false
		truths["wait<1m"] = false
	}
	return truths
}

// Thresholds are those that Check expects to have been judged.
func (p Program) Thresholds() []string {
	return slices.Sorted(maps.Keys(p.truths()))
}

func (p Program) jitters() bool {
	if p.Waits == nil {
		return false
	}
	for _, bounds := range backoff.Bounds(p.Waits, min(p.Attempts-1, 3)) {
		if bounds.Min < bounds.Max {
			return true
		}
	}
	return false
}

func (p Program) repeatsPOST() bool { return len(p.PostOn) > 0 || p.HedgeAfter > 0 }

// Check returns the false statements in a report's JSON, and the questions that it left open.
func (p Program) Check(report []byte) (falsehoods, open []string) {
	var r saved
	if err := json.Unmarshal(report, &r); err != nil {
		return []string{err.Error()}, nil
	}
	for _, d := range r.Doubts {
		if d.Failure == outcome.Timeout.String() {
			d.About = d.Failure
		}
		if !slices.Contains(open, d.About) {
			open = append(open, d.About)
		}
	}
	claim := func(made, truth bool, what string, value any) {
		if made && !truth {
			falsehoods = append(falsehoods, fmt.Sprint(what, ": ", value))
		}
	}
	most := cmp.Or(p.Most, p.Attempts)
	claim(true, r.Attempts <= most, "attempts at the least", r.Attempts)
	claim(!slices.Contains(open, "attempts") && p.Most != Unbounded, r.Attempts == most && r.GaveUp, "attempts", r.Attempts)
	claim(r.GaveUp, p.Attempts != Unbounded && p.Free == nil || p.Stop != nil, "gave up", true)
	for _, o := range append(only(outcome.Truncated), everything...) {
		claim(slices.Contains(r.Retried, o.String()), slices.Contains(p.On, o), "retries", o)
		claim(slices.Contains(r.NotRetried, o.String()), !slices.Contains(p.On, o), "gives up on", o)
	}
	claim(true, (r.HedgeMS != nil) == (p.HedgeAfter > 0), "hedges", r.HedgeMS != nil)
	if r.Jitter != nil {
		claim(true, *r.Jitter == p.jitters(), "jitter", *r.Jitter)
	}
	if r.RetryAfter != nil {
		claim(p.Hint == nil, *r.RetryAfter == "ignore", "Retry-After", *r.RetryAfter)
		claim(p.Hint != nil, slices.Contains(p.RetryAfter, *r.RetryAfter), "Retry-After", *r.RetryAfter)
	}
	if r.RetryAfterDate != nil {
		readsDates := p.Hint != nil && !p.SecondsOnly && !p.DateIsFatal
		claim(true, *r.RetryAfterDate == readsDates, "Retry-After as a date", *r.RetryAfterDate)
	}
	if r.RetriesPOST != nil {
		claim(true, *r.RetriesPOST == p.repeatsPOST(), "retries a POST", *r.RetriesPOST)
	}
	if r.IdempotencyKey != nil {
		claim(true, *r.IdempotencyKey == cmp.Or(p.Resends, p.Key.reported()), "key", *r.IdempotencyKey)
	}
	claim(true, r.KeyShared == (p.Key == constantKey || p.SharesKey), "runs share a key", r.KeyShared)
	claim(len(r.PolicyGaps) == 0, !p.Unfit && strings.HasPrefix(r.Policy, p.Policy), "matches", r.Policy)
	claim(true, len(r.Alike) == 0, "is like a preset", r.Alike)
	truths := p.truths()
	claim(true, len(r.Thresholds) == len(truths), "thresholds judged", len(r.Thresholds))
	for _, j := range r.Thresholds {
		claim(j.Standing != result.Unknown, (j.Standing == result.Passed) == truths[j.Threshold], j.Threshold, j.Standing)
	}
	return falsehoods, open
}
