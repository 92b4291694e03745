// Package preview shows what stampede will do, before a full run: the plan, the
// requests, what a policy means, and the attempts of a single call.
package preview

import (
	"io"
	"math"
	"strings"
	"time"

	"stampede/internal/config"
	"stampede/internal/human"
	"stampede/internal/report"
	"stampede/internal/report/term"
	"stampede/internal/request"
	"stampede/internal/retry"
	"stampede/internal/spec"
)

// Plan writes what a scenario resolved to, before any of it is sent.
func Plan(out io.Writer, s *config.Config) error {
	var p term.Page
	about := s.Describe()
	if about.Description != "" {
		p.Text(about.Description, term.Unstyled)
		p.Line("")
	}
	var f report.Facts
	f.Add(s.Simulated(), "SIMULATED", "in virtual time; nothing is sent")
	f.Add(true, "target", "%s", about.Target)
	f.Add(s.Requests.Len() > 1, "methods", "%s", report.Tally(s.Requests.Methods()))
	for _, note := range s.Notes {
		f.Add(true, "note", "%s", note)
	}
	if proxy, _ := s.Transport.ProxyFor(s.Requests.Origins[0]); proxy != nil {
		f.Add(true, "proxy", "%s, from the environment", proxy.Host)
	}
	f.Add(len(s.Requests.Rows) > 0, "data", "%s, used in turn", human.Plural(len(s.Requests.Rows), "row"))
	f.Add(len(about.Faults) > 0, "faults", "%s", strings.Join(about.Faults, " then "))
	f.Add(true, "load", "%s, from %s", about.Load, human.Plural(s.Clients, "client"))
	if c := s.Cluster; c != nil {
		f.Add(true, "pods", "%d of %s, which share that load; each asks for %s of CPU and %s", c.Pods, c.Image, c.CPU, c.Memory)
	}
	f.Add(s.Load.Shard.Count > 0, "shard", "%d of %d, counted from 0; stampede report merges them and applies any thresholds", s.Load.Shard.Index, s.Load.Shard.Count)
	f.Add(!s.StartAt.IsZero(), "start", "%s, in %s", s.StartAt.Format(time.RFC3339Nano), human.Duration(time.Until(s.StartAt)))
	f.Add(true, "limits", "%s", limits(s.Rules(retry.Policy{})))
	label := "policy"
	for _, policy := range s.Policies {
		f.Add(true, label, "%s (%s)", policy, worstCase(s, policy))
		label = ""
	}
	f.Add(true, "requests", "%s", mostRequests(s))
	f.Add(true, "seed", "%d", s.Seed)
	for _, fact := range f {
		p.Field(term.Faint(fact.Label), len("SIMULATED "), fact.Text)
	}
	p.Line("")
	_, err := io.WriteString(term.Writer(out), p.String())
	return err
}

func limits(rules retry.Rules) string {
	text := spec.FormatDuration(rules.Timeout) + " an attempt"
	if !rules.HasTimeout() {
		text = "no timeout"
	} else if rules.TimeoutStopsAtHeaders() {
		text += ", until its headers"
	}
	if rules.Deadline > 0 {
		text += ", " + spec.FormatDuration(rules.Deadline) + " a call"
	}
	return text
}

// Cautions writes what a user must be told before any load is sent.
func Cautions(out io.Writer, cautions []string) {
	var p term.Page
	for _, caution := range cautions {
		p.Field(term.Warm("caution"), len("requests  "), caution)
	}
	_, _ = io.WriteString(term.Writer(out), p.String())
}

func worstCase(s *config.Config, policy retry.Policy) string {
	attempts := "any number of attempts"
	if policy.Retries != retry.Unlimited {
		attempts = human.Plural(policy.Retries+1, "attempt")
	}
	rules := s.Rules(policy)
	wait, bounded := rules.LongestWait()
	if policy.Retries > 0 && bounded {
		attempts += ", waits ≤ " + human.Duration(wait)
	}
	if limits(rules) != limits(s.Rules(retry.Policy{})) {
		attempts += ", " + limits(rules)
	}
	return attempts
}

func mostRequests(s *config.Config) string {
	calls, known := s.Load.Expected()
	var most float64
	for _, policy := range s.Policies {
		most += calls * (float64(policy.Retries) + 1)
	}
	allowed := s.Load.Shard.Part(s.MaxAttempts)
	more := ""
	if s.Follow {
		more = ", and up to " + human.Plural(request.MaxRedirects, "redirect") + " for each"
	}
	switch {
	case allowed > 0 && (!known || most >= float64(allowed) || s.Follow):
		return "at most " + human.Count(allowed) + ", by --max-attempts"
	case !known:
		return "as many as the target answers in the time"
	case most >= math.MaxInt64:
		return "no limit but the time"
	case s.Load.Poisson && s.Load.Calls == 0:
		return "at most about " + human.Count(int64(most)) + more
	}
	return "at most " + human.Count(int64(most)) + more
}
