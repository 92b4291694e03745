package report

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"stampede/internal/result"
)

// writeMarkdown writes a summary for a pull request, with each run's figures folded away under it.
func writeMarkdown(out io.Writer, file *result.File) error {
	extra := extraColumns(file.Runs)

	var m markdown
	m.paragraph("### ", cmp.Or(file.Scenario.Name, "Load test"))
	m.boldParagraph(file.Finding)
	m.paragraph("", scenarioLine(file))
	m.table(4, ThresholdTable(file.Runs, emojiMarks))
	m.table(1, comparisonTable(file.Runs, mainColumns))
	m.table(1, comparisonTable(file.Runs, extra))
	for _, warning := range warnings(file) {
		m.paragraph("> ⚠️ ", warning)
	}

	m.WriteString("<details><summary>Details</summary>\n\n")
	m.paragraph("", strings.Join(columnKey(slices.Concat(mainColumns, extra)), " "))
	for _, run := range file.Runs {
		m.paragraph("#### ", run.Policy)
		m.list(runFacts(run))
		m.table(1, latencyTable(run))
		m.table(1, requestTable(run, fileNameWidth))
	}
	m.paragraph("", strings.TrimSpace("This command repeats the test. "+BeforeRepeating(file.Scenario)))
	m.code(Command(file.Scenario))
	m.WriteString("</details>")
	return m.print(out)
}
