package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"stampede/internal/human"
	"stampede/internal/result"
	"stampede/internal/term"
	"stampede/internal/tune"
)

// AdviceFormats are the files that tune's advice can be saved as.
var AdviceFormats = Formats[*tune.Advice]{
	".json": func(out io.Writer, a *tune.Advice) error { return result.WriteJSON(out, a) },
	".html": writeAdviceHTML,
}

// Advice writes what tune found, for a terminal.
func Advice(out io.Writer, a *tune.Advice) error {
	var p term.Page
	p.Text(a.Scenario.Name, term.Bold)
	p.Text(adviceSetting(a), term.Faint)
	p.Line("")
	fields(&p, adviceFacts(a))
	p.Line("")
	p.Table(1, rivalsTable(a))
	p.Text(rivalsKey, term.Faint)
	p.Line("")
	for i, t := range a.Rivals() {
		thresholdLines(&p, t.Thresholds, role(a, i))
	}
	if t := confirmationTable(a); t != nil {
		p.Text(confirmationTitle(a), term.Faint)
		p.Table(2, t)
		p.Line("")
	}
	if f := libraryFacts(a); f != nil {
		p.Text(librariesTitle, term.Faint)
		for _, fact := range f {
			p.Field(fact.Label, 18, fact.Text)
		}
		p.Line("")
	}
	for _, warning := range a.Warnings {
		p.Field(term.Warm("warning"), len("warning  "), warning)
		p.Line("")
	}
	p.Text(a.Finding, term.Bold)
	_, err := io.WriteString(term.Writer(out), p.String())
	return err
}

func adviceSetting(a *tune.Advice) string {
	return fmt.Sprintf("SIMULATED: %s; %s tried, the best of them on %s from seed %d",
		a.Scenario.Load, human.Plural(len(a.Tried), "policy"), human.Plural(a.Seeds, "seed"), a.Seed)
}

// role is what to call one of the rivals.
func role(a *tune.Advice, i int) string {
	if i > 0 && a.Policy == nil {
		return "closest"
	}
	return tune.Roles[i]
}

func adviceFacts(a *tune.Advice) facts {
	f := facts{{"server", strings.Join(a.Scenario.Faults, " then ")}}
	for i, text := range a.Assumptions {
		f.add(true, []string{"assumed", ""}[min(i, 1)], "%s", text)
	}
	for i, t := range a.Rivals() {
		f.add(true, role(a, i), "%s", t.Policy)
	}
	return f
}

func trialCells(t *tune.Trial) []string {
	return []string{human.Percent(t.Success), human.Times(t.Amplification), human.Or(t.P99MS, human.MS), human.Word(t.Verdict)}
}

var trialHeadings = []string{"success", "amplif.", "p99", "verdict"}

const rivalsKey = "verdict: by the end of this load. safe load: the most from which the service recovers within ten minutes."

func rivalsTable(a *tune.Advice) table {
	t := table{slices.Concat([]string{"policy"}, trialHeadings, []string{"safe load"})}
	for i, trial := range a.Rivals() {
		t = append(t, slices.Concat([]string{role(a, i)}, trialCells(trial), []string{trial.Safe.String()}))
	}
	return t
}

func confirmationTitle(a *tune.Advice) string {
	if a.Confirmation.Agrees {
		return "Real HTTP against the bundled server agrees, on " + a.Confirmation.Load + ":"
	}
	return "Real HTTP against the bundled server does not agree, on " + a.Confirmation.Load + ":"
}

func confirmationTable(a *tune.Advice) table {
	if a.Confirmation == nil || len(a.Confirmation.Checks) == 0 {
		return nil
	}
	t := table{append([]string{"policy", "run"}, trialHeadings...)}
	for i, check := range a.Confirmation.Checks {
		t = append(t, append([]string{role(a, i), "simulated"}, trialCells(check.Simulated)...), append([]string{"", "real"}, trialCells(check.Real)...))
	}
	return t
}

const librariesTitle = "As library settings. Each library keeps its own list of what it retries."

func libraryFacts(a *tune.Advice) (f facts) {
	var cannot []string
	for _, l := range a.Libraries {
		switch {
		case l.Settings == "":
			cannot = append(cannot, l.Name)
		case len(l.Lacks) > 0:
			f.add(true, l.Name, "%s (only in part: it cannot express %s)", l.Settings, strings.Join(l.Lacks, " or "))
		default:
			f.add(true, l.Name, "%s", l.Settings)
		}
	}
	f.add(cannot != nil, "cannot", "%s have no settings that give these waits", human.List(cannot))
	return f
}
