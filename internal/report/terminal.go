package report

import (
	"io"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"stampede/internal/human"
	"stampede/internal/report/term"
	"stampede/internal/result"
)

// Terminal writes the summary of a result for a terminal. The finding comes last, where it stays in view.
func Terminal(out io.Writer, file *result.File) error {
	var p term.Page
	p.Text(file.Scenario.Name, term.Bold)
	p.Text(scenarioLine(file), term.Faint)
	p.Line("")
	if len(file.Runs) > 0 {
		addArrivalsChart(&p, file.Runs, term.OutputOf(out).HasColour())
	}
	if len(file.Runs) == 1 {
		addRun(&p, file.Runs[0])
	} else {
		addComparison(&p, file.Runs)
	}
	for _, warning := range warnings(file) {
		p.Field(term.Warm("warning"), len("warning  "), warning)
		p.Line("")
	}
	for _, run := range file.Runs {
		ThresholdLines(&p, run.Thresholds, file.LabelOf(run))
	}
	p.Text(file.Finding, term.Bold)
	return p.Print(out)
}

func addRun(p *term.Page, run *result.Run) {
	const nameWidth = 28
	Fields(p, append(Facts{{"policy", run.Policy}}, runFacts(run)...))
	p.Line("")
	addTable(p, latencyTable(run), nil)
	addTable(p, requestTable(run, nameWidth), nil)
}

func addComparison(p *term.Page, runs []*result.Run) {
	for _, columns := range [][]column{mainColumns, extraColumns(runs)} {
		addTable(p, comparisonTable(runs, columns), columnKey(columns))
	}
	// A label such as "full" explains itself. One such as "cap 10s" does not.
	if slices.ContainsFunc(runs, func(r *result.Run) bool { return !strings.HasPrefix(r.Policy, r.Label) }) {
		for _, run := range runs {
			p.Field(human.Plain(run.Label), labelWidth(runs)+1, run.Policy)
		}
		p.Line("")
	}
}

// addTable adds a table, its key and a blank line. It adds nothing for a nil table.
func addTable(p *term.Page, t Table, key []string) {
	if t == nil {
		return
	}
	p.Table(1, t)
	for _, entry := range key {
		p.Text(entry, term.Faint)
	}
	p.Line("")
}

// labelWidth is the width of a column that holds the runs' labels and a space.
func labelWidth(runs []*result.Run) int {
	width := 10
	for _, run := range runs {
		width = max(width, ansi.StringWidth(human.Plain(run.Label))+1)
	}
	return min(width, term.Width/3)
}
