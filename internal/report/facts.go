package report

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"stampede/internal/analysis"
	"stampede/internal/human"
	"stampede/internal/result"
)

// Fact is a labelled line of plain text.
type Fact struct{ Label, Text string }

type Facts []Fact

// Add keeps a fact only if it applies.
func (f *Facts) Add(applies bool, label, format string, args ...any) {
	if applies {
		*f = append(*f, Fact{label, fmt.Sprintf(format, args...)})
	}
}

// runFacts says what happened in one run, latency aside.
func runFacts(run *result.Run) Facts {
	var f Facts
	a, calls := run.Analysis, run.Calls
	f.Add(true, "calls", "%s in %s: %s", human.Count(calls.Scheduled), human.MS(run.TookMS()), fates(calls))
	f.Add(a.Success != nil, "success", "%s", human.Or(a.Success, human.Percent))
	f.Add(calls.Succeeded > 0, "goodput", "%s calls a second", human.Or(a.Goodput, human.Number))
	f.Add(run.Attempts.Total > 0, "attempts", "%s, amplification %s, at most %s in one second",
		human.Count(run.Attempts.Total), human.Or(a.Amplification, human.Times), human.Count(a.PeakAttempts))
	f.Add(run.Attempts.Total > 0, "outcomes", "%s", Tally(run.Attempts.Outcomes))
	for _, class := range slices.Sorted(maps.Keys(run.Attempts.Examples)) {
		f.Add(true, "", "%s: %s", class, run.Attempts.Examples[class])
	}
	f.Add(len(run.Attempts.FailedChecks) > 0, "checks failed", "%s", Tally(run.Attempts.FailedChecks))
	f.Add(run.Attempts.Redirects > 0, "redirects", "%s followed", human.Count(run.Attempts.Redirects))
	f.Add(run.Attempts.Resent > 0, "resent", "%s that the server said it had not processed", human.Plural(run.Attempts.Resent, "request"))
	retried := run.Attempts.Retries > 0
	f.Add(retried, "retries", "%s, at most %s in 100 ms, sync %s, %s slept in all",
		human.Count(run.Attempts.Retries), human.Count(a.PeakRetries), human.Or(a.Sync, human.Index), human.MS(run.SleptMS))
	f.Add(retried, "per call", "%s", retriesPerCall(calls.ByRetries))
	f.Add(calls.Failed > 0 && !strings.HasPrefix(run.Policy, "none"), "gave up", "%s", Tally(calls.GaveUp))
	f.Add(run.Connections.Opened > 0, "connections", "%s open at most, %s opened", human.Count(run.Connections.Peak), human.Count(run.Connections.Opened))
	f.Add(a.Spend != nil, "spend", "%s, of which %s on attempts that did not succeed",
		human.Or(a.Spend, human.Money), human.Or(a.WastedSpend, human.Money))
	if run.Server != nil {
		f.Add(true, "server", "%s", serverText(run))
	}
	if a.Verdict != nil {
		f.Add(true, "verdict", "%s: the service %s", *a.Verdict, analysis.VerdictText(a))
	}
	return f
}

// counted lists the counts that are above zero, each before its words.
func counted(counts []int64, words ...string) string {
	var items []string
	for i, n := range counts {
		if n > 0 || i == 0 {
			items = append(items, human.Count(n)+" "+words[i])
		}
	}
	return strings.Join(items, ", ")
}

func fates(c result.Calls) string {
	return counted([]int64{c.Succeeded, c.Failed, c.Dropped, c.Cancelled}, "succeeded", "failed", "dropped", "cancelled")
}

func serverText(run *result.Run) string {
	s := run.Server
	return counted([]int64{s.Arrivals, s.PeakQueue, s.WorkAbandoned, s.EarlyRetries, s.Writes, s.WritesTwice, s.WritesReplayed, s.WritesUnknown},
		"arrived", "queued at most", "served after the client had left", "retried before Retry-After",
		"written", "of them a second time", "spared by a key", "perhaps written")
}

func retriesPerCall(byRetries []int64) string {
	const apart = 8
	var items []string
	var more int64
	for retries, calls := range byRetries {
		if retries >= apart {
			more += calls
		} else if calls > 0 {
			items = append(items, fmt.Sprintf("%s ×%s", human.Plural(retries, "retry"), human.Count(calls)))
		}
	}
	if more > 0 {
		items = append(items, fmt.Sprintf("%d or more ×%s", apart, human.Count(more)))
	}
	return strings.Join(items, ", ")
}

// warnings gathers every run's, and says whose each one is.
func warnings(file *result.File) []string {
	runs := file.Runs
	var texts []string
	whose := map[string][]string{}
	for _, run := range runs {
		own := run.Warnings
		if run.Partial && run.Stopped != run.NoAnswer {
			own = append([]string{"These figures are partial: " + run.Stopped + "."}, own...)
		}
		if run.Aborted && !run.Partial {
			own = append([]string{"As the run ended, " + run.Stopped + "."}, own...)
		}
		for _, text := range own {
			if whose[text] == nil {
				texts = append(texts, text)
			}
			whose[text] = append(whose[text], run.Label)
		}
	}
	for i, text := range texts {
		if len(whose[text]) < len(runs) {
			texts[i] = human.List(whose[text]) + ": " + text
		}
	}
	if gap := file.Shards.Gap(); gap != "" && runs[0].Stopped != gap {
		texts = append(texts, "Besides, "+gap+".")
	}
	if len(file.Skipped) > 0 {
		texts = append(texts, "It ended before "+human.List(file.Skipped)+" could run.")
	}
	return texts
}

// setting is one line on what was run.
func setting(file *result.File) string {
	return marked(file, fmt.Sprintf("%s; %s; seed %d%s", file.Scenario.Target, file.Scenario.Load, file.Seed, shardsText(file)))
}

func shardsText(file *result.File) string {
	s := file.Shards
	switch {
	case s == nil:
		return ""
	case !s.Merged:
		return fmt.Sprintf("; only shard %d of %d", s.Parts[0].Index, s.Count)
	}
	var spread time.Duration
	for _, run := range file.Runs {
		spread = max(spread, run.StartSpread())
	}
	text := fmt.Sprintf("; %d of %s", len(s.Parts), human.Plural(s.Count, "shard"))
	if len(s.Parts) < 2 {
		return text
	}
	text += ", started within " + human.Duration(spread)
	low, high, doubt := math.Inf(1), math.Inf(-1), 0.0
	for _, part := range s.Parts {
		if part.ClockOffsetMS != nil && part.ClockErrorMS != nil {
			low, high, doubt = min(low, *part.ClockOffsetMS), max(high, *part.ClockOffsetMS), max(doubt, *part.ClockErrorMS)
		}
	}
	if low <= high {
		text += fmt.Sprintf("; clock offsets within %s of each other, measured to ±%s", human.MS(high-low), human.MS(doubt))
	}
	return text
}

// marked says before text that a result was simulated, if it was.
func marked(file *result.File, text string) string {
	if file.Scenario.Simulated {
		return "SIMULATED: " + text
	}
	return text
}

// Judgement sets a figure beside its limit, after the label of its run if there is one.
func Judgement(j result.Judgement, label string) string {
	text := j.Threshold + ": measured " + j.Figure
	if label != "" {
		text = label + ", " + text
	}
	if j.Reason != "" {
		text += " (" + j.Reason + ")"
	}
	return text
}

// NoSuccess says that none of a run's calls succeeded, after its label if there is one.
func NoSuccess(run *result.Run, label string) string {
	text := "no call succeeded"
	if label != "" {
		text += " under " + label
	}
	switch a := run.Attempts; {
	case a.Total == 0:
		return text + ", since none was sent"
	case len(a.FailedChecks) > 0:
		text += " (" + Tally(a.Outcomes) + "; failed checks: " + Tally(a.FailedChecks) + ")"
	default:
		text += " (" + Tally(a.Outcomes) + ")"
	}
	return text + "\nif that is expected, add --check status=CODE or --threshold 'success>=0%'"
}
