package audit

import (
	"math"
	"strconv"

	"stampede/internal/human"
	"stampede/internal/result"
	"stampede/internal/spec"
	"stampede/internal/threshold"
)

// figure is something that a threshold can be set on.
type figure struct {
	parseLimit func(string) (float64, error)
	estimate   func(*Report) threshold.Estimate
	// sumsRetries says that any retries after a timeout would add to it.
	sumsRetries bool
}

var figures = map[string]figure{
	"attempts":      {parseLimit: spec.Amount, estimate: (*Report).attemptsEstimate, sumsRetries: true},
	"amplification": {parseLimit: spec.Amount, estimate: (*Report).attemptsEstimate, sumsRetries: true},
	"wait":          {parseLimit: parseMS, estimate: (*Report).waitEstimate, sumsRetries: true},
	"jitter":        {parseLimit: parseBool, estimate: (*Report).jitterEstimate},
	"sync":          {parseLimit: spec.Share, estimate: (*Report).syncEstimate},
	"retry-after":   {parseLimit: parseBool, estimate: (*Report).retryAfterEstimate},
	"unsafe":        {parseLimit: parseBool, estimate: (*Report).unsafeEstimate},
}

// TimeoutLeftOut says what the counts of a report with TimeoutUnseen leave out.
const TimeoutLeftOut = "not counting any retries after a timeout, since it did not time out while audit watched"

const noWaits = "it made no retry, so there are no waits to measure"

func parseMS(text string) (float64, error) {
	d, err := spec.Duration(text)
	return result.MS(d), err
}

func parseBool(text string) (float64, error) {
	yes, err := spec.Bool(text)
	return truth(yes).Low, err
}

// ParseThreshold reads a threshold on a client, such as attempts<=3 or jitter=true.
func ParseThreshold(text string) (threshold.Limit, error) {
	parsers := map[string]func(string) (float64, error){}
	for name, f := range figures {
		parsers[name] = f.parseLimit
	}
	return threshold.ParseLimit(text, parsers)
}

// Judge checks the client against thresholds. It reads only what a saved report holds.
func (r *Report) Judge(thresholds []threshold.Limit) {
	for _, limit := range thresholds {
		f, known := figures[limit.Name]
		if !known {
			r.Thresholds = append(r.Thresholds, limit.Judge(unmeasured("audit does not measure "+limit.Name)))
			continue
		}
		j := limit.Judge(f.estimate(r))
		if f.sumsRetries && r.TimeoutUnseen && j.Standing == result.Passed {
			j.Reason = TimeoutLeftOut
		}
		r.Thresholds = append(r.Thresholds, j)
	}
}

func (r *Report) attemptsEstimate() threshold.Estimate {
	seen := float64(r.Attempts)
	text := strconv.Itoa(r.Attempts)
	if open := r.Open(AboutAttempts); open != nil {
		return atLeast(seen, text, open.Explanation)
	}
	if open := r.Open(AboutRetrying); open != nil && r.Attempts == 1 {
		// A limit of one asks whether it ever retries, and that is open. Any other is judged on what was seen.
		estimate := atLeast(seen, text, open.Explanation)
		estimate.High = 2
		estimate.Value = &seen
		estimate.Text = text
		return estimate
	}
	return exactly(seen, text)
}

func (r *Report) waitEstimate() threshold.Estimate {
	total := r.TotalWait
	if open := r.Open(AboutAttempts); open != nil && !r.GaveUp {
		return atLeast(total.LowMS, human.MS(total.LowMS), open.Explanation)
	}
	seen := "the median total wait may be anywhere from " + human.MS(total.LowMS) + " to " + human.MS(total.HighMS)
	if total.HighAfter != "" {
		seen = "after " + total.HighAfter + ", one call waited " + human.MS(total.HighMS)
	}
	return threshold.Estimate{
		Low:   total.LowMS,
		High:  total.HighMS,
		Value: &total.MedianMS,
		Text:  human.MS(total.MedianMS),
		Doubt: "could not tell: " + seen + "; set a limit above that",
	}
}

func (r *Report) jitterEstimate() threshold.Estimate {
	if r.Jitter == nil {
		return r.unknown(AboutJitter, noWaits)
	}
	return truth(*r.Jitter)
}

func (r *Report) syncEstimate() threshold.Estimate {
	switch {
	case r.Sync != nil:
		return exactly(*r.Sync, human.Index(*r.Sync))
	case r.Attempts > 1 || !r.GaveUp:
		return r.unknown(AboutSync, noWaits)
	case r.Open(AboutRetrying) != nil:
		return r.unknown(AboutRetrying, "")
	}
	return exactly(0, human.Index(0))
}

func (r *Report) retryAfterEstimate() threshold.Estimate {
	if r.RetryAfter == nil && !r.cameEarly() {
		return r.unknown(AboutRetryAfter, "it retries neither 503 nor 429, so there is no wait to judge")
	}
	return truth(!r.cameEarly())
}

func (r *Report) unsafeEstimate() threshold.Estimate {
	if r.RetriesPOST == nil || r.Open(AboutPOST) != nil {
		return r.unknown(AboutPOST, "")
	}
	return truth(*r.RetriesPOST && !is(r.IdempotencyKey, KeyKept))
}

func atLeast(low float64, text, explanation string) threshold.Estimate {
	return threshold.Estimate{Low: low, High: math.Inf(1), Text: text + " or more", Doubt: "could not tell: " + explanation}
}

func exactly(value float64, text string) threshold.Estimate {
	return threshold.Estimate{Low: value, High: value, Value: &value, Text: text}
}

func truth(yes bool) threshold.Estimate {
	if yes {
		return exactly(1, "true")
	}
	return exactly(0, "false")
}

// unknown is a figure that has no value: because its question is open, or else for the reason given.
func (r *Report) unknown(about Question, reason string) threshold.Estimate {
	if open := r.Open(about); open != nil {
		reason = "could not tell: " + open.Explanation
	}
	return unmeasured(reason)
}

func unmeasured(reason string) threshold.Estimate {
	return threshold.Estimate{Low: math.Inf(-1), High: math.Inf(1), Text: human.None, Doubt: reason}
}
