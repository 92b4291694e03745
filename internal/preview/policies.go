package preview

import (
	"io"
	"strconv"
	"time"

	"stampede/internal/backoff"
	"stampede/internal/report"
	"stampede/internal/report/term"
	"stampede/internal/retry"
	"stampede/internal/spec"
)

var policyKeys = []struct{ name, help string }{
	{"retries", "how many attempts may follow the first, or unlimited (default 5)"},
	{"delay", "how long fixed waits before each retry (default 1s)"},
	{"base", "where the waits of the other strategies start (default 500ms)"},
	{"cap", "where their waits stop growing (default " + spec.FormatDuration(retry.DefaultCap) + ")"},
	{"factor", "how much v grows with each retry (default 2), for the strategies that use v"},
	{"slack", "the most that additive adds to a wait (default 1s)"},
	{"strategy", "makes a preset wait as this strategy does, as in got:strategy=full,base=200ms"},
	{"on", "the failures to retry, joined by + (default " + retry.DefaultOn + ")"},
	{"retry-after", "what to do with a Retry-After header: 'add' (the default) waits that long plus the usual wait, " +
		"'exact' waits just that long, and 'ignore' ignores it"},
	{"max-retry-after", "give up if Retry-After is longer than this " +
		"(default " + spec.FormatDuration(retry.DefaultMaxHint) + ")"},
	{"unsafe", "if true, also retry a POST or PATCH that has no idempotency key"},
	{"idempotency-key", "if true, send an idempotency key with each call"},
	{"budget", "limit each client's retries to this share of its successful calls, as in budget=10%"},
	{"tokens", "how many retries a client's budget can save up (default 10)"},
	{"breaker", "stop retrying while this share of a client's first tries fails, as in breaker=50%"},
	{"window", "how far back the breaker looks (default 10s)"},
	{"timeout", "the time limit for one attempt, in place of --timeout"},
	{"deadline", "the time limit for one call, in place of --deadline"},
	{"label", "the name of the policy in reports"},
}

// Policies writes the lists of strategies, of the keys that adjust them, and of presets.
func Policies(out io.Writer) error {
	const nameWidth = 20
	var page term.Page
	page.Text("A retry policy is a strategy or a library's preset, followed by any keys that adjust it, "+
		"as in --retry full:base=200ms,retries=3.", term.Unstyled)
	page.Line("")

	page.Text("Strategies decide how long to wait before each retry. In this table, v starts at base, "+
		"and is multiplied by factor with each retry until it reaches cap.", term.Unstyled)
	page.Line("")
	table := report.Table{{"strategy", "waits", ""}}
	for _, kind := range retry.Strategies {
		table = append(table, []string{kind.Name, kind.Formula, kind.Summary})
	}
	page.Table(3, table)
	page.Line("")

	page.Text("Keys adjust a policy. A preset has its library's defaults in place of these.", term.Unstyled)
	for _, key := range policyKeys {
		page.Field("  "+key.name, nameWidth, key.help)
	}
	page.Line("")

	page.Text("Presets retry as a client library does with its default settings.", term.Unstyled)
	for _, preset := range retry.Presets {
		page.Field("  "+preset.Name, nameWidth, preset.Library+". "+preset.Notes)
	}
	page.Line("")

	page.Text("To see what one policy retries and how long it waits, run: stampede policies POLICY", term.Unstyled)
	return write(out, &page)
}

// Policy writes what one policy retries, and how long it can wait.
func Policy(out io.Writer, policy retry.Policy) error {
	var page term.Page
	page.Text(policy.String(), term.Bold)
	if preset := policy.Preset; preset != nil {
		evidence := "its source"
		if preset.Checked {
			evidence = "the running library"
		}
		page.Text(preset.Library+", checked against "+evidence+". "+preset.Notes, term.Unstyled)
	}
	page.Line("")
	if policy.Retries > 0 {
		page.Table(0, waitsTable(policy))
		page.Line("")
	}
	report.Fields(&page, policyFacts(policy))
	return write(out, &page)
}

func waitsTable(policy retry.Policy) report.Table {
	const maxRows = 12
	table := report.Table{{"retry", "shortest wait", "longest wait"}}
	for n, wait := range backoff.Bounds(policy.Strategy, min(policy.Retries, maxRows)) {
		table = append(table, []string{strconv.Itoa(n), formatWait(wait.Min), formatWait(wait.Max)})
	}
	if policy.Retries > maxRows {
		table = append(table, []string{"...", "", ""})
	}
	return table
}

func formatWait(d time.Duration) string { return spec.FormatDuration(d.Round(time.Microsecond)) }

func policyFacts(policy retry.Policy) report.Facts {
	if policy.Retries == 0 {
		return report.Facts{{Label: "attempts", Text: "1, with no retries"}}
	}
	rules := retry.NewRules(policy, 0, 0, 0)
	unlocked := policy.Hints.Unlock

	var facts report.Facts
	facts.Add(true, "worst case", "%s", describeWorstCase(policy))
	facts.Add(true, "retries on", "%s", policy.On.Describe())
	facts.Add(!unlocked.IsEmpty(), "", "%s, if the response has Retry-After", unlocked.Describe())
	facts.Add(true, "writes", "%s", describeWrites(policy))
	facts.Add(true, "Retry-After", "%s", rules.Hints.Describe())
	if policy.Preset != nil {
		silence := policy.DescribeSilence()
		facts.Add(true, "limits", "%s", limitsOf(rules).describe())
		facts.Add(silence != "", "", "%s", silence)
		facts.Add(true, "broken body", "%s", policy.DescribeBody(false))
		facts.Add(true, "broken stream", "%s", policy.DescribeBody(true))
	}
	return facts
}

func describeWorstCase(policy retry.Policy) string {
	wait, bounded := policy.LongestWait()
	if !bounded {
		return "no limit to the waiting, unless --deadline sets one"
	}
	text := mostAttempts(policy) + " and " + formatWait(wait) + " of waiting in all"
	if waitLeavesOutHints(policy) {
		text += ", not counting any wait that the server asks for"
	}
	return text
}

func describeWrites(policy retry.Policy) string {
	repeats := policy.Repeats
	switch {
	case policy.Keys != retry.KeyNone && (repeats.All || repeats.Keyed):
		return "retried, with an idempotency key"
	case repeats.All:
		return "retried, even with no idempotency key"
	case repeats.Keyed:
		return "retried only with an idempotency key, or if never sent"
	case repeats.Unsent:
		return "retried only if never sent"
	case !repeats.After.IsEmpty():
		return "retried only after " + repeats.After.Describe() + ", even with no idempotency key"
	}
	return "never retried"
}
