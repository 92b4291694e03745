package retry

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"stampede/internal/outcome"
	"stampede/internal/testkit"
)

var (
	cutBody       = Attempt{Outcome: outcome.Truncated, Partial: Partial{Status: 200}}
	resetBody     = Attempt{Outcome: outcome.Truncated, Partial: Partial{Status: 200, Reset: true}}
	stalledBody   = Attempt{Outcome: outcome.Timeout, Partial: Partial{Status: 200}}
	cut503        = Attempt{Outcome: outcome.Truncated, Partial: Partial{Status: 503}}
	stalled503    = Attempt{Outcome: outcome.Timeout, Partial: Partial{Status: 503}}
	cut400        = Attempt{Outcome: outcome.Truncated, Partial: Partial{Status: 400}}
	brokenStream  = Attempt{Outcome: outcome.Truncated, Partial: Partial{Status: 200, Stream: true}}
	stalledStream = Attempt{Outcome: outcome.Timeout, Partial: Partial{Status: 200, Stream: true}}
	errorEvent    = Attempt{Outcome: outcome.StreamError, Partial: Partial{Status: 200, Stream: true}}
)

// make test-conformance checks these against the libraries that it can run.
func TestWhatIsRetriedAfterTheHeaders(t *testing.T) {
	attempts := []Attempt{cutBody, resetBody, stalledBody, cut503, stalled503, cut400, brokenStream, stalledStream, errorEvent}
	marks := map[Fate]string{Retrying: "R", AfterHeaders: "h", NotRetryable: "-"}
	for text, want := range map[string]string{
		"full":             "R R R R R R R R -",
		"aws-classic":      "h R R R R h h h -",
		"aws-2026":         "h R R R R h h h -",
		"google-cloud":     "R R R R R R h h -",
		"stripe-node":      "h h h R R - h h -",
		"stripe-go":        "R R R R R R h h -",
		"openai":           "h h h R R - h h -",
		"openai-python":    "R R R R R R h h -",
		"anthropic":        "R R R R R - h h -",
		"anthropic-python": "R R R R R R h h -",
		"urllib3":          "R R R R R R h h -",
		"tenacity":         "R R R R R R R R -",
		"axios-retry":      "h R - R - h h h -",
		"got":              "R R R R R R h h -",
		"grpc":             "h h h R R - h h -",
		"envoy":            "h h h R R - h h -",
		"go-retryablehttp": "h h h R R - h h -",
		"cenkalti-backoff": "R R R R R R R R -",
		"polly":            "R R - R - R h h -",
		"curl":             "h h R h R h h R -",

		"openai:strategy=full,timeout=1s,on=503+connection+timeout": "h h h R R - h h -",
		"openai:on=503+truncated":                                   "R R h R R R R h -",
		"openai:on=stream-error":                                    "h h h - - - h h R",
		"openai-python:on=503":                                      "- - - - - - h h -",
	} {
		var got []string
		for _, a := range attempts {
			a.Idempotent = true
			fate, _ := rulesFor(t, text).Decide(new(Call), new(Client), &a, 0)
			got = append(got, marks[fate])
		}
		testkit.Equal(t, text, strings.Join(got, " "), want)
	}
}

func TestWhoReadsTheHintOfAResponseThatIsCut(t *testing.T) {
	for text, want := range map[string]bool{
		"openai": true, "got": true, "axios-retry": true, "go-retryablehttp": true,
		"openai-python": false, "urllib3": false, "full": false,
	} {
		a := cut503
		rulesFor(t, text).ReadHeader(&a, []byte("Retry-After: 2\n"), time.Now)
		testkit.Equal(t, text, a.HasHint, want)
	}
}

func TestWhatATimeoutLimitsAfterTheHeaders(t *testing.T) {
	// Each attempt begins a second into its call. The pairs are the longest silence and the end.
	for text, want := range map[string]string{
		"full:timeout=3s":                    "head 4s, body none 4s, stream 3s 10m1s",
		"full:timeout=3s,deadline=1h":        "head 4s, body none 4s, stream 3s 1h0m0s",
		"openai":                             "head 5m1s, body 5m0s none, stream 5m0s none",
		"openai:timeout=3s,deadline=9s":      "head 4s, body 5m0s 9s, stream 5m0s 9s",
		"anthropic":                          "head 5m1s, body 5m0s 10m1s, stream 5m0s none",
		"openai-python:timeout=3s":           "head 4s, body 3s none, stream 3s none",
		"got:timeout=3s":                     "head 4s, body none 4s, stream none 4s",
		"got":                                "head none, body none none, stream none none",
		"axios-retry:timeout=3s":             "head 3s, body 2s none, stream 2s none",
		"axios-retry:timeout=3s,deadline=9s": "head 3s, body 2s 9s, stream 2s 9s",
		"grpc:timeout=3s":                    "head 3s, body none 3s, stream none 3s",
	} {
		show := func(d time.Duration) string {
			if d >= noLimit {
				return "none"
			}
			return d.String()
		}
		rules := rulesFor(t, text)
		body := func(stream bool) string {
			silence, final := rules.BodyLimits(new(Call), time.Second, stream)
			return show(silence) + " " + show(final)
		}
		expiry, _ := rules.Expiry(new(Call), time.Second)
		testkit.Equal(t, text, fmt.Sprintf("head %s, body %s, stream %s", show(expiry), body(false), body(true)), want)
	}
}
