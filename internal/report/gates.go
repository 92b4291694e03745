package report

import (
	"stampede/internal/report/term"
	"stampede/internal/result"
)

// PlainMarks are the signs of the standings, for a reader who may have no emoji font.
var PlainMarks = map[result.Standing]string{result.Passed: "✓", result.Failed: "✗", result.Unknown: "?"}

var emojiMarks = map[result.Standing]string{result.Passed: "✅", result.Failed: "❌", result.Unknown: "⚠️"}

// standingStyle returns the terminal style of a standing.
func standingStyle(standing result.Standing) func(string) string {
	switch standing {
	case result.Passed:
		return term.Good
	case result.Failed:
		return term.Bad
	case result.Unknown:
		return term.Warm
	}
	return term.Unstyled
}

// Judgement writes a threshold and what was measured for it: "full, p99<1s: measured 2.15s".
// label is that of the run, and may be empty.
func Judgement(j result.Judgement, label string) string {
	text := j.Threshold + ": measured " + figureWithReason(j)
	if label != "" {
		return label + ", " + text
	}
	return text
}

func figureWithReason(j result.Judgement) string {
	if j.Reason == "" {
		return j.Figure
	}
	return j.Figure + " (" + j.Reason + ")"
}

// ThresholdLines adds each Judgement to a terminal page beside its standing, and a blank line after the last.
func ThresholdLines(p *term.Page, judgements []result.Judgement, label string) {
	const standingColumn = len(result.Unknown) + 2 // the longest standing, and a gap
	for _, j := range judgements {
		p.Field(standingStyle(j.Standing)(string(j.Standing)), standingColumn, Judgement(j, label))
	}
	if len(judgements) > 0 {
		p.Line("")
	}
}

// ThresholdTable has a row for each threshold of each run, led by the mark of its standing. It is nil if there is none.
func ThresholdTable(runs []*result.Run, marks map[result.Standing]string) Table {
	t := Table{{"result", "policy", "threshold", "measured"}}
	for _, run := range runs {
		for _, j := range run.Thresholds {
			t = append(t, []string{marks[j.Standing] + " " + string(j.Standing), run.Label, j.Threshold, figureWithReason(j)})
		}
	}
	return t.orNil()
}

// NoSuccess is the message for a run in which no call succeeded. label is that of the run, and may be empty.
func NoSuccess(run *result.Run, label string) string {
	text := "no call succeeded"
	if label != "" {
		text += " under " + label
	}
	if run.Attempts.Total == 0 {
		return text + ", since none was sent"
	}
	outcomes := Tally(run.Attempts.Outcomes)
	if len(run.Attempts.FailedChecks) > 0 {
		outcomes += "; failed checks: " + Tally(run.Attempts.FailedChecks)
	}
	const hint = "if that is expected, add --threshold 'success>=0%',\nor run with a check that accepts it, such as --check status=CODE"
	return text + " (" + outcomes + ")\n" + hint
}
