package tune

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"stampede/internal/human"
	"stampede/internal/report"
	"stampede/internal/report/term"
)

// Formats are the files that tune's advice can be saved as.
var Formats = report.Formats[*Advice]{
	".json": report.WriteJSON[*Advice],
	".html": writeAdviceHTML,
}

// WriteTerminal writes what tune found, for a terminal.
func WriteTerminal(out io.Writer, a *Advice) error {
	var p term.Page
	p.Text(a.Scenario.Name, term.Bold)
	p.Text(adviceSetting(a), term.Faint)
	p.Line("")
	report.Fields(&p, modelFacts(a))
	for _, t := range shown(a) {
		// A policy is not wrapped, so that it can be pasted.
		p.Line(term.PadRight(term.Faint(t.role), report.LabelColumn) + human.Plain(t.Policy))
	}
	p.Line("")
	p.Table(2, casesTable(a, shown(a)))
	for _, key := range casesLegend(a) {
		p.Text(key, term.Faint)
	}
	p.Line("")
	for _, t := range compared(a) {
		report.ThresholdLines(&p, t.Thresholds, t.role)
	}
	if f := safeLoadFacts(a); f != nil {
		p.Text(safeLoadTitle, term.Faint)
		report.Fields(&p, f)
		p.Line("")
	}
	if t := confirmationTable(a); t != nil {
		p.Text(confirmationTitle(a), term.Faint)
		p.Table(2, t)
		p.Line("")
	}
	if a.Settings != nil {
		p.Text(settingsTitle(a), term.Faint)
		p.Line("")
		p.Line(a.Settings.Code) // neither wrapped nor indented, so that it can be pasted
	}
	for _, note := range libraryNotes(a) {
		p.Text(note, term.Unstyled)
		p.Line("")
	}
	for _, warning := range a.Warnings {
		p.Field(term.Warm("warning"), len("warning  "), warning)
		p.Line("")
	}
	sentences := a.sentences()
	p.Text(sentences[0], term.Bold)
	for _, sentence := range sentences[1:] {
		p.Text(sentence, term.Unstyled)
	}
	return p.Print(out)
}

func adviceSetting(a *Advice) string {
	return fmt.Sprintf("SIMULATED: %s. Tried %s, and ran the best of them on %s, starting with seed %d.",
		a.Scenario.Load, human.Plural(len(a.Tried), "policy"), human.Plural(a.Seeds, "seed"), a.Seed)
}

// namedTrial is a trial, and what the report calls it.
type namedTrial struct {
	role string
	*Trial
}

// compared lists the current policy, and the chosen one if that is another.
func compared(a *Advice) []namedTrial {
	var all []namedTrial
	for i, t := range a.currentAndChosen() {
		all = append(all, namedTrial{roles[i], t})
	}
	if a.Policy == nil && len(all) > 1 {
		all[1].role = "closest"
	}
	return all
}

// shown adds any second choice to the trials that are compared.
func shown(a *Advice) []namedTrial {
	all := compared(a)
	if a.Second != nil {
		all = append(all, namedTrial{"second", a.Second})
	}
	return all
}

func modelFacts(a *Advice) report.Facts {
	f := report.Facts{{Label: "server", Text: strings.Join(a.Scenario.Faults, " then ")}}
	label := "assumed"
	for _, text := range a.Assumptions {
		f.Add(true, label, "%s", text)
		label = ""
	}
	f.Add(a.Version != "", "library", "%s", a.Version)
	return f
}

func policiesOf(trials []namedTrial) (f report.Facts) {
	for _, t := range trials {
		f.Add(true, t.role, "%s", t.Policy)
	}
	return f
}

// figureColumn is a column of tune's tables.
type figureColumn struct {
	heading string
	cell    func(*Figures) string
}

type figureColumns []figureColumn

func columnsOf(a *Advice) figureColumns {
	columns := figureColumns{
		{"success", func(f *Figures) string { return human.Percent(f.Success) }},
		{"amplif.", func(f *Figures) string { return human.Times(f.Amplification) }},
		{"p99", (*Figures).P99Text},
		{"sync", func(f *Figures) string { return human.Or(f.Sync, human.Index) }},
	}
	if anyWritesTwice(a) {
		columns = append(columns, figureColumn{"twice", func(f *Figures) string { return human.Percent(f.WritesTwice) }})
	}
	columns = append(columns, figureColumn{"verdict", func(f *Figures) string { return human.Word(f.Verdict) }})
	if len(a.Scenario.Thresholds) > 0 {
		columns = append(columns, figureColumn{"meets", meetsText})
	}
	return columns
}

func anyWritesTwice(a *Advice) bool {
	return slices.ContainsFunc(shown(a), func(t namedTrial) bool {
		return slices.ContainsFunc(t.AllCases(), func(f *Figures) bool { return f.WritesTwice > 0 })
	})
}

func meetsText(f *Figures) string {
	switch {
	case len(f.Thresholds) == 0: // all of them are about recovery, which this case is not judged on
		return human.None
	case f.Meets:
		return "yes"
	}
	return "no"
}

// heading starts a table whose rows have two labels, and then these columns.
func (columns figureColumns) heading(first, second string) report.Table {
	row := []string{first, second}
	for _, column := range columns {
		row = append(row, column.heading)
	}
	return report.Table{row}
}

func (columns figureColumns) row(first, second string, f *Figures) []string {
	row := []string{first, second}
	for _, column := range columns {
		row = append(row, column.cell(f))
	}
	return row
}

func casesTable(a *Advice, trials []namedTrial) report.Table {
	columns := columnsOf(a)
	t := columns.heading("case", "policy")
	for i, c := range a.Cases {
		name := string(c.Name)
		for _, trial := range trials {
			t = append(t, columns.row(name, trial.role, trial.AllCases()[i]))
			name = ""
		}
	}
	return t
}

// casesLegend explains the rows and the columns of the table of cases.
func casesLegend(a *Advice) []string {
	var lines []string
	for _, c := range a.Cases[1:] {
		lines = append(lines, fmt.Sprintf("%s: %s.", c.Name, c.About))
	}
	lines = append(lines, "amplif.: attempts per call.")
	if anyWritesTwice(a) {
		lines = append(lines, "twice: writes that the server did a second time, per call.")
	}
	return append(lines,
		"sync: 1 if retries arrive together, 0 if they are spread out, and - if there is no herd to measure.",
		"verdict: the state of the service when the load ended.",
	)
}

const safeLoadTitle = "Safe load (the highest load at which the service recovers within ten minutes):"

func safeLoadFacts(a *Advice) (f report.Facts) {
	for _, t := range shown(a) {
		f.Add(t.Safe != nil && t.Safe.Level != nil, t.role, "%s", t.Safe)
	}
	return f
}

func confirmationTitle(a *Advice) string {
	if a.Confirmation.Agrees {
		return "Real HTTP against the bundled server agrees with the simulation (" + a.Confirmation.Load + "):"
	}
	return "Real HTTP against the bundled server does not agree with the simulation (" + a.Confirmation.Load + "):"
}

func confirmationTable(a *Advice) report.Table {
	if a.Confirmation == nil || len(a.Confirmation.Checks) == 0 {
		return nil
	}
	columns := columnsOf(a)
	t := columns.heading("policy", "run")
	for i, check := range a.Confirmation.Checks {
		t = append(t, columns.row(compared(a)[i].role, "simulated", &check.Simulated.Figures))
		t = append(t, columns.row("", "real", &check.Real.Figures))
	}
	return t
}

func settingsTitle(a *Advice) string {
	return fmt.Sprintf("The chosen policy as %s's settings, in %s:", *a.Library, a.Settings.Language)
}

// libraryNotes say what the settings leave out, or how to get some.
func libraryNotes(a *Advice) (notes []string) {
	s := a.Settings
	switch {
	case s != nil:
		if len(s.LeftToCaller) > 0 {
			notes = append(notes, "The figures assume that your own code "+strings.Join(s.LeftToCaller, ", and ")+".")
		}
		if !s.Tested {
			notes = append(notes, "These settings follow the library's documentation, and have not been run in it. "+
				"Check them with stampede audit.")
		}
	case len(a.Libraries) > 0:
		notes = append(notes, "These waits can be set in "+human.List(a.Libraries)+". "+libraryHelp)
	case a.Libraries != nil && !a.Keep:
		notes = append(notes, "This policy needs retry code of your own. "+libraryHelp)
	}
	return notes
}

const libraryHelp = "Add --library NAME to get the best settings for one library, as code to paste."
