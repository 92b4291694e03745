package preview

import (
	"io"
	"strconv"
	"time"

	"stampede/internal/backoff"
	"stampede/internal/human"
	"stampede/internal/report"
	"stampede/internal/report/term"
	"stampede/internal/retry"
	"stampede/internal/spec"
)

var policyKeys = report.Facts{
	{Label: "delay", Text: "the wait of fixed (1s)"},
	{Label: "base, cap", Text: "where the others' waits start (500ms) and stop growing (10s)"},
	{Label: "factor", Text: "how much those waits grow with each retry (2); not for decorrelated"},
	{Label: "slack", Text: "the most that additive adds (1s)"},
	{Label: "strategy", Text: "gives a preset a strategy's waits, as in got:strategy=full,base=200ms"},
	{Label: "retries", Text: "attempts after the first (5), or unlimited"},
	{Label: "on", Text: "what is retried (" + retry.DefaultOn + ")"},
	{Label: "retry-after", Text: "add (the default) waits the hint and then its own delay; exact; ignore"},
	{Label: "max-retry-after", Text: "a longer hint ends the call (" + spec.FormatDuration(retry.DefaultMaxHint) + ")"},
	{Label: "unsafe", Text: "true also retries POST and PATCH that have no idempotency key"},
	{Label: "idempotency-key", Text: "true sends a key with this policy's calls"},
	{Label: "budget, tokens", Text: "retries earned per success, as in 10%, and the most saved up (10)"},
	{Label: "breaker, window", Text: "no retries while this share of first tries fails, over this long (10s)"},
	{Label: "timeout, deadline", Text: "this policy's own, in place of the flags"},
	{Label: "label", Text: "what reports call the policy"},
}

// Policies writes the list of strategies, and the keys that they take.
func Policies(out io.Writer) error {
	var p term.Page
	t := report.Table{{"strategy", "waits", ""}}
	for _, kind := range retry.Strategies {
		t = append(t, []string{kind.Name, kind.Wait, kind.Summary})
	}
	p.Table(3, t)
	p.Text("v starts at base, and is multiplied by factor with each retry, up to cap.", term.Faint)
	p.Line("")
	p.Text("Presets are client libraries' defaults.", term.Unstyled)
	for _, preset := range retry.Presets {
		p.Field("  "+preset.Name, 20, preset.Library+". "+preset.Know)
	}
	p.Line("")
	p.Text("A policy is a strategy or a preset, and keys, as in full:base=200ms,retries=3.", term.Unstyled)
	for _, key := range policyKeys {
		p.Field("  "+key.Label, 20, key.Text)
	}
	p.Line("")
	p.Text("stampede policies POLICY shows one policy's waits.", term.Unstyled)
	_, err := io.WriteString(term.Writer(out), p.String())
	return err
}

// Policy writes what one policy retries, and how long it can wait.
func Policy(out io.Writer, policy retry.Policy) error {
	const mostRows = 12
	var p term.Page
	p.Text(policy.String(), term.Bold)
	if preset := policy.Preset; preset != nil {
		p.Text(preset.Library+", checked against "+map[bool]string{true: "the running library. ", false: "its source. "}[preset.Checked]+preset.Know, term.Unstyled)
	}
	p.Line("")
	if policy.Retries > 0 {
		t := report.Table{{"retry", "shortest wait", "longest wait"}}
		for n, wait := range backoff.Bounds(policy.Strategy, min(policy.Retries, mostRows)) {
			t = append(t, []string{strconv.Itoa(n), exact(wait.Min), exact(wait.Max)})
		}
		if policy.Retries > mostRows {
			t = append(t, []string{"...", "", ""})
		}
		p.Table(0, t)
		p.Line("")
	}
	report.Fields(&p, policyFacts(policy))
	_, err := io.WriteString(term.Writer(out), p.String())
	return err
}

func exact(d time.Duration) string { return spec.FormatDuration(d.Round(time.Microsecond)) }

func policyFacts(policy retry.Policy) report.Facts {
	var f report.Facts
	if policy.Retries == 0 {
		return report.Facts{{Label: "attempts", Text: "1, with no retries"}}
	}
	rules := retry.NewRules(policy, 0, 0, 0)
	wait, bounded := policy.LongestWait()
	f.Add(bounded && policy.Retries != retry.Unlimited, "worst case", "%s and %s of waiting in all", human.Plural(policy.Retries+1, "attempt"), exact(wait))
	f.Add(bounded && policy.Retries == retry.Unlimited, "worst case", "any number of attempts, and %s of waiting in all", exact(wait))
	f.Add(!bounded, "worst case", "no limit to the waiting, unless --deadline sets one")
	f.Add(true, "retries", "%s", policy.On.Describe())
	f.Add(policy.Hints.Unlock.Describe() != "", "", "%s, if they have Retry-After", policy.Hints.Unlock.Describe())
	f.Add(true, "writes", "%s", writes(policy))
	f.Add(true, "Retry-After", "%s", rules.Hints.Describe())
	if policy.Preset != nil {
		f.Add(true, "limits", "%s", limits(rules))
		f.Add(policy.DescribeSilence() != "", "", "%s", policy.DescribeSilence())
		f.Add(true, "a body", "%s", policy.DescribeBody(false))
		f.Add(true, "a stream", "%s", policy.DescribeBody(true))
	}
	return f
}

func writes(policy retry.Policy) string {
	switch r := policy.Repeats; {
	case policy.Keys != retry.KeyNone && (r.All || r.Keyed):
		return "retried, with an idempotency key"
	case r.All:
		return "retried, even with no idempotency key"
	case r.Keyed:
		return "retried only with an idempotency key, or if never sent"
	case r.Unsent:
		return "retried only if never sent"
	case r.After.Describe() != "":
		return "retried only after " + r.After.Describe() + ", and then with no idempotency key"
	}
	return "never retried"
}
