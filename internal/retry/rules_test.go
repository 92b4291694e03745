package retry

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"stampede/internal/outcome"
	"stampede/internal/testkit"
)

func TestDecide(t *testing.T) {
	const s = time.Second
	hinted := func(hint time.Duration) Attempt {
		return Attempt{Outcome: 429, Idempotent: true, HasHint: true, Hint: hint}
	}
	for name, c := range map[string]struct {
		policy   string
		deadline time.Duration
		attempt  Attempt
		fate     Fate
		wait     time.Duration
	}{
		"success":                    {"fixed", 0, Attempt{Outcome: 200, Succeeded: true}, Succeeded, 0},
		"404":                        {"fixed", 0, Attempt{Outcome: 404, Idempotent: true}, NotRetryable, 0},
		"501":                        {"fixed", 0, Attempt{Outcome: 501, Idempotent: true}, NotRetryable, 0},
		"bad certificate":            {"fixed", 0, Attempt{Outcome: outcome.TLS, Idempotent: true}, NotRetryable, 0},
		"cut short":                  {"fixed", 0, Attempt{Outcome: outcome.Truncated, Idempotent: true}, Retrying, s},
		"class of statuses":          {"fixed:on=409+5xx", 0, Attempt{Outcome: 501, Idempotent: true}, Retrying, s},
		"on replaces the default":    {"fixed:on=409", 0, serverError, NotRetryable, 0},
		"no retries left":            {"fixed:retries=0", 0, serverError, OutOfRetries, 0},
		"write":                      {"fixed", 0, Attempt{Outcome: 500}, UnsafeWrite, 0},
		"unsafe write":               {"fixed:unsafe=true", 0, Attempt{Outcome: 500}, Retrying, s},
		"hint added":                 {"fixed", 0, hinted(2 * s), Retrying, 3 * s},
		"hint exact":                 {"fixed:retry-after=exact", 0, hinted(2 * s), Retrying, 2 * s},
		"hint of zero":               {"fixed:retry-after=exact", 0, hinted(0), Retrying, 0},
		"hint ignored":               {"fixed:retry-after=ignore", 0, hinted(time.Hour), Retrying, s},
		"hint at the ceiling":        {"fixed", 0, hinted(time.Minute), Retrying, 61 * s},
		"hint past the ceiling":      {"fixed", 0, hinted(61 * s), HintTooLong, 0},
		"hint past the deadline":     {"fixed", 5 * s, hinted(9 * s), PastDeadline, 0},
		"wait past the deadline":     {"fixed", 2 * s, serverError, PastDeadline, 0},
		"wait within the deadline":   {"fixed", 2*s + 1, serverError, Retrying, s},
		"attempt cut by deadline":    {"none", s, Attempt{Outcome: outcome.Timeout}, PastDeadline, 0},
		"stampede's own shortage":    {"fixed", 0, Attempt{Outcome: outcome.OutOfPorts, Idempotent: true}, Dropped, 0},
		"the run ended under a call": {"fixed", 0, Attempt{Outcome: outcome.Cancelled}, Cancelled, 0},
	} {
		rules := rulesFor(t, c.policy)
		rules.Deadline = c.deadline
		fate, wait := rules.Decide(new(Call), nil, &c.attempt, s)
		if fate != c.fate || wait != c.wait {
			t.Errorf("%s: got %v after %v, want %v after %v", name, fate, wait, c.fate, c.wait)
		}
	}
}

func TestTheDeadlineShortensAnAttempt(t *testing.T) {
	rules := rulesFor(t, "fixed")
	rules.Deadline = 15 * time.Second
	for now, want := range map[time.Duration]time.Duration{0: 10 * time.Second, 9 * time.Second: 15 * time.Second} {
		expiry, _ := rules.Expiry(new(Call), now)
		testkit.Equal(t, "expiry", expiry, want)
	}
	if _, inTime := rules.Expiry(new(Call), rules.Deadline); inTime {
		t.Error("an attempt may begin at the deadline")
	}
}

func TestTenSuccessesEarnExactlyOneRetry(t *testing.T) {
	rules := rulesFor(t, "fixed:budget=10%,tokens=1")
	client := new(Client)
	fail := func() Fate {
		fate, _ := rules.Decide(new(Call), client, &serverError, 0)
		return fate
	}
	testkit.Equal(t, "with a full bucket", fail(), Retrying)
	for range 10 {
		testkit.Equal(t, "with less than a token", fail(), BudgetSpent)
		rules.Decide(new(Call), client, &Attempt{Outcome: 200, Succeeded: true}, 0)
	}
	testkit.Equal(t, "after ten successes", fail(), Retrying)
}

func TestAmplificationMatchesTheClosedForms(t *testing.T) {
	const calls = 100_000
	for _, p := range []float64{0.2, 0.5, 1} {
		free := 1 + p + p*p + p*p*p
		for text, want := range map[string]float64{
			"full:retries=3":            free,
			"full:retries=3,budget=10%": math.Min(free, 1/(1-0.1*(1-p))),
		} {
			rules := rulesFor(t, text)
			client := new(Client)
			random := rand.New(rand.NewPCG(1, 2))
			var attempts float64
			for range calls {
				for call, fate := new(Call), Retrying; fate == Retrying; attempts++ {
					attempt := serverError
					attempt.Succeeded = random.Float64() >= p
					fate, _ = rules.Decide(call, client, &attempt, 0)
				}
			}
			testkit.Between(t, text, attempts/calls, want*0.99, want*1.01)
		}
	}
}

func TestTheBreakerOpensAndForgets(t *testing.T) {
	rules := rulesFor(t, "fixed:breaker=20%,window=10s")
	client := new(Client)
	try := func(succeeds bool, now time.Duration) Fate {
		attempt := serverError
		attempt.Succeeded = succeeds
		fate, _ := rules.Decide(new(Call), client, &attempt, now)
		return fate
	}
	for _, now := range []time.Duration{0, 11 * time.Second, time.Hour} {
		for range 8 {
			try(true, now)
		}
		testkit.Equal(t, "with 1 of 9 failed", try(false, now), Retrying)
		testkit.Equal(t, "with 2 of 10 failed", try(false, now), BreakerOpen)
	}
}

func TestParseHint(t *testing.T) {
	now := time.Date(2030, 1, 2, 3, 4, 5, 250e6, time.UTC)
	for text, want := range map[string]time.Duration{
		"0": 0, "120": 2 * time.Minute, "1.5": 1500 * time.Millisecond,
		"Wed, 02 Jan 2030 03:04:07 GMT":     1750 * time.Millisecond,
		"Wednesday, 02-Jan-30 03:04:07 GMT": 1750 * time.Millisecond,
		"Wed Jan  2 03:04:07 2030":          1750 * time.Millisecond,
		"Tue, 01 Jan 2030 00:00:00 GMT":     0,
		"99999999999999999999999999":        60 * 24 * time.Hour,
	} {
		got, ok := parseHint([]byte(text), retryAfter, func() time.Time { return now })
		testkit.Equal(t, text, []any{got, ok}, []any{want, true})
	}
	for _, text := range []string{"", "-1", "soon", "1e3", "NaN"} {
		if _, ok := parseHint([]byte(text), retryAfter, func() time.Time { return now }); ok {
			t.Errorf("%q was taken for a hint", text)
		}
	}
}
