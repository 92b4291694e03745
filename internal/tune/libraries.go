package tune

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"stampede/internal/backoff"
	"stampede/internal/retry"
)

// Library is how one client library can be given a policy.
type Library struct {
	Name string `json:"name"`
	// Settings give it the waits and the number of retries. They are empty if nothing can.
	Settings string `json:"settings,omitempty"`
	// Lacks is what it cannot express. It is empty if Settings are the whole policy.
	Lacks []string `json:"lacks"`
}

// shape is a plain strategy's waits.
type shape struct {
	strategy  string
	base, cap time.Duration
	retries   int
}

func shapeOf(p retry.Policy) shape {
	s := shape{strategy: p.Name, retries: p.Retries}
	if growing, ok := p.Strategy.(interface{ Span() backoff.Growth }); ok {
		s.base, s.cap = growing.Span().Base, growing.Span().Cap
	} else {
		s.base = p.Strategy.Wait(1, 0, 0)
		s.cap = s.base
	}
	return s
}

// adapter is a library's knobs. hint is what it does with Retry-After once they are set.
type adapter struct {
	name     string
	hint     retry.HintMode
	settings func(shape) string
}

func unadjustable(shape) string { return "" }

var adapters = []adapter{
	{"tenacity", retry.IgnoreHint, tenacity},
	{"axios-retry", retry.IgnoreHint, func(s shape) string {
		return javaScript(s, "axiosRetry(axios, {retries: %d, shouldResetTimeout: true, retryDelay: n => %s})")
	}},
	{"got", retry.IgnoreHint, func(s shape) string {
		return javaScript(s, "retry: {limit: %d, calculateDelay: ({attemptCount: n, computedValue}) => computedValue && Math.max(1, %s)}")
	}},
	{"go-retryablehttp", retry.ExactHint, func(s shape) string {
		return s.only("fixed", "exponential")("RetryMax = %d, RetryWaitMin = %d * time.Millisecond, RetryWaitMax = %d * time.Millisecond", s.retries, s.base.Milliseconds(), s.cap.Milliseconds())
	}},
	{"polly", retry.IgnoreHint, func(s shape) string {
		return s.only("fixed", "exponential")("MaxRetryAttempts = %d, BackoffType = DelayBackoffType.Exponential, Delay = TimeSpan.FromMilliseconds(%d), MaxDelay = TimeSpan.FromMilliseconds(%d)",
			s.retries, s.base.Milliseconds(), s.cap.Milliseconds())
	}},
	{"envoy", retry.IgnoreHint, func(s shape) string {
		return s.only("full")("num_retries: %d, retry_back_off: {base_interval: %ss, max_interval: %ss}", s.retries, seconds(s.base), seconds(s.cap))
	}},
	{"curl", retry.ExactHint, func(s shape) string {
		if s.base < time.Second || s.base%time.Second != 0 {
			return ""
		}
		return s.only("fixed")("--retry %d --retry-delay %s", s.retries, seconds(s.base))
	}},
	// These offer a count, or a cap too, but their formulas are their own.
	{"aws", retry.IgnoreHint, unadjustable},
	{"google-cloud", retry.IgnoreHint, unadjustable},
	{"grpc", retry.IgnoreHint, unadjustable},
	{"openai", retry.ExactHint, unadjustable},
	{"stripe", retry.IgnoreHint, unadjustable},
	{"urllib3", retry.ExactHint, unadjustable},
}

// only returns Sprintf if the strategy is among these, and otherwise a function that returns "".
func (s shape) only(strategies ...string) func(string, ...any) string {
	if slices.Contains(strategies, s.strategy) {
		return fmt.Sprintf
	}
	return func(string, ...any) string { return "" }
}

func seconds(d time.Duration) string { return strconv.FormatFloat(d.Seconds(), 'f', -1, 64) }

func tenacity(s shape) string {
	wait := func(kind string, divisor time.Duration) string {
		return fmt.Sprintf("wait_%s(multiplier=%s, max=%s)", kind, seconds(s.base/divisor), seconds(s.cap/divisor))
	}
	waits, known := map[string]string{
		"fixed": "wait_fixed(" + seconds(s.base) + ")", "exponential": wait("exponential", 1), "full": wait("random_exponential", 1),
		"equal":    wait("exponential", 2) + " + " + wait("random_exponential", 2),
		"jittered": wait("exponential", 2) + " + " + wait("random_exponential", 1),
	}[s.strategy]
	if !known {
		return ""
	}
	return fmt.Sprintf("@retry(stop=stop_after_attempt(%d), wait=%s)", s.retries+1, waits)
}

func javaScript(s shape, format string) string {
	delay := fmt.Sprintf("Math.min(%d, %d * 2 ** (n - 1))", s.cap.Milliseconds(), s.base.Milliseconds())
	wait, known := map[string]string{
		"fixed": strconv.FormatInt(s.base.Milliseconds(), 10), "exponential": delay, "full": delay + " * Math.random()",
		"equal": delay + " * (1 + Math.random()) / 2", "jittered": delay + " * (0.5 + Math.random())",
	}[s.strategy]
	if !known {
		return ""
	}
	return fmt.Sprintf(format, s.retries, wait)
}

// libraries says how to give each library a policy. It is empty for one that
// needs no telling: no retries at all, or a library's own preset.
func libraries(t *Trial, hinted bool) []Library {
	all, p := []Library{}, t.policy
	if p.Retries == 0 || p.Retries == retry.Unlimited || p.Preset != nil {
		return all
	}
	for _, a := range adapters {
		l := Library{Name: a.name, Settings: a.settings(shapeOf(p)), Lacks: []string{}}
		lacks := func(applies bool, what string) {
			if applies {
				l.Lacks = append(l.Lacks, what)
			}
		}
		lacks(l.Settings == "", "these waits")
		lacks(p.Budget != nil, "this budget")
		lacks(p.Breaker != nil, "this breaker")
		lacks(hinted && p.Hints.Mode != a.hint, "retry-after="+string(p.Hints.Mode))
		all = append(all, l)
	}
	return all
}
