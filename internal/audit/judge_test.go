package audit

import (
	"encoding/json"
	"errors"
	"flag"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"stampede/internal/audit/audittest"
	"stampede/internal/backoff"
	"stampede/internal/outcome"
	"stampede/internal/result"
	"stampede/internal/testkit"
	"stampede/internal/threshold"
)

var thorough = flag.Bool("thorough", false, "audit each known program under more seeds and noise, as test/audit does")

func TestNothingFalseIsSaidOfKnownPrograms(t *testing.T) {
	noiseBySeed := map[uint64]time.Duration{0: 0}
	if !testing.Short() {
		noiseBySeed[3] = 150 * time.Millisecond
	}
	if *thorough {
		noiseBySeed[1] = 0
		noiseBySeed[2] = 20 * time.Millisecond
	}
	for _, p := range audittest.Programs {
		t.Run(p.Name, func(t *testing.T) {
			for seed, noise := range noiseBySeed {
				r, err := machine{seed: seed, limit: DefaultLimit, noise: noise}.audit(t, p.Run, p.Thresholds()...)
				open := audittest.Questions
				if _, refused := errors.AsType[UnreadableError](err); !refused {
					testkit.NoError(t, err)
					saved, err := json.Marshal(r)
					testkit.NoError(t, err)
					var falsehoods []string
					falsehoods, open = p.Check(saved)
					if falsehoods != nil {
						t.Errorf("seed %d, noise %s: false: %q", seed, noise, falsehoods)
					}
				}
				for _, question := range open {
					if noise == 0 && !slices.Contains(strings.Fields(p.Open), question) {
						t.Errorf("seed %d: could not tell %s", seed, question)
					}
				}
			}
		})
	}
}

func known(t *testing.T, name string) func(audittest.World) {
	t.Helper()
	p, found := audittest.Named(name)
	testkit.Equal(t, "whether there is a program "+name, found, true)
	return p.Run
}

func audited(t *testing.T, main func(audittest.World), thresholds ...string) *Report {
	t.Helper()
	r, err := machine{limit: DefaultLimit}.audit(t, main, thresholds...)
	testkit.NoError(t, err)
	return r
}

func TestAThresholdIsSettledOnlyByWhatWasSeen(t *testing.T) {
	for _, c := range []struct {
		program, threshold string
		want               result.Standing
		reason             string
	}{
		{"outlasts-the-watch", "attempts<=4", result.Unknown, "--limit 1m"},
		{"outlasts-the-watch", "attempts=3", result.Unknown, "--limit 1m"},
		{"outlasts-the-watch", "attempts!=4", result.Unknown, "--limit 1m"},
		{"outlasts-the-watch", "attempts<=2", result.Failed, ""},
		{"outlasts-the-watch", "attempts>=3", result.Passed, ""},
		{"outlasts-the-watch", "wait<1m", result.Unknown, "--limit 1m"},
		{"outlasts-the-watch", "wait<10s", result.Failed, ""},
		{"for-ever", "attempts<1000", result.Unknown, "stops a run after 100 attempts"},
		{"more-attempts-on-429", "attempts<=4", result.Failed, ""},
		{"more-attempts-on-429", "wait<1s", result.Unknown, "after 429, one call waited 1.21s"},
		{"more-attempts-on-timeouts", "attempts=6", result.Passed, ""},
		{"more-attempts-on-hints", "attempts=8", result.Passed, ""},
		{"more-attempts-on-hints", "wait<5s", result.Unknown, "with Retry-After, one call waited 7.01s"},
		{"for-ever-on-timeouts", "attempts<=100", result.Unknown, "--limit 1m"},
		{"for-ever-on-hints", "attempts<=4", result.Failed, ""},
		{"no-timeout", "attempts<=3", result.Passed, "not counting any retries after a timeout"},
		{"no-timeout", "wait<1s", result.Passed, "not counting any retries after a timeout"},
		{"only-timeouts-that-outlast-the-watch", "attempts<=1", result.Unknown, "give it a timeout"},
		{"only-timeouts-that-outlast-the-watch", "sync<0.3", result.Unknown, "give it a timeout"},
		{"deadline", "attempts<=50", result.Unknown, "different numbers of attempts"},
		{"deadline", "wait<5s", result.Passed, ""},
		{"worker-on-new-urls", "attempts<=3", result.Unknown, "one call and exit"},
		{"never-exits", "unsafe=false", result.Unknown, "one call and exit"},
		{"no-timeout", "unsafe=false", result.Unknown, "give it a timeout"},
		{"job-repeats-a-bare-post", "unsafe=false", result.Failed, ""},
		{"job-repeats-a-keyed-post", "unsafe=false", result.Passed, ""},
		{"job-repeats-a-post-in-another-form", "unsafe=false", result.Unknown, "in another form"},
		{"post-with-a-constant-key", "unsafe=false", result.Unknown, "a key of its own"},
		{"job-repeats-a-post-with-a-constant-key", "unsafe=false", result.Unknown, "a key of its own"},
		{"hedges", "unsafe=false", result.Failed, ""},
		{"hedges-with-a-key", "unsafe=false", result.Passed, ""},
		{"waits-8-to-24s", "retry-after=true", result.Failed, ""},
		{"hint-on-429-only", "retry-after=true", result.Failed, ""},
		{"longer-of-hint-and-own", "retry-after=true", result.Passed, ""},
		{"only-500", "retry-after=true", result.Unknown, "neither 503 nor 429"},
		{"no-retries", "sync<0.3", result.Passed, ""},
		{"no-retries", "jitter=true", result.Unknown, "no retry"},
		{"table-of-waits", "sync<0.3", result.Failed, ""},
		{"full", "sync<0.3", result.Passed, ""},
	} {
		j := audited(t, known(t, c.program), c.threshold).Thresholds[0]
		testkit.Equal(t, c.program+", "+c.threshold, j.Standing, c.want)
		testkit.Contains(t, j.Reason, c.reason)
	}
}

func TestAKeyFromTheCommandLineIsAFindingAndNoMore(t *testing.T) {
	for header, want := range map[string]result.Standing{
		"Idempotency-Key: " + audittest.ConstantKey:       result.Passed,
		"Idempotency-Key: " + audittest.ConstantKey + "0": result.Unknown,
	} {
		m := machine{command: []string{"curl", "-H", header}, limit: DefaultLimit}
		r, err := m.audit(t, known(t, "post-with-a-constant-key"), "unsafe=false")
		testkit.NoError(t, err)
		testkit.Equal(t, header, r.Thresholds[0].Standing, want)
		testkit.Contains(t, strings.Join(r.Findings, "\n"), "sent the same Idempotency-Key")
	}
}

func TestASavedReportIsJudgedAlike(t *testing.T) {
	var limits []threshold.Limit
	thresholds := []string{"attempts<=4", "wait<1s", "wait<100ms", "jitter=true", "sync<0.3", "retry-after=true", "unsafe=false"}
	for _, text := range thresholds {
		limit, err := ParseThreshold(text)
		testkit.NoError(t, err)
		limits = append(limits, limit)
	}
	r := audited(t, known(t, "more-attempts-on-429"))
	saved, err := json.Marshal(r)
	testkit.NoError(t, err)
	var read Report
	testkit.NoError(t, json.Unmarshal(saved, &read))
	r.Judge(limits)
	read.Judge(limits)
	testkit.Equal(t, "the judgements", read.Thresholds, r.Thresholds)

	foreign := limits[len(limits)-1]
	foreign.Name = "p99"
	r.Judge([]threshold.Limit{foreign})
	testkit.Equal(t, "a figure that is not audit's", r.Thresholds[len(limits)].Standing, result.Unknown)
}

func TestTheSuggestedLimitSettlesTheQuestion(t *testing.T) {
	slowToTimeOut := audittest.Client{
		Attempts: 2,
		Waits:    backoff.Fixed{},
		Timeout:  30 * time.Second,
		PostOn:   []outcome.Outcome{outcome.Timeout},
	}
	for threshold, main := range map[string]func(audittest.World){
		"attempts=4":  known(t, "outlasts-the-watch"),
		"attempts=2":  known(t, "waits-8-to-24s"),
		"unsafe=true": slowToTimeOut.Run,
	} {
		testkit.Contains(t, audited(t, main, threshold).Thresholds[0].Reason, "--limit 1m")
		r, err := machine{limit: time.Minute}.audit(t, main, threshold)
		testkit.NoError(t, err)
		testkit.Equal(t, threshold, r.Thresholds[0].Standing, result.Passed)
	}
}

func TestFindingsNameWhatWasSeen(t *testing.T) {
	ordinary := strings.Join(audited(t, known(t, "doubling")).Findings, "\n")
	for program, finding := range map[string]string{
		"no-retries":                  "one brief failure fails the call",
		"at-once":                     "almost no backoff",
		"hedges":                      "It hedges a POST with no Idempotency-Key",
		"post-changes-its-key":        "It retries a POST with a new Idempotency-Key",
		"hint-in-seconds-only":        "not as a date",
		"hint-ignored-above-a-minute": "It has a ceiling on Retry-After",
		"hint-as-a-date-is-fatal":     "gave up when Retry-After was a date",
		"job-repeats-a-bare-post":     "it sent the earlier POST /charge again with no Idempotency-Key",
		"post-with-a-constant-key":    "sent the same Idempotency-Key",
		"token-first":                 "It makes 2 different calls",
	} {
		testkit.Contains(t, strings.Join(audited(t, known(t, program)).Findings, "\n"), finding)
		testkit.Equal(t, "whether an ordinary client gets "+finding, strings.Contains(ordinary, finding), false)
	}
}

func TestWaitsThatDifferAreNotSaidToHaveNoJitter(t *testing.T) {
	r := &Report{Jitter: new(false), Waits: []Wait{{MinMS: 104, MedianMS: 108, MaxMS: 130}}}
	new(evidence).concludeWaits(r)
	testkit.Contains(t, r.Findings[0], "differ by up to 26")
}

// like returns a client with a preset's waits and rules.
func like(t *testing.T, text string) audittest.Client {
	policy := parsePolicy(t, text)
	on := slices.DeleteFunc(slices.Clone(outcomes), func(o outcome.Outcome) bool { return !policy.On.Has(o) })
	c := audittest.Client{Attempts: policy.Retries + 1, Waits: policy.Strategy, On: on}
	if policy.Repeats.All {
		c.PostOn = on
	}
	if policy.Hints.ReadsRetryAfter(503) {
		c.Hint = func(_ outcome.Outcome, hint, _ time.Duration) time.Duration { return hint }
	}
	return c
}

func TestAPresetIsNamedOnlyIfItIsSingledOut(t *testing.T) {
	for _, name := range []string{"got", "go-retryablehttp"} {
		r := audited(t, like(t, name).Run)
		testkit.Equal(t, name, []any{parsePolicy(t, r.Policy).Name, r.PolicyGaps}, []any{name, []Gap{}})
	}
	// Any loop with the same waits would look like this one.
	r := audited(t, like(t, "tenacity-jitter:retries=3").Run)
	testkit.Equal(t, "full jitter", []any{parsePolicy(t, r.Policy).Name, r.Alike}, []any{"full", []string{"tenacity-jitter"}})

	r = audited(t, like(t, "openai").Run)
	testkit.Contains(t, strings.Join(r.Alike, " "), "openai ", "openai-python")
	testkit.Equal(t, "the preset named for openai", parsePolicy(t, r.Policy).Preset, nil)
}

func TestThePolicyRetriesWhatTheClientDoes(t *testing.T) {
	for program, want := range map[string]string{
		"tripling":           "exponential:base=100ms,factor=3,retries=4,retry-after=ignore",
		"capped":             "exponential:base=200ms,cap=900ms,retries=6,retry-after=ignore",
		"only-cut-bodies":    "exponential:base=200ms,retries=2,on=truncated,unsafe=true",
		"only-timeouts":      "exponential:base=200ms,retries=2,on=timeout",
		"post-keeps-its-key": "exponential:base=200ms,retries=2,retry-after=ignore,idempotency-key=true",
		"for-ever":           "fixed:delay=50ms,retries=unlimited,retry-after=ignore",
		"outlasts-the-watch": "exponential:base=4s,retries=2,retry-after=ignore",
	} {
		testkit.Equal(t, program, audited(t, known(t, program)).Policy, want)
	}
	givesUpOnTimeouts := like(t, "fixed:delay=100ms,retries=1,on=408+429+500+502+503+504+connection")
	givesUpOnTimeouts.Timeout = time.Second
	testkit.Contains(t, audited(t, givesUpOnTimeouts.Run).Policy, "on=408+429+500+502+503+504+connection,")
}

func TestTheManualNamesEveryFieldAndCause(t *testing.T) {
	manual := testkit.Read(t, "../../docs/audit.md")
	for field := range reflect.TypeFor[Report]().Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); field.IsExported() {
			testkit.Contains(t, manual, "`"+name+"`")
		}
	}
	for cause := range causes {
		if cause != RetriesOrJobs { // which never reaches a report
			testkit.Contains(t, manual, "| `"+string(cause)+"` |")
		}
	}
}
