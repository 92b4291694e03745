package audit

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"stampede/internal/analysis"
	"stampede/internal/gate"
	"stampede/internal/human"
	"stampede/internal/result"
	"stampede/internal/spec"
)

func is[T comparable](seen *T, value T) bool { return seen != nil && *seen == value }

// TotalWaitMS is how long a call that keeps failing typically waits in all.
func (r *Report) TotalWaitMS() (total float64) {
	for _, wait := range r.Waits {
		total += wait.MedianMS
	}
	return total
}

// conclude puts what matters into plain words, the worst first.
func (r *Report) conclude() {
	r.Findings = []string{}
	find := func(holds bool, format string, args ...any) {
		if holds {
			r.Findings = append(r.Findings, fmt.Sprintf(format, args...))
		}
	}
	retries := r.Attempts > 1
	find(r.earlierCalls > 0, "it makes %s; this is about the last, with the others answered 200", human.Plural(r.earlierCalls+1, "different call"))
	find(!retries && !r.GaveUp, "it had neither retried nor exited when the watch ended: raise --limit if its first wait is longer")
	find(!retries && r.GaveUp && !r.needsHint, "it does not retry: one blip fails the call")
	find(retries && !r.GaveUp, "it did not give up while it was watched: in an outage, it may retry for ever")
	find(is(r.IdempotencyKey, "none"), "it retries a POST with no idempotency key: a lost reply will do the work twice")
	find(is(r.IdempotencyKey, "changed"), "it changes its idempotency key on each attempt, so the key protects nothing")
	immediate := retries && !slices.ContainsFunc(r.Waits, func(w Wait) bool { return w.MedianMS > 15 })
	find(immediate, "no backoff: it retries at once, which multiplies the load when the server can least bear it")
	find(is(r.Jitter, false), "no jitter: copies of this client will retry in step")
	find(is(r.Jitter, true) && *r.Sync >= analysis.InStep, "its jitter is narrow: copies of this client will still retry close together")
	find(is(r.Jitter, true) && *r.Sync < analysis.InStep, "it has jitter: copies of this client will spread out")
	find(is(r.RetryAfter, "ignore"), "it ignores Retry-After")
	find(is(r.RetryAfter, "exact"), "it obeys Retry-After exactly: copies that are given the same moment will return together")
	find(is(r.RetryAfterDate, false) && !is(r.RetryAfter, "ignore"), "it reads Retry-After as seconds, but not as a date")
	find(r.needsHint, "it retries a 503 only if that has Retry-After")
	hopeless := slices.DeleteFunc([]string{"400", "404"}, func(status string) bool { return !slices.Contains(r.Retried, status) })
	find(len(hopeless) > 0, "it retries %s, which will fail again", human.List(hopeless))
	find(retries && r.GaveUp && !immediate && r.TotalWaitMS() < 3000, "its retries are over within %s: a longer outage fails the call", human.MS(r.TotalWaitMS()))
	find(!slices.Contains(slices.Concat(r.Retried, r.NotRetried), "timeout"), "it was still waiting for a silent server when the watch ended: check that it has a timeout")
}

func yesOrNo(text string) (float64, error) {
	yes, err := spec.Bool(text)
	return *number(&yes), err
}

func number(seen *bool) *float64 {
	if seen == nil {
		return nil
	}
	return new(map[bool]float64{true: 1}[*seen])
}

var limitParsers = map[string]func(string) (float64, error){
	"attempts": spec.Amount, "amplification": spec.Amount, "sync": spec.Share,
	"jitter": yesOrNo, "retry-after": yesOrNo, "unsafe": yesOrNo,
	"wait": func(text string) (float64, error) {
		d, err := spec.Duration(text)
		return result.MS(d), err
	},
}

// ParseThreshold reads a threshold on a client, such as attempts<=3 or jitter=true.
func ParseThreshold(text string) (gate.Limit, error) { return gate.ParseLimit(text, limitParsers) }

// Judge holds the client to thresholds.
func (r *Report) Judge(thresholds []gate.Limit) {
	for _, limit := range thresholds {
		r.Thresholds = append(r.Thresholds, limit.Judge(r.figure(limit.Name)))
	}
}

func (r *Report) figure(name string) (*float64, string) {
	if r.Attempts < 2 && !r.GaveUp {
		return nil, ""
	}
	var seen *bool
	switch name {
	case "attempts", "amplification", "wait":
		if !r.GaveUp {
			return new(math.Inf(1)), "no end"
		} else if name == "wait" {
			return new(r.TotalWaitMS()), human.MS(r.TotalWaitMS())
		}
		return new(float64(r.Attempts)), strconv.Itoa(r.Attempts)
	case "sync":
		sync := cmp.Or(r.Sync, new(0.0))
		return sync, human.Index(*sync)
	case "jitter":
		seen = r.Jitter
	case "retry-after":
		if r.RetryAfter != nil {
			seen = new(*r.RetryAfter != "ignore")
		}
	default:
		if r.RetriesPOST != nil {
			seen = new(*r.RetriesPOST && !is(r.IdempotencyKey, "kept"))
		}
	}
	return number(seen), strconv.FormatBool(is(seen, true))
}
