package report

import (
	"io"
	"strconv"
	"strings"
	"time"

	"stampede/internal/backoff"
	"stampede/internal/human"
	"stampede/internal/retry"
	"stampede/internal/spec"
	"stampede/internal/term"
)

var policyKeys = facts{
	{"delay", "the wait of fixed (1s)"},
	{"base, cap", "where the others' waits start (500ms) and stop growing (10s)"},
	{"slack", "the most that additive adds (1s)"},
	{"retries", "attempts after the first (5), or unlimited"},
	{"on", "what is retried (" + retry.DefaultOn + ")"},
	{"retry-after", "add (the default) waits the hint and then its own delay; exact; ignore"},
	{"max-retry-after", "a longer hint ends the call (" + spec.FormatDuration(retry.DefaultMaxHint) + ")"},
	{"unsafe", "true also retries POST and PATCH that have no idempotency key"},
	{"idempotency-key", "true sends a key with this policy's calls"},
	{"budget, tokens", "retries earned per success, as in 10%, and the most saved up (10)"},
	{"breaker, window", "no retries while this share of first tries fails, over this long (10s)"},
	{"label", "what reports call the policy"},
}

// Policies writes the list of strategies, and the keys that they take.
func Policies(out io.Writer) error {
	var p term.Page
	t := table{{"strategy", "waits", ""}}
	for _, kind := range retry.Strategies {
		t = append(t, []string{kind.Name, kind.Wait, kind.Summary})
	}
	p.Table(3, t)
	p.Text("v doubles with each retry, from base up to cap.", term.Faint)
	p.Line("")
	p.Text("A policy is a strategy and keys, as in full:base=200ms,retries=3.", term.Unstyled)
	for _, key := range policyKeys {
		p.Field("  "+key.Label, 19, key.Text)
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
	p.Line("")
	if policy.Retries > 0 {
		t := table{{"retry", "shortest wait", "longest wait"}}
		for n, wait := range backoff.Bounds(policy.Strategy, min(policy.Retries, mostRows)) {
			t = append(t, []string{strconv.Itoa(n), exact(wait.Min), exact(wait.Max)})
		}
		if policy.Retries > mostRows {
			t = append(t, []string{"...", "", ""})
		}
		p.Table(0, t)
		p.Line("")
	}
	fields(&p, policyFacts(policy))
	_, err := io.WriteString(term.Writer(out), p.String())
	return err
}

func exact(d time.Duration) string { return spec.FormatDuration(d.Round(time.Microsecond)) }

func policyFacts(policy retry.Policy) facts {
	var f facts
	if policy.Retries == 0 {
		return facts{{"attempts", "1, with no retries"}}
	}
	wait, bounded := policy.LongestWait()
	f.add(bounded, "worst case", "%s and %s of waiting in all", human.Plural(policy.Retries+1, "attempt"), exact(wait))
	f.add(!bounded, "worst case", "no limit to the waiting, unless --deadline sets one")
	f.add(true, "retries", "%s", strings.ReplaceAll(policy.On.String(), "+", ", "))
	f.add(policy.Unsafe, "writes", "retried, even with no idempotency key")
	f.add(!policy.Unsafe, "writes", "retried only with an idempotency key, or if never sent")
	limit := "; a hint above " + spec.FormatDuration(policy.MaxHint) + " ends the call"
	f.add(policy.Hint == retry.AddHint, "Retry-After", "waited, and then the wait above%s", limit)
	f.add(policy.Hint == retry.ExactHint, "Retry-After", "waited in place of the wait above%s", limit)
	f.add(policy.Hint == retry.IgnoreHint, "Retry-After", "ignored")
	return f
}
