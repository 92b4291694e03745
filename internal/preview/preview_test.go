package preview

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"stampede/internal/config"
	"stampede/internal/message"
	"stampede/internal/record"
	"stampede/internal/retry"
	"stampede/internal/secret"
	"stampede/internal/testkit"
	"stampede/internal/workers"
)

func build(t *testing.T, yaml string) *config.Config {
	t.Helper()
	in, err := config.ParseYAML("s.yaml", "url: api.test\nseed: 1\n"+yaml)
	testkit.NoError(t, err)
	cfg, err := config.Build(in, config.Compare, nil)
	testkit.NoError(t, err)
	return cfg
}

// planOf returns a scenario's plan on one line.
func planOf(t *testing.T, yaml string) string {
	t.Helper()
	var out strings.Builder
	testkit.NoError(t, Plan(&out, build(t, yaml)))
	return strings.Join(strings.Fields(out.String()), " ")
}

func checkLacks(t *testing.T, text, part string) {
	t.Helper()
	if strings.Contains(text, part) {
		t.Errorf("%q should not be in:\n%s", part, text)
	}
}

func TestThePlanStatesTheMostThatCanBeSent(t *testing.T) {
	for yaml, want := range map[string]string{
		"herd: 10\nretry: [none, 'fixed:retries=2']":        "requests at most 40 seed",
		"herd: 10\nretry: fixed\nmax-attempts: 7":           "requests at most 7, because of --max-attempts",
		"herd: 10\nretry: none\nmax-attempts: 99":           "requests at most 10 seed",
		"herd: 10\nretry: none\nlocation: true":             "redirects for each",
		"herd: 10\nretry: none\nshard: 0/2":                 "requests at most 5 seed",
		"rate: 5\narrivals: poisson\nretry: none":           "requests at most about 50 seed",
		"concurrency: 2\nretry: none":                       "requests as many as the target can serve",
		"herd: 10\nretry: fixed:delay=1s,retries=unlimited": "requests no limit but time",
	} {
		testkit.Contains(t, planOf(t, yaml), want)
	}
}

func TestThePlanSaysWhenRetryAfterCanLengthenTheWait(t *testing.T) {
	for yaml, want := range map[string]bool{
		"retry: fixed":                    true,
		"retry: fixed\ndeadline: 1m":      true,
		"retry: fixed\ndeadline: 3s":      false, // the wait that is shown is the deadline
		"retry: fixed:retry-after=ignore": false,
		"retry: stripe-node":              false,
		"retry: none":                     false,
	} {
		says := strings.Contains(planOf(t, yaml), "not counting any wait that the server asks for")
		testkit.Equal(t, yaml, says, want)
	}
}

func TestThePlanGivesAPolicyOnlyTheLimitsThatAreItsOwn(t *testing.T) {
	plan := planOf(t, "deadline: 1m\nretry: [fixed, 'fixed:timeout=2s', 'fixed:deadline=3s']")
	testkit.Contains(t, plan,
		"limits timeout 10s per attempt, deadline 1m per call",
		"(6 attempts, 5.00s waiting)",
		"(6 attempts, 5.00s waiting, timeout 2s per attempt)",
		"(6 attempts, 3.00s waiting, deadline 3s per call)")
}

func TestADryRunMasksCredentialsAndShowsTwentyRequests(t *testing.T) {
	yaml := "header: {Authorization: Bearer planted}\nrequests:\n"
	for i := range 25 {
		yaml += fmt.Sprintf("  - {name: r%[1]d, url: /%[1]d}\n", i)
	}
	var out strings.Builder
	testkit.NoError(t, Requests(&out, build(t, yaml).Requests))
	testkit.Contains(t, out.String(), "GET http://api.test/19 (r19, 4.0% of calls)", "Authorization:", "and 5 more requests")
	checkLacks(t, out.String(), "r20")
	checkLacks(t, out.String(), "planted")
}

// shownAttempt returns what --once shows of a 503, on a request that carried the token "planted-token".
func shownAttempt(fate retry.Fate, body string) string {
	redactor := new(secret.Redactor)
	redactor.AddHeader("Authorization", "Bearer planted-token")
	var out strings.Builder
	Attempt(&out, workers.Trace{
		Event:    &record.Event{Attempt: 2, Fate: fate, Wait: time.Second},
		Response: &message.Response{Outcome: http.StatusServiceUnavailable, Header: []byte("x-echo: planted-token\n")},
		Body:     []byte(body),
		Redactor: redactor,
	})
	return out.String()
}

func TestOnceShowsTheResponseAndWhatHappensNext(t *testing.T) {
	shown := shownAttempt(retry.Retrying, "try later")
	testkit.Contains(t, shown, "attempt 2 503 Service Unavailable", "< x-echo: ***", "< try later", "retrying in 1.00s")
	testkit.Contains(t, shownAttempt(retry.Retrying, "\x89PNG\x00"), "a body that is not text")
}

func TestOnceExplainsEveryReasonToGiveUp(t *testing.T) {
	for fate := range retry.FateCount {
		if fate.Failed() {
			testkit.Contains(t, shownAttempt(fate, ""), "giving up: "+fate.String()+" (")
		}
	}
}

func TestOnceLeavesNoPartOfASecretWhereItCutsABody(t *testing.T) {
	padding := strings.Repeat(" ", maxBodyShown-len("planted"))
	shown := shownAttempt(retry.Retrying, padding+"planted-token, and then some more")
	testkit.Contains(t, shown, "< ***", "...")
	checkLacks(t, shown, "planted")
	checkLacks(t, shown, "more")
}

func TestPolicyStatesItsWorstCaseAndWhatItDoesWithWrites(t *testing.T) {
	for text, want := range map[string]string{
		"none":                     "1, with no retries",
		"fixed":                    "6 attempts and 5s of waiting in all, not counting any wait that the server asks for",
		"fixed:retry-after=ignore": "6 attempts and 5s of waiting in all retries on",
		"fixed:retries=unlimited":  "no limit to the waiting",
		"google-cloud":             "any number of attempts and 2m of waiting in all retries on",
		"full":                     "retried only with an idempotency key, or if never sent",
		"full:unsafe=true":         "retried, even with no idempotency key",
		"got":                      "writes never retried",
		"urllib3":                  "if the response has Retry-After",
	} {
		policy, err := retry.ParsePolicy(text)
		testkit.NoError(t, err)
		var out strings.Builder
		testkit.NoError(t, Policy(&out, policy))
		testkit.Contains(t, out.String(), want)
	}
}

func TestPoliciesListsEveryNameAndOnlyRealKeys(t *testing.T) {
	var out strings.Builder
	testkit.NoError(t, Policies(&out))
	testkit.Contains(t, out.String(), retry.Names()...)

	// The error for an unknown key lists those that a policy takes, and a preset takes them all.
	_, err := retry.ParsePolicy("got:budget=10%,breaker=50%,zzz=1")
	for _, key := range policyKeys {
		testkit.ErrorContains(t, err, key.name)
	}
}
