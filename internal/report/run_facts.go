package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"stampede/internal/analysis"
	"stampede/internal/human"
	"stampede/internal/result"
)

// runFacts says what happened in one run. Its latencies are in latencyTable.
func runFacts(run *result.Run) Facts {
	return slices.Concat(loadFacts(run), outcomeFacts(run), detailFacts(run))
}

// loadFacts says how many calls and attempts there were.
func loadFacts(run *result.Run) Facts {
	a := run.Analysis
	var f Facts
	f.Add(true, "calls", "%s in %s: %s", human.Count(run.Calls.Scheduled), human.MS(run.TookMS()), callEndings(run.Calls))
	f.Add(a.Success != nil, "success", "%s", human.Or(a.Success, human.Percent))
	f.Add(run.Calls.Succeeded > 0, "goodput", "%s successful calls a second", human.Or(a.Goodput, human.Number))
	f.Add(run.Attempts.Total > 0, "attempts", "%s, at most %s in one second; amplification %s",
		human.Count(run.Attempts.Total), human.Count(a.PeakAttempts), human.Or(a.Amplification, human.Times))
	return f
}

// outcomeFacts says how the attempts ended. The HTML report draws bars in its place.
func outcomeFacts(run *result.Run) Facts {
	var f Facts
	f.Add(run.Attempts.Total > 0, "outcomes", "%s", Tally(run.Attempts.Outcomes))
	return f
}

func detailFacts(run *result.Run) Facts {
	return slices.Concat(attemptFacts(run.Attempts), retryFacts(run), costFacts(run), serverFacts(run))
}

func attemptFacts(attempts result.Attempts) Facts {
	var f Facts
	label := "first errors"
	for _, class := range slices.Sorted(maps.Keys(attempts.Examples)) {
		f.Add(true, label, "%s: %s", class, attempts.Examples[class])
		label = ""
	}
	f.Add(len(attempts.FailedChecks) > 0, "checks failed", "%s", Tally(attempts.FailedChecks))
	f.Add(attempts.Redirects > 0, "redirects", "%s followed", human.Count(attempts.Redirects))
	f.Add(attempts.Resent > 0, "resent", "%s that the server said it had not processed",
		human.Plural(attempts.Resent, "request"))
	return f
}

func retryFacts(run *result.Run) Facts {
	a := run.Analysis
	retried := run.Attempts.Retries > 0
	var f Facts
	f.Add(retried, "retries", "%s, at most %s in 100ms; calls slept %s in total",
		human.Count(run.Attempts.Retries), human.Count(a.PeakRetries), human.MS(run.SleptMS))
	f.Add(a.Sync != nil, "sync", "%s (0 if retries are spread out, 1 if they come together)", human.Or(a.Sync, human.Index))
	f.Add(retried, "per call", "%s", retriesPerCall(run.Calls.ByRetries))
	// With no retries, the reason for giving up would say nothing.
	f.Add(run.Calls.Failed > 0 && !run.PolicyTraits.NoRetries, "gave up", "%s", Tally(run.Calls.GaveUp))
	return f
}

// retriesPerCall writes "0 retries (50 calls), 1 retry (4 calls)".
func retriesPerCall(callsByRetries []int64) string {
	const lumpedFrom = 8
	var items []string
	var lumped int64
	for retries, calls := range callsByRetries {
		switch {
		case retries >= lumpedFrom:
			lumped += calls
		case calls > 0:
			items = append(items, fmt.Sprintf("%s (%s)", human.Plural(retries, "retry"), human.Plural(calls, "call")))
		}
	}
	if lumped > 0 {
		items = append(items, fmt.Sprintf("%d or more retries (%s)", lumpedFrom, human.Plural(lumped, "call")))
	}
	return strings.Join(items, ", ")
}

func costFacts(run *result.Run) Facts {
	a := run.Analysis
	var f Facts
	f.Add(run.Connections.Opened > 0, "connections", "%s opened, at most %s open at once",
		human.Count(run.Connections.Opened), human.Count(run.Connections.Peak))
	f.Add(a.Spend != nil, "spend", "%s, of which %s went on attempts that did not succeed",
		human.Or(a.Spend, human.Money), human.Or(a.WastedSpend, human.Money))
	return f
}

func serverFacts(run *result.Run) Facts {
	var f Facts
	if run.Server != nil {
		f.Add(true, "server", "%s", serverCounts(run.Server))
	}
	if verdict := run.Analysis.Verdict; verdict != nil {
		f.Add(true, "verdict", "%s: the service %s", *verdict, analysis.VerdictText(run.Analysis))
	}
	return f
}

func serverCounts(s *result.ServerAccount) string {
	items := human.Lines{human.Plural(s.Arrivals, "request") + " arrived"}
	items.Add(s.PeakQueue > 0, "at most %s queued at once", human.Count(s.PeakQueue))
	items.Add(s.WorkAbandoned > 0, "%s served after the client had left", human.Count(s.WorkAbandoned))
	items.Add(s.EarlyRetries > 0, "%s came sooner than Retry-After allowed", human.Plural(s.EarlyRetries, "retry"))
	items.Add(s.Writes > 0, "%s performed", human.Plural(s.Writes, "write"))
	items.Add(s.WritesTwice > 0, "%s of them for a second time", human.Count(s.WritesTwice))
	items.Add(s.WritesReplayed > 0, "%s prevented by an idempotency key", human.Plural(s.WritesReplayed, "duplicate write"))
	items.Add(s.WritesUnknown > 0, "%s may or may not have been performed", human.Plural(s.WritesUnknown, "forwarded write"))
	return strings.Join(items, ", ")
}
