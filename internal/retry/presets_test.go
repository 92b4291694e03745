package retry

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"stampede/internal/backoff"
	"stampede/internal/outcome"
	"stampede/internal/testkit"
)

// The ranges were worked out from each library's source, in seconds.
func TestPresetsWaitAsTheirLibrariesDo(t *testing.T) {
	for text, want := range map[string]string{
		"aws-classic":              "0-2 0-4 0-8 0-16 20-20",
		"aws-2026":                 "0-0.05 0-0.1 0-0.2 0-0.4 0-0.8",
		"google-cloud":             "0-1 0-2 0-4 0-8 0-16",
		"stripe-go":                "0.5-0.5 0.75-1 1.875-2.5 3.75-5 3.75-5",
		"stripe-node":              "0.5-0.5 0.5-0.5 0.5-1 1-2 2-4",
		"openai":                   "0.375-0.5 0.75-1 1.5-2 3-4 6-8",
		"anthropic":                "0.375-0.5 0.75-1 1.5-2 3-4 6-8",
		"cenkalti-backoff":         "0.25-0.75 0.375-1.125 0.5625-1.688 0.8438-2.531 1.266-3.797",
		"urllib3":                  "0-0 0-0 0-0 0-0 0-0",
		"urllib3:base=1s,slack=1s": "0-0 2-3 4-5 8-9 16-17",
		"axios-retry":              "0-0 0-0 0-0 0-0 0-0",
		"axios-retry-exp":          "0.2-0.24 0.4-0.48 0.8-0.96 1.6-1.92 3.2-3.84",
		"got":                      "1-1.1 2-2.1 4-4.1 8-8.1 16-16.1",
		"grpc":                     "0.08-0.12 0.16-0.24 0.32-0.48 0.64-0.96 0.8-1.2",
		"envoy":                    "0-0.025 0-0.05 0-0.1 0-0.2 0-0.25",
		"go-retryablehttp":         "1-1 2-2 4-4 8-8 16-16",
		"polly":                    "2-2 2-2 2-2 2-2 2-2",
		"curl":                     "1-1 2-2 4-4 8-8 16-16",
	} {
		var got []string
		for _, wait := range backoff.Bounds(rulesFor(t, text).Strategy, 5) {
			got = append(got, fmt.Sprintf("%.4g-%.4g", wait.Min.Seconds(), wait.Max.Seconds()))
		}
		testkit.Equal(t, text, strings.Join(got, " "), want)
	}
	for _, preset := range Presets {
		wait := rulesFor(t, preset.Name).Strategy.Wait(1e6, 0, 1)
		testkit.Between(t, preset.Name+" after a million retries", wait, 0, 2*365*24*time.Hour)
	}
}

func TestPresetsReadTheirOwnHints(t *testing.T) {
	for _, c := range []struct {
		policy string
		status outcome.Outcome
		header string
		want   string
	}{
		{"urllib3", 503, "", "not-retryable 0s"},
		{"urllib3", 503, "Retry-After: 99999", "retrying 6h0m0s"},
		{"got", 413, "retry-after: 2", "retrying 2s"},
		{"openai", 429, "Retry-After: 9\nretry-after-ms: 250", "retrying 250ms"},
		{"openai", 500, "x-should-retry: false", "not-retryable 0s"},
		{"openai-python", 429, "Retry-After: 121", "retry-after-too-long 0s"},
		{"openai:strategy=fixed", 429, "Retry-After: 0", "retrying 0s"},
		{"anthropic:strategy=fixed", 429, "Retry-After: 0", "retrying 1s"},
		{"anthropic", 429, "Retry-After: 61", "retrying 1m1s"},
		{"anthropic-python", 429, "Retry-After: 60", "retrying 1m0s"},
		{"anthropic-python:strategy=fixed", 429, "Retry-After: 61", "retrying 1s"},
		{"got:timeout=2s", 503, "Retry-After: 2", "retrying 2s"},
		{"got:timeout=2s", 503, "Retry-After: 3", "retry-after-too-long 0s"},
		{"got:timeout=2s,max-retry-after=1m", 503, "Retry-After: 3", "retrying 3s"},
		{"stripe-node", 400, "Stripe-Should-Retry: true\nRetry-After: 9", "retrying 500ms"},
		{"go-retryablehttp", 500, "Retry-After: 9", "retrying 1s"},
		{"go-retryablehttp", 501, "", "not-retryable 0s"},
		{"grpc", 503, "grpc-retry-pushback-ms: -1", "not-retryable 0s"},
		{"aws-2026", 503, "x-amz-retry-after: 1500", "retrying 1.5s"},
		{"curl", 503, "Retry-After: 0", "retrying 1s"},
		{"polly:on=5xx,retry-after=exact", 503, "Retry-After: 3", "retrying 3s"},
	} {
		rules := rulesFor(t, c.policy)
		a := Attempt{Outcome: c.status, Idempotent: true}
		rules.ReadHeader(&a, []byte(c.header+"\n"), time.Now)
		testkit.Equal(t, c.policy+" "+c.header, fmt.Sprint(rules.Decide(new(Call), new(Client), &a, 0)), c.want)
	}
}

// The libraries were seen to do this against a server that speaks no HTTP, and one with an unknown certificate.
func TestPresetsRetryErrorsAsTheirLibrariesDo(t *testing.T) {
	for text, want := range map[string][]bool{
		"aws-classic":      {true, true},
		"aws-2026":         {true, true},
		"axios-retry":      {true, true},
		"anthropic":        {true, true},
		"go-retryablehttp": {true, false},
		"got":              {false, false},
	} {
		on := rulesFor(t, text).On
		testkit.Equal(t, text+": malformed, tls", []bool{on.Has(outcome.Malformed), on.Has(outcome.TLS)}, want)
	}
}

func TestAHintPausesCurlsBackoff(t *testing.T) {
	rules := rulesFor(t, "curl")
	call := new(Call)
	var got []time.Duration
	for _, hinted := range []bool{false, true, false} {
		_, wait := rules.Decide(call, nil, &Attempt{Outcome: 503, HasHint: hinted, Hint: 9 * time.Second}, 0)
		got = append(got, wait/time.Second)
	}
	testkit.Equal(t, "seconds", got, []time.Duration{1, 9, 2})
}

func TestPresetsBudgetsInATotalOutage(t *testing.T) {
	for text, want := range map[string]int{
		"aws-classic":          100,
		"aws-2026":             35,
		"grpc":                 4,
		"envoy":                3,
		"aws-2026:budget=none": 1000,
	} {
		rules := rulesFor(t, text)
		client := new(Client)
		retries := 0
		for range 1000 {
			if fate, _ := rules.Decide(new(Call), client, &Attempt{Outcome: 503}, 0); fate == Retrying {
				retries++
			}
		}
		testkit.Equal(t, text, retries, want)
	}
}

func TestWhoseTimeoutCounts(t *testing.T) {
	for _, c := range []struct {
		policy                          string
		flag, wantTimeout, wantDeadline time.Duration
	}{
		{"full", 0, 10 * time.Second, 0},
		{"stripe-node", 0, 80 * time.Second, 0},
		{"stripe-node", time.Second, time.Second, 0},
		{"full:timeout=2s", time.Second, 2 * time.Second, 0},
		{"axios-retry", time.Second, time.Second, time.Second},
	} {
		policy, err := ParsePolicy(c.policy)
		testkit.NoError(t, err)
		rules := NewRules(policy, c.flag, 0, 0)
		testkit.Equal(t, c.policy+": timeout", rules.Timeout, c.wantTimeout)
		testkit.Equal(t, c.policy+": deadline", rules.Deadline, c.wantDeadline)
	}
}
