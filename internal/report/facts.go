package report

import (
	"fmt"

	"stampede/internal/report/term"
)

// Fact is a line of plain text with a short label. The text may be untrusted, but the label may not.
// A fact without a label goes on from the one before it.
type Fact struct{ Label, Text string }

// inline writes a fact for a format that has no column for labels.
func (f Fact) inline() string {
	if f.Label == "" {
		return f.Text
	}
	return f.Label + ": " + f.Text
}

// Facts is a list of facts, in the order in which they are shown.
type Facts []Fact

// Add formats a fact's text as fmt.Sprintf does, and keeps the fact only if it applies.
func (f *Facts) Add(applies bool, label, format string, args ...any) {
	if applies {
		*f = append(*f, Fact{label, fmt.Sprintf(format, args...)})
	}
}

// LabelColumn is the width, on a terminal, of the column that holds the labels of facts.
const LabelColumn = 15

// Fields adds facts to a terminal page, with each text wrapped beside its label.
func Fields(p *term.Page, facts Facts) {
	for _, fact := range facts {
		p.Field(term.Faint(fact.Label), LabelColumn, fact.Text)
	}
}
