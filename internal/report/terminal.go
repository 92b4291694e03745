// Package report shows a result: on a terminal, or as a file.
package report

import (
	"io"
	"slices"
	"strings"

	"stampede/internal/human"
	"stampede/internal/report/term"
	"stampede/internal/result"
)

const LabelColumn = 15

// Terminal writes the summary of a result.
func Terminal(out io.Writer, file *result.File) error {
	p := term.Page{Colour: term.HasColour(out)}
	p.Text(file.Scenario.Name, term.Bold)
	p.Text(setting(file), term.Faint)
	p.Line("")
	switch len(file.Runs) {
	case 0:
	case 1:
		oneRun(&p, file.Runs[0])
	default:
		severalRuns(&p, file.Runs)
	}
	for _, warning := range warnings(file) {
		p.Field(term.Warm("warning"), len("warning  "), warning)
		p.Line("")
	}
	for _, run := range file.Runs {
		ThresholdLines(&p, run.Thresholds, file.LabelOf(run))
	}
	p.Text(file.Finding, term.Bold)
	_, err := io.WriteString(term.Writer(out), p.String())
	return err
}

func oneRun(p *term.Page, run *result.Run) {
	blockChart(p, []*result.Run{run})
	Fields(p, append(Facts{{"policy", run.Policy}}, runFacts(run)...))
	p.Line("")
	if t := latencies(run); len(t) > 1 {
		p.Table(1, t)
		p.Line("")
	}
	if t := requests(run, 28); t != nil {
		p.Table(1, t)
		p.Line("")
	}
}

var standingStyles = map[result.Standing]func(string) string{result.Passed: term.Good, result.Failed: term.Bad, result.Unknown: term.Warm}

func ThresholdLines(p *term.Page, judgements []result.Judgement, label string) {
	for _, j := range judgements {
		p.Field(standingStyles[j.Standing](string(j.Standing)), len(result.Unknown)+2, Judgement(j, label))
	}
	if len(judgements) > 0 {
		p.Line("")
	}
}

func severalRuns(p *term.Page, runs []*result.Run) {
	blockChart(p, runs)
	p.Table(1, comparison(runs, mainColumns))
	p.Text(mainColumnsKey, term.Faint)
	p.Line("")
	if t := extras(runs); t != nil {
		p.Table(1, t)
		p.Line("")
	}
	// A label that is not the start of its policy needs explaining.
	if slices.ContainsFunc(runs, func(r *result.Run) bool { return !strings.HasPrefix(r.Policy, r.Label) }) {
		for _, run := range runs {
			p.Field(human.Plain(run.Label), labelWidth(runs)+1, run.Policy)
		}
		p.Line("")
	}
}

func Fields(p *term.Page, list Facts) {
	for _, f := range list {
		p.Field(term.Faint(f.Label), LabelColumn, f.Text)
	}
}
