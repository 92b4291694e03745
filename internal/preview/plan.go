// Package preview shows what stampede will do, before a full run: the plan, the
// requests, what a policy means, and the attempts of a single call.
package preview

import (
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"stampede/internal/config"
	"stampede/internal/human"
	"stampede/internal/report"
	"stampede/internal/report/term"
	"stampede/internal/request"
	"stampede/internal/retry"
	"stampede/internal/scenario"
	"stampede/internal/spec"
)

// planLabelWidth fits the longest label of the plan, and a space.
const planLabelWidth = len("SIMULATED ")

// Plan writes what a test will do, with all its defaults filled in.
func Plan(out io.Writer, cfg *config.Config) error {
	var page term.Page
	about := cfg.Describe()
	if about.Description != "" {
		page.Text(about.Description, term.Unstyled)
		page.Line("")
	}

	var facts report.Facts
	facts.Add(cfg.Simulated(), "SIMULATED", "in virtual time; nothing is sent")
	facts.Add(true, "target", "%s", about.Target)
	addRequestFacts(&facts, cfg)
	facts.Add(len(about.Faults) > 0, "faults", "%s", strings.Join(about.Faults, " then "))
	load := about.Load
	if cfg.Clients != cfg.Load.Loops { // a closed loop's description counts its clients already
		load += ", from " + human.Plural(cfg.Clients, "client")
	}
	facts.Add(true, "load", "%s", load)
	addShardFacts(&facts, cfg)
	addPolicyFacts(&facts, &cfg.Scenario)
	facts.Add(true, "requests", "%s", mostRequests(&cfg.Scenario))
	facts.Add(true, "seed", "%d", cfg.Seed)
	for _, fact := range facts {
		page.Field(term.Faint(fact.Label), planLabelWidth, fact.Text)
	}
	page.Line("")
	return write(out, &page)
}

// Cautions writes the warnings that a user must see before any load is sent.
func Cautions(out io.Writer, cautions []string) {
	var page term.Page
	for _, caution := range cautions {
		page.Field(term.Warm("caution"), planLabelWidth, caution)
	}
	_ = write(out, &page) // a closed stderr is no reason not to run
}

func write(out io.Writer, page *term.Page) error {
	return page.Print(out)
}

func addRequestFacts(facts *report.Facts, cfg *config.Config) {
	requests := cfg.Requests
	facts.Add(requests.Len() > 1, "methods", "%s", report.Tally(requests.Methods()))
	for _, note := range cfg.Notes {
		facts.Add(true, "note", "%s", note)
	}
	if proxy, err := cfg.Transport.ProxyFor(requests.Origins[0]); err == nil && proxy != nil {
		facts.Add(true, "proxy", "%s, from the environment", proxy.Host)
	}
	facts.Add(len(requests.Rows) > 0, "data", "%s, used in turn", human.Plural(len(requests.Rows), "row"))
}

func addShardFacts(facts *report.Facts, cfg *config.Config) {
	if cluster := cfg.Cluster; cluster != nil {
		facts.Add(true, "pods", "%d, which split that load; each runs %s and requests %s of CPU and %s of memory",
			cluster.Pods, cluster.Image, cluster.CPU, cluster.Memory)
	}
	if shard := cfg.Load.Shard; shard.Count > 0 {
		facts.Add(true, "shard", "%d of %d, counting from 0; "+
			"stampede report merges the shards' results and checks any thresholds",
			shard.Index, shard.Count)
	}
	if start := cfg.StartAt; !start.IsZero() {
		facts.Add(true, "start", "%s, in %s", start.Format(time.RFC3339Nano), human.Duration(time.Until(start)))
	}
}

func addPolicyFacts(facts *report.Facts, s *scenario.Scenario) {
	common := limitsOf(s.Rules(retry.Policy{}))
	facts.Add(true, "limits", "%s", common.describe())

	label := "policy"
	for _, policy := range s.Policies {
		facts.Add(true, label, "%s (%s)", policy, worstCase(s.Rules(policy), common))
		label = ""
	}

	retries := func(policy retry.Policy) bool { return policy.Retries > 0 }
	mayWaitLonger := func(policy retry.Policy) bool { return serverCanLengthenWait(s.Rules(policy)) }
	legend := "The figures in parentheses are the worst case for one call"
	if slices.ContainsFunc(s.Policies, mayWaitLonger) {
		legend += ", not counting any wait that the server asks for, as with Retry-After"
	}
	facts.Add(slices.ContainsFunc(s.Policies, retries), "", "%s.", legend)
}

// worstCase says how many attempts and how much waiting one call can take. It adds any time limit that is the policy's own.
func worstCase(rules retry.Rules, common timeLimits) string {
	parts := []string{mostAttempts(rules.Policy)}
	if wait, bounded := rules.LongestWait(); bounded && rules.Retries > 0 {
		parts = append(parts, human.Duration(wait)+" waiting")
	}
	own := limitsOf(rules)
	if own.timeout != common.timeout || own.stopsAtHeaders != common.stopsAtHeaders {
		parts = append(parts, own.describeTimeout())
	}
	if own.deadline != common.deadline {
		parts = append(parts, own.describeDeadline())
	}
	return strings.Join(parts, ", ")
}

func mostAttempts(policy retry.Policy) string {
	if policy.Retries == retry.Unlimited {
		return "any number of attempts"
	}
	return human.Plural(policy.Retries+1, "attempt")
}

// serverCanLengthenWait reports whether a header such as Retry-After can make a call wait longer than rules.LongestWait.
func serverCanLengthenWait(rules retry.Rules) bool {
	wait, _ := rules.LongestWait()
	reachesDeadline := rules.Deadline > 0 && wait == rules.Deadline
	return waitLeavesOutHints(rules.Policy) && !reachesDeadline
}

// waitLeavesOutHints reports whether a policy obeys hints that its LongestWait does not count.
// With unlimited retries, that is a limit on the call's time, and so covers hints too.
func waitLeavesOutHints(policy retry.Policy) bool {
	countsRetries := policy.Retries > 0 && policy.Retries != retry.Unlimited
	return countsRetries && policy.Hints.Mode != retry.IgnoreHint
}

// timeLimits are the timeout and the deadline that a call runs under. Zero is no limit.
type timeLimits struct {
	timeout        time.Duration
	stopsAtHeaders bool // the timeout does not cover the body
	deadline       time.Duration
}

func limitsOf(rules retry.Rules) timeLimits {
	limits := timeLimits{deadline: rules.Deadline}
	if rules.HasTimeout() {
		limits.timeout = rules.Timeout
		limits.stopsAtHeaders = rules.TimeoutStopsAtHeaders()
	}
	return limits
}

func (l timeLimits) describe() string {
	if l.deadline == 0 {
		return l.describeTimeout()
	}
	return l.describeTimeout() + ", " + l.describeDeadline()
}

func (l timeLimits) describeTimeout() string {
	if l.timeout == 0 {
		return "no timeout"
	}
	text := "timeout " + spec.FormatDuration(l.timeout) + " per attempt"
	if l.stopsAtHeaders {
		text += " until the headers arrive"
	}
	return text
}

func (l timeLimits) describeDeadline() string {
	return "deadline " + spec.FormatDuration(l.deadline) + " per call"
}

// mostRequests says how many requests the test would send if every call used all its retries.
func mostRequests(s *scenario.Scenario) string {
	calls, known := s.Load.Expected()
	var most float64
	for _, policy := range s.Policies {
		most += calls * (float64(policy.Retries) + 1)
	}
	var redirects string
	if s.FollowRedirects {
		redirects = ", and up to " + human.Plural(request.MaxRedirects, "redirect") + " for each"
	}
	allowed := s.Load.Shard.Part(s.MaxAttempts)
	mayReachAllowed := !known || most >= float64(allowed) || s.FollowRedirects
	switch {
	case allowed > 0 && mayReachAllowed:
		return "at most " + human.Count(allowed) + ", because of --max-attempts"
	case !known:
		return "as many as the target can serve in that time"
	case most >= math.MaxInt64:
		return "no limit but time; --max-attempts sets one"
	case s.Load.Poisson && s.Load.Calls == 0:
		return "at most about " + human.Count(int64(most)) + redirects
	}
	return "at most " + human.Count(int64(most)) + redirects
}
