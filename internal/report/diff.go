package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"stampede/internal/diff"
	"stampede/internal/human"
	"stampede/internal/report/term"
	"stampede/internal/result"
)

// Diff writes a diff for a terminal.
func Diff(out io.Writer, d *diff.Diff) error {
	const labelWidth = 18
	var p term.Page
	for _, c := range d.Comparisons {
		p.Text(comparisonTitle(d, c), term.Faint)
		for _, t := range changeTables(c, labelWidth, styledStandingWord) {
			p.Table(1, t)
			p.Line("")
		}
	}
	for _, note := range diffNotes(d) {
		p.Field(term.Faint("note"), len("note  "), note)
	}
	p.Text(d.Finding, func(line string) string { return term.Bold(standingStyle(d.Standing)(line)) })
	return p.Print(out)
}

func writeDiffMarkdown(out io.Writer, d *diff.Diff) error {
	var m markdown
	m.paragraph("### "+emojiMarks[d.Standing]+" ", d.Finding)
	for _, c := range d.Comparisons {
		m.paragraph("", comparisonTitle(d, c))
		for _, t := range changeTables(c, fileNameWidth, standingWord) {
			m.table(1, t)
		}
	}
	for _, note := range diffNotes(d) {
		m.paragraph("> ", note)
	}
	return m.print(out)
}

func comparisonTitle(d *diff.Diff, c diff.Comparison) string {
	if len(d.Comparisons) > 1 {
		return c.Label + ": " + c.Method
	}
	return c.Method + "; " + d.Workload
}

// diffNotes lists the notes of a diff and of its comparisons, each once.
func diffNotes(d *diff.Diff) []string {
	notes := slices.Clone(d.Notes)
	for _, c := range d.Comparisons {
		for _, note := range c.Notes {
			if !slices.Contains(notes, note) {
				notes = append(notes, note)
			}
		}
	}
	return notes
}

var standingWords = map[result.Standing]string{
	result.Passed:  "ok",
	result.Failed:  "worse",
	result.Unknown: "unsure",
	diff.NotJudged: "not judged",
}

func standingWord(standing result.Standing) string { return standingWords[standing] }

func styledStandingWord(standing result.Standing) string {
	return standingStyle(standing)(standingWord(standing))
}

// changeTables returns a table of the figures of all calls, and one of the figures of each request, if they have rows.
// The second shows each request's first figure, which is its median, and any other that is worse or unsure.
func changeTables(c diff.Comparison, labelWidth int, word func(result.Standing) string) []Table {
	whole := Table{changeHeading("figure")}
	for _, change := range c.Changes {
		whole = append(whole, changeRow(change.Figure, change, word))
	}
	requests := Table{changeHeading("request")}
	for _, request := range c.Requests {
		for i, change := range request.Changes {
			if i == 0 || change.Standing == result.Failed || change.Standing == result.Unknown {
				requests = append(requests, changeRow(requestFigureLabel(request.Name, change.Figure, labelWidth), change, word))
			}
		}
	}
	return slices.DeleteFunc([]Table{whole, requests}, func(t Table) bool { return t.orNil() == nil })
}

func requestFigureLabel(request, figure string, width int) string {
	suffix := " " + strings.Replace(figure, "amplification", "amplif.", 1)
	return shortName(request, width-len(suffix)) + suffix
}

func changeHeading(first string) []string {
	return []string{first, "baseline", "candidate", "change", "interval", "margin", ""}
}

func changeRow(label string, change diff.Change, word func(result.Standing) string) []string {
	signed := signedPercent
	if change.InPoints {
		signed = signedPoints
	}
	var amount, interval, margin string // these stay empty for a figure that is not a number, such as the verdict
	if change.Change != nil {
		amount = signed(*change.Change)
		interval = human.Or(change.Low, signed) + " to " + human.Or(change.High, signed)
		margin = signed(change.Margin)
	}
	return []string{label, change.Baseline, change.Candidate, amount, interval, margin, word(change.Standing)}
}

func signedPercent(fraction float64) string {
	if fraction >= 1 {
		return fmt.Sprintf("%+.0f%%", 100*fraction)
	}
	return fmt.Sprintf("%+.1f%%", 100*fraction)
}

func signedPoints(fraction float64) string { return fmt.Sprintf("%+.2fpt", 100*fraction) }
