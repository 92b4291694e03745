package report

import (
	"io"
	"slices"
	"strconv"
	"strings"

	"stampede/internal/human"
	"stampede/internal/outcome"
	"stampede/internal/report/chart"
	"stampede/internal/result"
)

func writeHTML(out io.Writer, file *result.File) error {
	extra := extraColumns(file.Runs)
	page := HTMLPage{
		Title:           file.Scenario.Name,
		Simulated:       file.Scenario.Simulated,
		Finding:         file.Finding,
		Description:     file.Scenario.Description,
		Setting:         scenarioLine(file),
		Warnings:        warnings(file),
		Thresholds:      ThresholdTable(file.Runs, PlainMarks),
		Sections:        Sections(file.Runs),
		Tables:          []Table{comparisonTable(file.Runs, mainColumns), comparisonTable(file.Runs, extra)},
		TableKey:        strings.Join(columnKey(slices.Concat(mainColumns, extra)), " "),
		Started:         file.Started.Format("2 January 2006, 15:04 MST"),
		BeforeRepeating: BeforeRepeating(file.Scenario),
		Command:         Command(file.Scenario),
	}
	for _, run := range file.Runs {
		page.Runs = append(page.Runs, HTMLRun{
			Label:    run.Label,
			Policy:   run.Policy,
			Outcomes: outcomeBars(run.Attempts),
			Facts:    slices.Concat(loadFacts(run), detailFacts(run)),
			Tables:   []Table{latencyTable(run), requestTable(run, fileNameWidth)},
		})
	}
	return page.Write(out)
}

func outcomeBars(attempts result.Attempts) []HTMLOutcome {
	var bars []HTMLOutcome
	for _, name := range commonestFirst(attempts.Outcomes) {
		count := attempts.Outcomes[name]
		bars = append(bars, HTMLOutcome{
			Name:    name,
			Count:   human.Count(count),
			Class:   outcomeClass(name),
			Percent: 100 * float64(count) / float64(max(1, attempts.Total)),
		})
	}
	return bars
}

// outcomeClass picks the colour for a key of Attempts.Outcomes, which is a status code or the name of an error class.
func outcomeClass(name string) string {
	status, err := strconv.ParseUint(name, 10, 16)
	if err == nil && outcome.Outcome(status).IsSuccess() {
		return chart.Good
	}
	return chart.Failed
}
