package report

import (
	"io"
	"math"
	"slices"
	"strings"

	"stampede/internal/human"
	"stampede/internal/retry"
	"stampede/internal/scenario"
	"stampede/internal/spec"
	"stampede/internal/term"
)

// Plan writes what a scenario resolved to, before any of it is sent.
func Plan(out io.Writer, s *scenario.Scenario) error {
	var p term.Page
	about := s.Describe()
	if about.Description != "" {
		p.Text(about.Description, term.Unstyled)
		p.Line("")
	}
	var f facts
	f.add(true, "target", "%s", about.Target)
	f.add(len(about.Faults) > 0, "faults", "%s", strings.Join(about.Faults, " then "))
	f.add(true, "load", "%s, from %s", about.Load, human.Plural(s.Clients, "client"))
	f.add(true, "limits", "%s", limits(s))
	label := "policy"
	for _, policy := range s.Policies {
		f.add(true, label, "%s (%s)", policy, worstCase(s, policy))
		label = ""
	}
	f.add(slices.ContainsFunc(s.Policies, s.HoldsBack), "note", "a write with no idempotency key is retried only if it was never sent")
	f.add(true, "requests", "%s", mostRequests(s))
	f.add(true, "seed", "%d", s.Seed)
	for _, fact := range f {
		p.Field(term.Faint(fact.Label), len("requests  "), fact.Text)
	}
	p.Line("")
	_, err := io.WriteString(term.Writer(out), p.String())
	return err
}

func limits(s *scenario.Scenario) string {
	text := spec.FormatDuration(s.Timeout) + " an attempt"
	if s.Deadline > 0 {
		text += ", " + spec.FormatDuration(s.Deadline) + " a call"
	}
	return text
}

func worstCase(s *scenario.Scenario, policy retry.Policy) string {
	attempts := "any number of attempts"
	if policy.Retries != retry.Unlimited {
		attempts = human.Plural(policy.Retries+1, "attempt")
	}
	wait, bounded := policy.LongestWait()
	if s.Deadline > 0 && (!bounded || wait > s.Deadline) {
		wait, bounded = s.Deadline, true
	}
	if policy.Retries == 0 || !bounded {
		return attempts
	}
	return attempts + ", waits ≤ " + human.Duration(wait)
}

func mostRequests(s *scenario.Scenario) string {
	calls, known := s.Load.Expected()
	if !known {
		return "as many as the target answers in the time"
	}
	var most float64
	for _, policy := range s.Policies {
		most += calls * (float64(policy.Retries) + 1)
	}
	switch {
	case most >= math.MaxInt64:
		return "no limit but the time"
	case s.Load.Poisson && s.Load.Calls == 0:
		return "at most about " + human.Count(int64(most))
	}
	return "at most " + human.Count(int64(most))
}
