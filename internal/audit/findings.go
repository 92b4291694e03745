package audit

import (
	"slices"
	"time"

	"stampede/internal/analysis"
	"stampede/internal/human"
	"stampede/internal/result"
)

const (
	// immediateWait is the longest gap that a client with no backoff leaves.
	immediateWait = 15 * time.Millisecond
	// shortOutage is the length of outage that retries ought to outlast.
	shortOutage = 3 * time.Second
)

// conclude puts the findings into words, the worst first.
func (e *evidence) conclude(r *Report) {
	call := e.subject
	r.Findings.Add(call.others && call.exits,
		"It makes %s. This report is about the last, %s; the others got a 200.",
		human.Plural(call.calls, "different call"), call.label)
	r.Findings.Add(call.others && !call.exits,
		"It keeps making calls. This report is about an early one, %s; the others got a 200.", call.label)
	r.concludeWrites()
	r.Findings.Add(r.Attempts == 1 && r.GaveUp,
		"It did not retry any status or broken connection, so one brief failure fails the call.")
	r.Findings.Add(r.Attempts >= attemptLimit, "It was still retrying after %d attempts.", attemptLimit)
	r.Findings.Add(r.HedgeMS != nil,
		"It hedges, or leaves an attempt open when it tries again, so a slow server gets more load.")
	e.concludeWaits(r)
	e.concludeHints(r)
	notRetried := func(status string) bool { return !slices.Contains(r.Retried, status) }
	permanent := slices.DeleteFunc([]string{"400", "404"}, notRetried)
	r.Findings.Add(len(permanent) > 0, "It retries %s, which a retry seldom fixes.", human.List(permanent))
}

func (r *Report) concludeWrites() {
	action := "It retries a POST"
	risk := "the work can be done twice if a response is lost"
	switch {
	case r.ResentStep != "":
		action = "When the call failed, it sent the earlier " + r.ResentStep + " again"
		risk = "that work can be done twice"
	case r.HedgesPOST:
		action = "It hedges a POST"
		risk = "the work can be done twice if a response is slow"
	}
	r.Findings.Add(is(r.IdempotencyKey, KeyNone), "%s with no Idempotency-Key, so %s.", action, risk)
	r.Findings.Add(is(r.IdempotencyKey, KeyChanged), "%s with a new Idempotency-Key, so %s.", action, risk)
	r.Findings.Add(r.KeyShared, "Different runs sent the same Idempotency-Key. "+
		"If different writes share it too, a server will drop all but the first as repeats.")
}

func (r *Report) concludeJitter() {
	var widestMS float64
	for _, w := range r.Waits {
		widestMS = max(widestMS, w.MaxMS-w.MinMS)
	}
	const inStep = "copies of this client that fail together will retry together"
	switch {
	case r.Jitter == nil:
	case !*r.Jitter && widestMS <= result.MS(equalWithin):
		r.Findings.Add(true, "Its waits showed no jitter, so %s.", inStep)
	case !*r.Jitter:
		r.Findings.Add(true, "It has little or no jitter. Its waits differ by up to %s, but many are alike, so %s.",
			human.MS(widestMS), inStep)
	case r.Sync == nil:
		r.Findings.Add(true, "It has jitter.")
	case *r.Sync >= analysis.InStep:
		r.Findings.Add(true, "It has jitter, but copies of this client will still retry close together.")
	default:
		r.Findings.Add(true, "It has jitter, so copies of this client will spread their retries out.")
	}
}

func (e *evidence) concludeHints(r *Report) {
	r.Findings.Add(is(r.RetryAfter, Ignore), "It ignores Retry-After.")
	r.Findings.Add(is(r.RetryAfter, Partly), "It obeys Retry-After only in part.")
	r.Findings.Add(is(r.RetryAfter, Exact),
		"It obeys Retry-After exactly, so copies that are told to wait until the same moment will retry together.")
	r.Findings.Add(is(r.RetryAfterDate, false), "It reads Retry-After as seconds, but not as a date.")
	r.Findings.Add(slices.ContainsFunc(r.Hints, func(h Hint) bool { return h.long() && h.Reaction.Early() }),
		"It has a ceiling on Retry-After: when told to wait for longer than that, it retries early.")
	var needHint []string
	var dateStops bool
	for _, status := range hintedStatuses {
		t := e.lastTrial(status)
		if !t.hinted.any(observation.retried) {
			continue
		}
		if slices.Contains(r.NotRetried, status.String()) {
			needHint = append(needHint, status.String())
		}
		gaveUp := !t.dated.any(observation.retried) && e.doubtOfNoRetry(t.dated) == ""
		if gaveUp && r.TimedFewest == r.TimedMost {
			dateStops = true
		}
	}
	r.Findings.Add(dateStops, "It gave up when Retry-After was a date, but not when it was in seconds.")
	r.Findings.Add(len(needHint) > 0, "It retries %s only if the response has a Retry-After.", human.List(needHint))
}

func (e *evidence) concludeWaits(r *Report) {
	if len(r.Waits) == 0 {
		return
	}
	immediate := !slices.ContainsFunc(r.Waits, func(w Wait) bool { return w.MedianMS > result.MS(immediateWait) })
	r.Findings.Add(immediate,
		"It has almost no backoff: it retries within %s, which multiplies the load on a server that is already failing.",
		immediateWait)
	r.concludeJitter()
	var longest time.Duration
	timed := e.timedRuns()
	for _, o := range timed.where(observation.retried) {
		longest = max(longest, o.arrivals[len(o.arrivals)-1].came-o.arrivals[0].came)
	}
	r.Findings.Add(timed.doubt() == "" && !immediate && longest < shortOutage,
		"After %s, every run had made its last retry within %s, so an outage longer than that fails the call.",
		r.Timed, human.Duration(longest))
}
