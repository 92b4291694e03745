package analysis

import (
	"fmt"
	"slices"
	"strings"

	"stampede/internal/human"
	"stampede/internal/result"
	"stampede/internal/retry"
)

// lockStep is the sync from which retries are more than partly in step.
const lockStep = 0.7

// paragraph ends each sentence with a full stop, and joins them.
func paragraph(sentences human.Lines) string { return strings.Join(sentences, ". ") + "." }

func (c comparison) String() string {
	var s human.Lines
	switch c.standing {
	case won:
		c.sayWhoWon(&s)
	case tied:
		s.Add(true, "The policies tie: %s", overview(c.runs))
	case undecided:
		s.Add(true, "There is no clear winner: %s", overview(c.runs))
	case allFailed:
		s.Add(true, "No call succeeded under any policy")
	}
	s.Add(c.noneRetried, "No policy retried a call")
	c.sayUnder(&s,
		remark{c.unlimited, "attempts have no limit"},
		remark{c.inStep, "retries " + inStepText(c.inStep)},
		remark{c.cameEarly, earlyText(c.cameEarly)},
		remark{c.wroteTwice, byDoubleWrites.clause(c.wroteTwice)})
	opening := ""
	if c.standing == won {
		c.sayWhoLost(&s)
		opening = "But "
	}
	for _, t := range c.tradeOffs {
		s.Add(true, "%s%s", opening, t)
		opening = ""
	}
	fewest, most := callRange(c.runs)
	s.Add(c.callsDiffer, "The policies made from %s to %s calls", human.Count(fewest), human.Count(most))
	s.Add(c.fixedIsFine, "Fixed delay is fine here")
	short := where(c.runs, fellShort)
	s.Add(len(short) > 0, "Under %s, stampede itself did not deliver the load as asked", c.names(short))
	s.Add(slices.ContainsFunc(c.runs, lacksShards), lacksShardsText)
	return paragraph(s)
}

func (c comparison) sayWhoWon(s *human.Lines) {
	first := c.leads[0]
	loser := name(first.loser)
	head := c.names(c.best) + " did best"
	if 0 < len(c.unlimited) && len(c.unlimited) < len(c.runs) { // a policy that never gives up has an unfair advantage
		head = c.names(c.best) + " came out ahead"
	}
	if first.figure == byVerdict {
		s.Add(true, "%s: %s", head, recoveredClause(c.best))
		s.Add(true, "Under %s it %s", loser, VerdictText(first.loser.Analysis))
	} else {
		s.Add(true, "%s: %s, against %s for %s", head, first.figure.clause(c.best), first.figure.text(first.loser), loser)
	}
	if first.figure.isSaving() {
		ours, theirs := bySuccess.span(c.best), bySuccess.text(first.loser)
		s.Add(ours == theirs, "Success was the same, at %s", ours)
		s.Add(ours != theirs, "Success was %s, against %s", ours, theirs)
	}
}

func (c comparison) sayWhoLost(s *human.Lines) {
	first := c.leads[0]
	last := c.leads[len(c.leads)-1]
	var failings []string
	if c.loserInStep {
		failings = append(failings, "retries "+inStepText([]*result.Run{first.loser}))
	}
	if c.loserEnding.kind != mixed {
		failings = append(failings, c.loserEnding.String())
	}
	s.Add(len(failings) > 0, "Under %s, %s", name(first.loser), human.List(failings))
	s.Add(last != first, "%s also beat %s on %s (%s against %s)",
		c.names(c.best), name(last.loser), figureNames[last.figure], last.figure.span(c.best), last.figure.text(last.loser))
}

// remark is a clause that holds of some runs, which may be none.
type remark struct {
	runs   []*result.Run
	clause string
}

// sayUnder gives neighbouring remarks on the same runs one sentence.
func (c comparison) sayUnder(s *human.Lines, remarks ...remark) {
	var clauses []string
	for i, r := range remarks {
		clauses = append(clauses, r.clause)
		if i+1 == len(remarks) || !slices.Equal(r.runs, remarks[i+1].runs) {
			s.Add(len(r.runs) > 0, "Under %s, %s", c.names(r.runs), human.List(clauses))
			clauses = nil
		}
	}
}

// name returns a run's label. It quotes "none", which would otherwise read as "no policy", as in: none did better.
func name(run *result.Run) string {
	if run.Label == "none" {
		return `"none"`
	}
	return run.Label
}

// names lists some of the runs.
func (c comparison) names(runs []*result.Run) string {
	if len(runs) == len(c.runs) {
		return "every policy"
	}
	labels := make([]string, len(runs))
	for i, run := range runs {
		labels[i] = name(run)
	}
	return human.List(labels)
}

func (t tradeOff) String() string {
	items := make([]string, len(t.figures))
	for i, f := range t.figures {
		doubt := ""
		if (f == bySuccess || f == byAmplification) && !f.isSure(t.rival, t.winner) {
			doubt = ", which could be chance"
		}
		items[i] = fmt.Sprintf("%s (%s against %s%s)", figureNames[f], f.text(t.rival), f.text(t.winner), doubt)
	}
	rival := name(t.rival)
	if t.rivalMostlyFailed() {
		rival += ", where most calls failed,"
	}
	return fmt.Sprintf("%s did better than %s on %s", rival, name(t.winner), human.List(items))
}

func (e ending) String() string {
	switch e.kind {
	case noRetries:
		return "no call was retried"
	case outlastedByFault:
		return "most failed calls ran out of retries during the fault"
	}
	return "most failed calls " + fateTexts[e.fate]
}

var fateTexts = map[retry.Fate]string{
	retry.Dropped:      "were dropped by stampede",
	retry.NotRetryable: "met an error that it does not retry",
	retry.FailedCheck:  "did not pass a check",
	retry.OutOfRetries: "ran out of retries",
	retry.UnsafeWrite:  "were writes that it does not retry",
	retry.HintTooLong:  "got a Retry-After that was too long",
	retry.PastDeadline: "ran out of time",
	retry.BreakerOpen:  "were stopped by the breaker",
	retry.BudgetSpent:  "found the retry budget spent",
	retry.AfterHeaders: "broke too late for its library to retry",
}

func earlyText(runs []*result.Run) string {
	counts := make([]float64, len(runs))
	for i, run := range runs {
		counts[i] = float64(earlyRetries(run))
	}
	count := func(n float64) string { return human.Count(int64(n)) }
	return "the server got " + span(counts, count) + " of the retries before their Retry-After"
}

func overview(runs []*result.Run) string {
	return bySuccess.clause(runs) + ", at " + byAmplification.span(runs) + " attempts a call"
}

// recoveredClause is for runs that all recovered.
func recoveredClause(runs []*result.Run) string {
	if !slices.ContainsFunc(runs, func(run *result.Run) bool { return value(run.Analysis.RecoveryMS) > 0 }) {
		return "the service " + VerdictText(runs[0].Analysis)
	}
	return "the service recovered " + byRecovery.span(runs) + " after the fault"
}

func inStepText(runs []*result.Run) string {
	syncs := make([]float64, len(runs))
	for i, run := range runs {
		syncs[i] = value(run.Analysis.Sync)
	}
	how := "in step"
	switch {
	case len(syncs) > 0 && slices.Max(syncs) < lockStep:
		how = "partly in step"
	case len(syncs) > 0 && slices.Min(syncs) < lockStep:
		how = "at least partly in step"
	}
	return fmt.Sprintf("came back %s (sync %s)", how, span(syncs, human.Index))
}
