package retry

import (
	"net/http"
	"slices"
	"strings"

	"stampede/internal/human"
	"stampede/internal/outcome"
	"stampede/internal/spec"
)

// Describe lists the set for people.
func (t *Triggers) Describe() string {
	return strings.NewReplacer("+-", " but not ", "+", ", ").Replace(t.text)
}

// hintModeTexts are printed below a table of the policy's waits.
var hintModeTexts = map[HintMode]string{
	AddHint:     "added to the wait above",
	ExactHint:   "used in place of the wait above",
	IgnoreHint:  "ignored",
	floorHint:   "used if it is longer than the wait above, with the same jitter",
	clampedHint: "used, but kept between the wait above and " + spec.FormatDuration(clampedHintRange) + " more",
}

// Describe says what the policy does with Retry-After.
func (h *Hints) Describe() string {
	text := hintModeTexts[h.Mode]
	switch {
	case h.Mode == IgnoreHint:
		return text
	case !slices.Contains(h.headersRead(), retryAfter):
		return "ignored; " + h.headers[0].name + " is " + text
	case !h.statuses.IsEmpty():
		text += ", on " + h.statuses.Describe() + " only"
	}
	limit := spec.FormatDuration(h.Max)
	switch {
	case h.Max >= noLimit:
		return text + ", however long it is"
	case h.clampsLong:
		return text + ", up to " + limit
	case h.ignoresLong:
		return text + "; one above " + limit + " is ignored"
	default:
		return text + "; one above " + limit + " ends the call"
	}
}

var timeoutScopeTexts = map[timeoutScope]string{
	wholeAttempt: "a timeout limits all of it",
	eachSilence:  "a timeout limits each silence",
	headersOnly:  "a timeout stops at the headers",
}

// DescribeBody says what a preset does when the plain body, or the event stream, of a 2xx response fails.
func (p *Policy) DescribeBody(stream bool) string {
	var retried []string
	addIfRetried := func(name string, failure outcome.Outcome, reset bool) {
		attempt := Attempt{
			Outcome: failure,
			Partial: Partial{Status: http.StatusOK, Stream: stream, Reset: reset},
		}
		seen, visible := p.outcomeSeen(&attempt)
		if visible && p.On.Has(seen) {
			retried = append(retried, name)
		}
	}
	addIfRetried("cuts", outcome.Truncated, false)
	addIfRetried("resets", outcome.Truncated, true)
	addIfRetried("timeouts", outcome.Timeout, false)
	if stream {
		addIfRetried("error events", outcome.StreamError, false)
	}
	text := "not retried after the headers"
	if retried != nil {
		text = "retried after " + human.List(retried)
	}
	return text + "; " + timeoutScopeTexts[p.bodies().rule(stream).timeout]
}

// DescribeSilence says how long the library waits for data whatever its timeout. It is empty if there is no such limit.
func (p *Policy) DescribeSilence() string {
	limit := p.bodies().maxSilence
	if limit == 0 {
		return ""
	}
	return spec.FormatDuration(limit) + " without data ends an attempt, whatever the timeout"
}
