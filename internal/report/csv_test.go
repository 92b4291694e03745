package report

import (
	"encoding/csv"
	"strings"
	"testing"

	"stampede/internal/result"
	"stampede/internal/testkit"
)

// csvRows returns each row's cells by the name of their column.
func csvRows(t *testing.T, file *result.File) []map[string]string {
	t.Helper()
	records, err := csv.NewReader(strings.NewReader(render(t, writeCSV, file))).ReadAll()
	testkit.NoError(t, err)
	var rows []map[string]string
	for _, record := range records[1:] {
		row := map[string]string{}
		for i, name := range records[0] {
			row[name] = record[i]
		}
		rows = append(rows, row)
	}
	return rows
}

func checkCells(t *testing.T, row, want map[string]string) {
	t.Helper()
	for name, cell := range want {
		testkit.Equal(t, name, row[name], cell)
	}
}

func TestCSVHasEachFigureInItsColumn(t *testing.T) {
	run := emptyRun("full")
	run.Calls = result.Calls{Scheduled: 10, Succeeded: 4, Failed: 3, Dropped: 2, Cancelled: 1}
	run.Attempts = result.Attempts{Total: 14, Retries: 6}
	run.SleptMS = 1234.5
	run.LatencyMS[result.Call] = result.Percentiles{
		P50: new(0.5), P90: new(90.0), P95: new(95.0), P99: new(99.0), P999: new(999.0), Max: new(1e7),
	}
	run.Analysis = result.Analysis{
		Goodput:     new(2.5),
		PeakRetries: 5,
		Sync:        new(0.25),
		Verdict:     new(result.Recovered),
		RecoveryMS:  new(400.0),
		Spend:       new(0.14),
	}
	const want = "policy,label,request,simulated,partial,calls,succeeded,failed,dropped,cancelled,attempts,retries," +
		"success,amplification,p50_ms,p90_ms,p95_ms,p99_ms,p999_ms,max_ms," +
		"goodput,peak_retries_100ms,sync,slept_ms,verdict,recovery_ms,spend\n" +
		"full:retries=1,full,,false,false,10,4,3,2,1,14,6,0.4,1.75,0.5,90,95,99,999,10000000," +
		"2.5,5,0.25,1234.5,recovered,400,0.14\n"
	testkit.Equal(t, "CSV", render(t, writeCSV, fileOf(run)), want)
}

func TestCSVHasARowForEachOfSeveralRequests(t *testing.T) {
	run := sampleRun("full")
	addRequests(run, "GET /a", "GET /b")
	rows := csvRows(t, fileOf(run))
	testkit.Equal(t, "rows", len(rows), 3)
	checkCells(t, rows[0], map[string]string{"request": "", "calls": "20", "success": "0.9", "slept_ms": "2300"})
	checkCells(t, rows[2], map[string]string{
		"request": "GET /b", "calls": "5", "success": "0.6", "p50_ms": "500", "slept_ms": "",
	})
}

func TestCSVLeavesAFigureWithoutDataEmpty(t *testing.T) {
	rows := csvRows(t, fileOf(emptyRun("full")))
	checkCells(t, rows[0], map[string]string{"calls": "0", "success": "", "p99_ms": "", "verdict": ""})
}

func TestCSVLeavesCancelledCallsOutOfAPartialRunsSuccess(t *testing.T) {
	run := stop(emptyRun("full"), result.StopInterrupted, "interrupted")
	run.Calls = result.Calls{Scheduled: 10, Succeeded: 4, Failed: 1, Cancelled: 5}
	checkCells(t, csvRows(t, fileOf(run))[0], map[string]string{"partial": "true", "calls": "10", "success": "0.8"})
}

func TestCSVTextIsNeverAFormula(t *testing.T) {
	for label, want := range map[string]string{
		"=1+1": "'=1+1", "+1": "'+1", "-1": "'-1", "@SUM": "'@SUM", "\t=1": "'=1", `a="b",c`: `a="b",c`,
	} {
		testkit.Equal(t, "label", csvRows(t, fileOf(emptyRun(label)))[0]["label"], want)
	}
}
