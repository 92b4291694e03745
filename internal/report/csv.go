package report

import (
	"cmp"
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"strings"

	"stampede/internal/human"
	"stampede/internal/result"
)

// writeCSV writes a row for each run, and under it one for each of its requests.
func writeCSV(out io.Writer, file *result.File) error {
	rows := [][]string{strings.Fields(`policy label request simulated partial calls succeeded failed dropped cancelled attempts retries success amplification
		p50_ms p90_ms p95_ms p99_ms p999_ms max_ms goodput peak_retries_100ms sync slept_ms verdict recovery_ms spend`)}
	for _, run := range file.Runs {
		row := func(name string, c result.Calls, a result.Attempts, p result.Percentiles) []string {
			cells := []string{textCell(run.Policy), textCell(run.Label), textCell(name), strconv.FormatBool(file.Scenario.Simulated), strconv.FormatBool(run.Partial)}
			for _, n := range []int64{c.Scheduled, c.Succeeded, c.Failed, c.Dropped, c.Cancelled, a.Total, a.Retries} {
				cells = append(cells, strconv.FormatInt(n, 10))
			}
			return append(cells, numberCells(run.Counted(c).Success(), a.Amplification(), p.P50, p.P90, p.P95, p.P99, p.P999, p.Max)...)
		}
		a := run.Analysis
		rows = append(rows, slices.Concat(row("", run.Calls, run.Attempts, run.LatencyMS[result.Call]),
			numberCells(a.Goodput, new(float64(a.PeakRetries)), a.Sync, &run.SleptMS),
			[]string{textCell(string(*cmp.Or(a.Verdict, new(result.Verdict))))}, numberCells(a.RecoveryMS, a.Spend)))
		for _, r := range run.Requests {
			if cells := row(r.Name, r.Calls, r.Attempts, r.LatencyMS); len(run.Requests) > 1 {
				rows = append(rows, append(cells, make([]string, len(rows[0])-len(cells))...))
			}
		}
	}
	return csv.NewWriter(out).WriteAll(rows)
}

func numberCells(numbers ...*float64) []string {
	cells := make([]string, len(numbers))
	for i, x := range numbers {
		if x != nil {
			cells[i] = strconv.FormatFloat(*x, 'f', -1, 64)
		}
	}
	return cells
}

// textCell keeps a spreadsheet from taking text for a formula.
func textCell(text string) string {
	if text = strings.TrimSpace(human.Plain(text)); text != "" && strings.ContainsRune("=+-@", rune(text[0])) {
		return "'" + text
	}
	return text
}
