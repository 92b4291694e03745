package audit

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"stampede/internal/analysis"
	"stampede/internal/backoff"
	"stampede/internal/draw"
	"stampede/internal/hist"
	"stampede/internal/outcome"
	"stampede/internal/retry"
	"stampede/internal/spec"
)

// fitted is how many retries' waits a policy is fitted to.
const fitted = 12

// fit finds the nearest policy: a preset that agrees with all that was seen, or else a strategy.
func (r *Report) fit() {
	if r.Policy = "none"; r.Attempts < 2 {
		return
	}
	retries := "retries=" + strconv.Itoa(r.Attempts-1)
	if !r.GaveUp {
		retries = "retries=unlimited"
	}
	var presets []string
	for _, preset := range retry.Presets {
		text := preset.Name + ":" + retries
		if policy, _ := retry.ParsePolicy(text); r.agreesWith(policy) {
			presets = append(presets, text)
		}
	}
	if presets != nil {
		r.Policy = r.nearest(presets)
	} else {
		waits := r.nearest(r.strategies())
		r.Policy = strings.Join(append([]string{waits, retries}, r.keys(strings.HasPrefix(waits, lateStarter))...), ",")
	}
	r.Sync = herdSync(r.Policy)
}

func (r *Report) agreesWith(p retry.Policy) bool {
	jitters := false
	for n, bounds := range backoff.Bounds(p.Strategy, min(fitted, len(r.samples))) {
		waits := r.samples[n-1]
		if waits[0] < bounds.Min-5*time.Millisecond || waits[len(waits)/2] > bounds.Max+slop {
			return false
		}
		jitters = jitters || bounds.Max-bounds.Min > 30*time.Millisecond
	}
	for _, name := range slices.Concat(r.Retried, r.NotRetried) {
		if p.On.Has(outcomeNamed(name)) != slices.Contains(r.Retried, name) {
			return false
		}
	}
	obeys := r.RetryAfter != nil && *r.RetryAfter != "ignore"
	return jitters == *r.Jitter && (r.RetryAfter == nil || obeys == p.Hints.ReadsRetryAfter(503)) &&
		(r.RetriesPOST == nil || *r.RetriesPOST == (p.Repeats.All || p.Repeats.After.Has(outcome.Reset)))
}

func outcomeNamed(name string) outcome.Outcome {
	status, _ := strconv.Atoi(name)
	return cmp.Or(outcome.Outcome(status), map[string]outcome.Outcome{"reset": outcome.Reset, "timeout": outcome.Timeout}[name])
}

// lateStarter is the preset that retries at once and then backs off, as no plain strategy does.
const lateStarter = "urllib3"

// strategies lists the strategies worth trying, with round times near those seen.
func (r *Report) strategies() []string {
	first, longest := r.samples[0][len(r.samples[0])/2], time.Duration(0)
	for _, waits := range r.samples {
		longest = max(longest, waits[len(waits)/2])
	}
	if !*r.Jitter {
		first = r.samples[0][0]
	}
	all := []string{"fixed:delay=" + round(first)}
	if len(r.samples) > 1 && first < slop {
		all = append(all, lateStarter+":base="+round(r.samples[1][0]/2))
	}
	names := map[bool][]string{false: {"exponential"}, true: {"full", "equal", "jittered", "decorrelated", "additive"}}[*r.Jitter]
	for _, name := range names {
		for _, base := range near(first, 0.25, 0.33, 0.5, 0.67, 0.8, 0.9, 1, 1.15, 1.33, 1.6, 2, 2.5) {
			for _, limit := range append([]string{round(max(10*time.Second, 4*longest))}, near(longest, 1, 1.33, 2)...) {
				text := fmt.Sprintf("%s:base=%s,cap=%s", name, base, limit)
				if name != "additive" {
					all = append(all, text)
					continue
				}
				for _, slack := range near(slices.Max(r.samples[0])-r.samples[0][0], 1, 1.2, 1.5) {
					all = append(all, text+",slack="+slack)
				}
			}
		}
	}
	return all
}

func near(d time.Duration, factors ...float64) []string {
	texts := make([]string, len(factors))
	for i, factor := range factors {
		texts[i] = round(time.Duration(float64(d) * factor))
	}
	return slices.Compact(texts)
}

// round keeps two digits, and nothing below the few milliseconds that a request takes anyway.
func round(d time.Duration) string {
	unit := max(10*time.Millisecond, time.Duration(math.Pow(10, math.Floor(math.Log10(float64(max(1, d))))-1)))
	return spec.FormatDuration((d - 2*time.Millisecond).Round(unit).Abs())
}

// nearest returns the policy whose waits are most like those seen; of equals, the first.
func (r *Report) nearest(candidates []string) string {
	const draws = 60
	best, least := candidates[0], math.Inf(1)
	for _, text := range candidates {
		policy, err := retry.ParsePolicy(text)
		if err != nil { // a base above its cap
			continue
		}
		var distance float64
		for n, model := range sampleWaits(policy, draws, min(fitted, len(r.samples))) {
			slices.Sort(model)
			seen := r.samples[n]
			for i, wait := range seen {
				expected := model[(2*i+1)*draws/(2*len(seen))]
				distance += float64((wait - expected).Abs()) / float64(seen[len(seen)/2]+slop)
			}
		}
		if distance < least*0.99 {
			best, least = text, distance
		}
	}
	return best
}

// sampleWaits returns, for each retry, the waits of so many calls.
func sampleWaits(policy retry.Policy, calls, retries int) [][]time.Duration {
	waits := make([][]time.Duration, retries)
	for call := range int64(calls) {
		var wait time.Duration
		for n := range waits {
			wait = policy.Strategy.Wait(n+1, wait, draw.Uniform(0, draw.Wait, call, n))
			waits[n] = append(waits[n], wait)
		}
	}
	return waits
}

// keys are those that make a policy retry what the client does. For a plain
// strategy, they leave out the defaults.
func (r *Report) keys(preset bool) []string {
	var keys []string
	on := strings.Replace(strings.Join(slices.Sorted(slices.Values(r.Retried)), "+"), "reset", "connection", 1)
	if preset || strings.TrimSuffix(on, "+timeout") != "408+429+500+502+503+504+connection" {
		keys = append(keys, "on="+on)
	}
	if r.RetryAfter != nil && (preset || *r.RetryAfter != string(retry.AddHint)) {
		keys = append(keys, "retry-after="+*r.RetryAfter)
	}
	if key := r.IdempotencyKey; key != nil && *key == "kept" {
		keys = append(keys, "idempotency-key=true")
	} else if key != nil {
		keys = append(keys, "unsafe=true")
	}
	return keys
}

// herdSync is the sync of a thousand clients that fail at once, and go on failing.
func herdSync(text string) *float64 {
	const clients = 1000
	policy, _ := retry.ParsePolicy(text)
	var bins hist.Bins
	var at [clients]time.Duration
	for _, waits := range sampleWaits(policy, clients, min(fitted, policy.Retries)) {
		for client, wait := range waits {
			at[client] += wait
			bins.Add(at[client])
		}
	}
	return cmp.Or(analysis.Sync(bins.All()), new(0.0))
}
