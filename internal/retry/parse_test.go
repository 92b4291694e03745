package retry

import (
	"testing"
	"time"

	"stampede/internal/outcome"
	"stampede/internal/testkit"
)

// Saved results hold this text, and are compared by it.
func TestPolicyText(t *testing.T) {
	for text, want := range map[string]string{
		"fixed":                             "fixed:delay=1s,retries=5",
		"none":                              "none",
		"full:cap=100ms,label=x":            "full:base=100ms,cap=100ms,retries=5",
		"got:timeout=1000ms,cap=60s,on=5XX": "got:retries=2,cap=60s,on=5XX,timeout=1000ms",
		"Full : unsafe=true, Cap = 60s ,retries=unlimited": "full:base=500ms,cap=1m,retries=unlimited,unsafe=true",
	} {
		testkit.Equal(t, text, rulesFor(t, text).String(), want)
	}
}

func TestABadPolicyNamesTheFix(t *testing.T) {
	for text, want := range map[string]string{
		"ful":                       "did you mean full?",
		"fixed:dely=1s":             "did you mean delay?",
		"full:delay=1s":             `unknown key "delay"`,
		"fixed:delay=5":             "write 5s or 5ms",
		"fixed:delay=-1s":           "negative",
		"fixed,delay=1s":            "a colon goes",
		"fixed:on=429,503":          "+ joins a list",
		"fixed:on=timout":           "did you mean timeout?",
		"fixed:retries=1.5":         "whole number",
		"fixed:budget=10":           "write 10%",
		"fixed:tokens=3":            "add budget",
		"grpc:budget=none,tokens=3": "add budget",
		"fixed:window=1s":           "add breaker",
		"fixed:breaker=0%":          "would stop every retry",
		"full:base=20s":             "above the cap of 10s",
		"got:strategy=none":         "strategy",
		"none:retries=1":            `unknown key "retries"`,
	} {
		_, err := ParsePolicy(text)
		testkit.ErrorContains(t, err, want)
	}
}

func TestAPolicyMadeFromValuesIsTheOneThatItsTextDescribes(t *testing.T) {
	on := On(408, outcome.Timeout).Plus(OnStatusClass(5), Connection).Except(501, outcome.DNS)
	everything := Options{
		Strategy:       Equal,
		Delay:          new(3 * time.Second),
		Base:           new(time.Duration(0)),
		Cap:            new(time.Minute),
		Slack:          new(2 * time.Second),
		Factor:         1.5,
		Retries:        new(Unlimited),
		On:             &on,
		RetryAfter:     ExactHint,
		MaxRetryAfter:  new(time.Duration(0)),
		Unsafe:         new(false),
		Budget:         new(0.07),
		Tokens:         3,
		Breaker:        0.2,
		Window:         time.Second,
		IdempotencyKey: new(true),
		Timeout:        time.Second,
		Deadline:       time.Hour,
	}
	testkit.Equal(t, "text", Fixed.Policy(everything).String(),
		"fixed:delay=3s,retries=unlimited,on=408+timeout+5xx+connection+-501+-dns,retry-after=exact,max-retry-after=0s,"+
			"unsafe=false,budget=7%,tokens=3,breaker=20%,window=1s,idempotency-key=true,timeout=1s,deadline=1h")

	for _, name := range Names() {
		defaults, err := Lookup(name)
		testkit.NoError(t, err)
		for _, options := range []Options{{}, {Cap: new(time.Second), Budget: new(NoBudget)}, everything} {
			made := defaults.Policy(options)
			parsed, err := ParsePolicy(made.String())
			testkit.NoError(t, err)
			testkit.Equal(t, made.String(), made, parsed)
		}
	}
}

func TestTheTextOfOptionsHasOnlyTheKeysThatWereGiven(t *testing.T) {
	options := Options{Base: new(time.Second), Retries: new(2), Unsafe: new(false), IdempotencyKey: new(true)}
	testkit.Equal(t, "text", options.Text("full"), "full:base=1s,retries=2,idempotency-key=true,unsafe=false")
	testkit.Equal(t, "with no keys", Options{}.Text("none"), "none")
}

func FuzzParsePolicy(f *testing.F) {
	for _, name := range Names() {
		f.Add(name + ":retries=3,on=409+5xx,budget=10%")
	}
	f.Fuzz(func(t *testing.T, text string) {
		policy, err := ParsePolicy(text)
		if err != nil {
			return
		}
		again, err := ParsePolicy(policy.String())
		testkit.NoError(t, err)
		testkit.Equal(t, "a policy's own text, read again", again.String(), policy.String())
	})
}
