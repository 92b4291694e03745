package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"stampede/internal/gate"
	"stampede/internal/human"
	"stampede/internal/result"
	"stampede/internal/term"
)

var diffWords = map[result.Standing]string{result.Passed: "ok", result.Failed: "worse", result.Unknown: "unsure"}

func changes(c gate.Comparison) table {
	t := table{{"figure", "baseline", "candidate", "change", "interval", "margin", ""}}
	for _, change := range c.Changes {
		signed := func(x float64) string {
			if change.InPoints {
				return fmt.Sprintf("%+.2fpt", 100*x)
			}
			return fmt.Sprintf("%+.1f%%", 100*x)
		}
		row := []string{change.Figure, change.Baseline, change.Candidate, "", "", "", diffWords[change.Standing]}
		if change.Change != nil {
			row[3], row[4], row[5] = signed(*change.Change), human.Or(change.Low, signed)+" to "+human.Or(change.High, signed), signed(change.Margin)
		}
		t = append(t, row)
	}
	return t
}

func comparisonTitle(d *gate.Diff, c gate.Comparison) string {
	if len(d.Comparisons) > 1 {
		return c.Label + ": " + c.Method
	}
	return c.Method + "; " + d.Workload
}

func diffNotes(d *gate.Diff) []string {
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
func Diff(out io.Writer, d *gate.Diff) error {
	var p term.Page
	for _, c := range d.Comparisons {
		p.Text(comparisonTitle(d, c), term.Faint)
		t := changes(c)
		for i, change := range c.Changes {
			t[i+1][6] = standingStyles[change.Standing](t[i+1][6])
		}
		p.Table(1, t)
		p.Line("")
	}
	for _, note := range diffNotes(d) {
		p.Field(term.Faint("note"), len("note  "), note)
	}
	p.Text(d.Finding, func(line string) string { return term.Bold(standingStyles[d.Standing](line)) })
	_, err := io.WriteString(term.Writer(out), p.String())
	return err
}

// DiffFormats are the files that a diff can be saved as.
var DiffFormats = Formats[*gate.Diff]{
	".json": func(out io.Writer, d *gate.Diff) error { return result.WriteJSON(out, d) },
	".md": func(out io.Writer, d *gate.Diff) error {
		var m markdown
		m.WriteString("### " + standingMarks[d.Standing] + " " + escapeMarkdown(d.Finding) + "\n\n")
		for _, c := range d.Comparisons {
			m.paragraph("", comparisonTitle(d, c))
			m.table(1, changes(c))
		}
		for _, note := range diffNotes(d) {
			m.paragraph("> ", note)
		}
		_, err := io.WriteString(out, strings.TrimSpace(m.String())+"\n")
		return err
	},
}
