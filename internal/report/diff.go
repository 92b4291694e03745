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

var diffWords = map[result.Standing]string{result.Passed: "ok", result.Failed: "worse", result.Unknown: "unsure", diff.NotJudged: "not judged"}

// changeTable is rows of changes, and the standing of each.
type changeTable struct {
	rows      Table
	standings []result.Standing
}

func newChangeTable(heading string) *changeTable {
	return &changeTable{rows: Table{{heading, "baseline", "candidate", "change", "interval", "margin", ""}}}
}

func (t *changeTable) add(label string, change diff.Change) {
	signed := func(x float64) string {
		switch {
		case change.InPoints:
			return fmt.Sprintf("%+.2fpt", 100*x)
		case x >= 1:
			return fmt.Sprintf("%+.0f%%", 100*x)
		}
		return fmt.Sprintf("%+.1f%%", 100*x)
	}
	row := []string{label, change.Baseline, change.Candidate, "", "", "", diffWords[change.Standing]}
	if change.Change != nil {
		row[3], row[4], row[5] = signed(*change.Change), human.Or(change.Low, signed)+" to "+human.Or(change.High, signed), signed(change.Margin)
	}
	t.rows, t.standings = append(t.rows, row), append(t.standings, change.Standing)
}

// changeTables returns the figures of all calls, and then of each request: its median, and any that did not pass.
func changeTables(c diff.Comparison, labelWidth int) []*changeTable {
	whole, requests := newChangeTable("figure"), newChangeTable("request")
	for _, change := range c.Changes {
		whole.add(change.Figure, change)
	}
	for _, request := range c.Requests {
		for i, change := range request.Changes {
			if i == 0 || change.Standing == result.Failed || change.Standing == result.Unknown {
				figure := strings.Replace(change.Figure, "amplification", "amplif.", 1)
				requests.add(shortName(request.Name, labelWidth-len(figure)-1)+" "+figure, change)
			}
		}
	}
	return slices.DeleteFunc([]*changeTable{whole, requests}, func(t *changeTable) bool { return len(t.standings) == 0 })
}

func comparisonTitle(d *diff.Diff, c diff.Comparison) string {
	if len(d.Comparisons) > 1 {
		return c.Label + ": " + c.Method
	}
	return c.Method + "; " + d.Workload
}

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

// Diff writes the answer of the regression gate for a terminal.
func Diff(out io.Writer, d *diff.Diff) error {
	var p term.Page
	for _, c := range d.Comparisons {
		p.Text(comparisonTitle(d, c), term.Faint)
		for _, t := range changeTables(c, 18) {
			for i, standing := range t.standings {
				if style, row := standingStyles[standing], t.rows[i+1]; style != nil {
					row[len(row)-1] = style(row[len(row)-1])
				}
			}
			p.Table(1, t.rows)
			p.Line("")
		}
	}
	for _, note := range diffNotes(d) {
		p.Field(term.Faint("note"), len("note  "), note)
	}
	p.Text(d.Finding, func(line string) string { return term.Bold(standingStyles[d.Standing](line)) })
	_, err := io.WriteString(term.Writer(out), p.String())
	return err
}

// DiffFormats are the files that a diff can be saved as.
var DiffFormats = Formats[*diff.Diff]{
	".json": func(out io.Writer, d *diff.Diff) error { return result.WriteJSON(out, d) },
	".md": func(out io.Writer, d *diff.Diff) error {
		var m markdown
		m.WriteString("### " + standingMarks[d.Standing] + " " + escapeMarkdown(d.Finding) + "\n\n")
		for _, c := range d.Comparisons {
			m.paragraph("", comparisonTitle(d, c))
			for _, t := range changeTables(c, 100) {
				m.table(1, t.rows)
			}
		}
		for _, note := range diffNotes(d) {
			m.paragraph("> ", note)
		}
		_, err := io.WriteString(out, strings.TrimSpace(m.String())+"\n")
		return err
	},
}
