package report

import (
	"cmp"
	"io"
	"regexp"
	"slices"
	"strings"

	"stampede/internal/human"
	"stampede/internal/request/template"
	"stampede/internal/result"
	"stampede/internal/secret"
)

var standingMarks = map[result.Standing]string{result.Passed: "✅", result.Failed: "❌", result.Unknown: "⚠️"}

// markdownSyntax includes what GitHub makes of a bare URL, a mention and an emoji's name.
var (
	markdownSyntax = regexp.MustCompile("[\\\\`*_\\[\\]|~#$@!]|^[-+=]|://|www\\.|:\\w+:")
	htmlSyntax     = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
)

func escapeMarkdown(text string) string {
	return htmlSyntax.Replace(markdownSyntax.ReplaceAllStringFunc(human.Plain(text), func(found string) string {
		if found == "www." {
			return `www\.`
		}
		return `\` + found[:1] + strings.ReplaceAll(found[1:], "_", `\_`)
	}))
}

type markdown struct{ strings.Builder }

func (m *markdown) paragraph(prefix, text string) {
	if text != "" {
		m.WriteString(prefix + escapeMarkdown(text) + "\n\n")
	}
}

// Table aligns the first left columns left and the rest right.
func (m *markdown) table(left int, t Table) {
	for i, row := range t {
		for _, cell := range row {
			if cell != human.None {
				cell = escapeMarkdown(cell)
			}
			m.WriteString("| " + cell + " ")
		}
		if m.WriteString("|\n"); i == 0 {
			m.WriteString(strings.Repeat("|:--", left) + strings.Repeat("|--:", len(row)-left) + "|\n")
		}
	}
	if t != nil {
		m.WriteString("\n")
	}
}

func writeMarkdown(out io.Writer, file *result.File) error {
	var m markdown
	m.paragraph("### ", cmp.Or(file.Scenario.Name, "Load test"))
	m.WriteString("**" + escapeMarkdown(file.Finding) + "**\n\n")
	m.paragraph("", setting(file))
	m.table(4, ThresholdTable(file.Runs, standingMarks))
	m.table(1, comparison(file.Runs, mainColumns))
	m.table(1, extras(file.Runs))
	for _, warning := range warnings(file) {
		m.paragraph("> ⚠️ ", warning)
	}
	m.WriteString("<details><summary>Details</summary>\n\n")
	m.paragraph("", mainColumnsKey)
	for _, run := range file.Runs {
		m.paragraph("#### ", run.Policy)
		for _, f := range runFacts(run) {
			m.WriteString("- " + strings.TrimPrefix(f.Label+": ", ": ") + escapeMarkdown(f.Text) + "\n")
		}
		m.WriteString("\n")
		m.table(1, latencies(run))
		m.table(1, requests(run, 100))
	}
	// An indented block has no fence for the command to break out of.
	m.WriteString(strings.TrimSpace("To repeat it: "+escapeMarkdown(BeforeRepeating(file.Scenario))) + "\n\n    " + Command(file.Scenario) + "\n\n</details>\n")
	_, err := io.WriteString(out, m.String())
	return err
}

// judgements is the table of thresholds, or nil if there were none.
func ThresholdTable(runs []*result.Run, marks map[result.Standing]string) Table {
	t := Table{{"result", "policy", "threshold", "measured"}}
	for _, run := range runs {
		for _, j := range run.Thresholds {
			t = append(t, []string{marks[j.Standing] + " " + string(j.Standing), run.Label, j.Threshold, strings.TrimSuffix(j.Figure+" ("+j.Reason+")", " ()")})
		}
	}
	if len(t) == 1 {
		return nil
	}
	return t
}

// Command is the one that repeats the run, quoted for a POSIX shell.
func Command(s result.Scenario) string {
	words := make([]string, len(s.Command))
	for i, word := range s.Command {
		if words[i] = human.Plain(word); !plainWord.MatchString(words[i]) {
			words[i] = "'" + strings.ReplaceAll(words[i], "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// BeforeRepeating says what the command needs before it can be run, or is empty.
func BeforeRepeating(s result.Scenario) string {
	var names []string
	for _, word := range s.Command {
		if strings.Contains(word, secret.Masked) { // as the earliest results have it
			return "Put your own values in place of " + secret.Masked + "."
		}
		for _, name := range template.EnvNames(word) {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	if len(names) == 0 {
		return ""
	}
	return "Set " + human.List(names) + " in the environment first."
}
