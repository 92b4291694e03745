package report

import (
	"slices"

	"stampede/internal/analysis"
	"stampede/internal/human"
	"stampede/internal/result"
)

// column is one figure in a table that compares policies.
type column struct {
	heading string
	meaning string // for the key under the table; empty if the heading says enough
	cell    func(*result.Run) string
}

// mainColumns are always shown.
var mainColumns = []column{
	{
		heading: "success",
		cell:    func(r *result.Run) string { return human.Or(r.Analysis.Success, human.Percent) },
	},
	{
		heading: "attempts",
		cell:    func(r *result.Run) string { return human.Count(r.Attempts.Total) },
	},
	{
		heading: "amplif.",
		meaning: "attempts per call",
		cell:    func(r *result.Run) string { return human.Or(r.Analysis.Amplification, human.Times) },
	},
	{
		heading: "peak",
		meaning: "the most retries in any 100ms",
		cell:    func(r *result.Run) string { return human.Count(r.Analysis.PeakRetries) },
	},
	{
		heading: "sync",
		meaning: "0 if retries are spread out, 1 if they come together, and a dash if too few came at once to tell",
		cell:    func(r *result.Run) string { return human.Or(r.Analysis.Sync, human.Index) },
	},
	{
		heading: "p50",
		cell:    func(r *result.Run) string { return human.Or(r.LatencyMS[result.Call].P50, human.MS) },
	},
	{
		heading: "p99",
		cell:    func(r *result.Run) string { return human.Or(r.LatencyMS[result.Call].P99, human.MS) },
	},
	{
		heading: "slept",
		meaning: "all the waits before retries, added up",
		cell:    func(r *result.Run) string { return human.MS(r.SleptMS) },
	},
}

// optionalColumns are shown if some run has a figure in them.
var optionalColumns = []column{
	{
		heading: "verdict",
		cell:    func(r *result.Run) string { return human.Word(r.Analysis.Verdict) },
	},
	{
		heading: "recovery",
		meaning: "the time from the end of the fault until the service was healthy",
		cell:    recoveryCell,
	},
	{
		heading: "spend",
		cell:    func(r *result.Run) string { return human.Or(r.Analysis.Spend, human.Money) },
	},
	{
		heading: "wasted",
		meaning: "the spend on attempts that did not succeed",
		cell:    func(r *result.Run) string { return human.Or(r.Analysis.WastedSpend, human.Money) },
	},
	{
		heading: "written twice",
		meaning: "the writes that the server performed a second time",
		cell:    writtenTwiceCell,
	},
	{
		heading: "too early",
		meaning: "the retries that came sooner than Retry-After allowed",
		cell:    serverCell(func(s *result.ServerAccount) int64 { return s.EarlyRetries }),
	},
	{
		heading: "abandoned",
		meaning: "the requests that were served after their client had left",
		cell:    serverCell(func(s *result.ServerAccount) int64 { return s.WorkAbandoned }),
	},
}

// These columns are shown if the runs differ in them.
var (
	callsColumn = column{
		heading: "calls",
		cell:    func(r *result.Run) string { return human.Count(r.Calls.Scheduled) },
	}
	goodputColumn = column{
		heading: "goodput",
		meaning: "successful calls a second",
		cell:    func(r *result.Run) string { return human.Or(r.Analysis.Goodput, human.Number) },
	}
	tookColumn = column{
		heading: "took",
		meaning: "the time until the load and its last call had ended",
		cell:    func(r *result.Run) string { return human.MS(r.TookMS()) },
	}
)

// recoveryCell gives a lower bound for a service that had not recovered when the load ended.
func recoveryCell(r *result.Run) string {
	a := r.Analysis
	if a.Verdict != nil && (*a.Verdict == result.Metastable || *a.Verdict == result.Draining) {
		return ">" + human.Or(a.WatchedMS, human.MS)
	}
	return human.Or(a.RecoveryMS, human.MS)
}

// writtenTwiceCell shows a zero too, since that is the good news about a run that wrote.
func writtenTwiceCell(r *result.Run) string {
	if r.Server == nil || r.Server.Writes == 0 {
		return human.None
	}
	return human.Count(r.Server.WritesTwice)
}

// serverCell shows one of the server's counts, if it is above zero.
func serverCell(count func(*result.ServerAccount) int64) func(*result.Run) string {
	return func(r *result.Run) string {
		if r.Server == nil || count(r.Server) == 0 {
			return human.None
		}
		return human.Count(count(r.Server))
	}
}

// extraColumns returns the columns of the second table, which has only those that say something about these runs.
func extraColumns(runs []*result.Run) []column {
	var columns []column
	for _, c := range optionalColumns {
		if slices.ContainsFunc(runs, func(r *result.Run) bool { return c.cell(r) != human.None }) {
			columns = append(columns, c)
		}
	}
	// In a closed loop, the policy decides how many calls are made.
	if slices.ContainsFunc(runs, func(r *result.Run) bool { return r.Calls.Scheduled != runs[0].Calls.Scheduled }) {
		columns = append(columns, callsColumn, goodputColumn)
	}
	if analysis.TimesDiffer(runs) {
		columns = append(columns, tookColumn)
	}
	return columns
}

// comparisonTable has a row for each run. It is nil if there are no columns.
func comparisonTable(runs []*result.Run, columns []column) Table {
	if len(columns) == 0 {
		return nil
	}
	heading := []string{"policy"}
	for _, c := range columns {
		heading = append(heading, c.heading)
	}
	t := Table{heading}
	for _, run := range runs {
		row := []string{human.Plain(run.Label)}
		for _, c := range columns {
			row = append(row, c.cell(run))
		}
		t = append(t, row)
	}
	return t.orNil()
}

// columnKey has an entry for each heading that needs explaining.
func columnKey(columns []column) []string {
	var entries human.Lines
	for _, c := range columns {
		entries.Add(c.meaning != "", "%s: %s.", c.heading, c.meaning)
	}
	return entries
}
