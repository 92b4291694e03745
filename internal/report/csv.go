package report

import (
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"strings"

	"stampede/internal/human"
	"stampede/internal/result"
)

// Users' scripts read these columns by name and by position. The second group is empty in the row of a request.
var (
	csvSharedColumns = []string{
		"policy", "label", "request", "simulated", "partial",
		"calls", "succeeded", "failed", "dropped", "cancelled", "attempts", "retries", "success", "amplification",
		"p50_ms", "p90_ms", "p95_ms", "p99_ms", "p999_ms", "max_ms",
	}
	csvRunColumns = []string{"goodput", "peak_retries_100ms", "sync", "slept_ms", "verdict", "recovery_ms", "spend"}
)

// writeCSV writes a row for each run. A run with several requests is followed by a row for each of them.
func writeCSV(out io.Writer, file *result.File) error {
	rows := [][]string{slices.Concat(csvSharedColumns, csvRunColumns)}
	for _, run := range file.Runs {
		whole := &result.Request{Calls: run.Calls, Attempts: run.Attempts, LatencyMS: run.LatencyMS[result.Call]}
		rows = append(rows, slices.Concat(csvSharedCells(file, run, whole), csvRunCells(run)))
		if len(run.Requests) < 2 {
			continue
		}
		for _, request := range run.Requests {
			rows = append(rows, slices.Concat(csvSharedCells(file, run, request), make([]string, len(csvRunColumns))))
		}
	}
	return csv.NewWriter(out).WriteAll(rows)
}

func csvSharedCells(file *result.File, run *result.Run, request *result.Request) []string {
	calls := request.Calls
	latency := request.LatencyMS
	return slices.Concat(
		textCells(run.Policy, run.Label, request.Name),
		[]string{strconv.FormatBool(file.Scenario.Simulated), strconv.FormatBool(run.Partial)},
		countCells(calls.Scheduled, calls.Succeeded, calls.Failed, calls.Dropped, calls.Cancelled),
		countCells(request.Attempts.Total, request.Attempts.Retries),
		numberCells(run.Counted(calls).Success(), request.Attempts.Amplification()),
		numberCells(latency.P50, latency.P90, latency.P95, latency.P99, latency.P999, latency.Max),
	)
}

func csvRunCells(run *result.Run) []string {
	a := run.Analysis
	verdict := ""
	if a.Verdict != nil {
		verdict = string(*a.Verdict)
	}
	return slices.Concat(
		numberCells(a.Goodput),
		countCells(a.PeakRetries),
		numberCells(a.Sync, &run.SleptMS),
		textCells(verdict),
		numberCells(a.RecoveryMS, a.Spend),
	)
}

func countCells(counts ...int64) []string {
	cells := make([]string, len(counts))
	for i, count := range counts {
		cells[i] = strconv.FormatInt(count, 10)
	}
	return cells
}

// numberCells leaves the cell of a figure that has no data empty.
func numberCells(numbers ...*float64) []string {
	cells := make([]string, len(numbers))
	for i, number := range numbers {
		if number != nil {
			cells[i] = strconv.FormatFloat(*number, 'f', -1, 64)
		}
	}
	return cells
}

// textCells puts an apostrophe before text that a spreadsheet would run as a formula.
func textCells(texts ...string) []string {
	cells := make([]string, len(texts))
	for i, text := range texts {
		cells[i] = strings.TrimSpace(human.Plain(text))
		if strings.IndexAny(cells[i], "=+-@") == 0 {
			cells[i] = "'" + cells[i]
		}
	}
	return cells
}
