package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"stampede/internal/analysis"
	"stampede/internal/human"
	"stampede/internal/result"
)

// Table is rows of plain text, the first a heading. Every format shows the same ones.
type Table [][]string

// column is one figure of a comparison.
type column struct {
	heading string
	cell    func(*result.Run) string
}

var mainColumns = []column{
	{"success", func(r *result.Run) string { return human.Or(r.Analysis.Success, human.Percent) }},
	{"attempts", func(r *result.Run) string { return human.Count(r.Attempts.Total) }},
	{"amplif.", func(r *result.Run) string { return human.Or(r.Analysis.Amplification, human.Times) }},
	{"peak", func(r *result.Run) string { return human.Count(r.Analysis.PeakRetries) }},
	{"sync", func(r *result.Run) string { return human.Or(r.Analysis.Sync, human.Index) }},
	{"p50", func(r *result.Run) string { return human.Or(r.LatencyMS[result.Call].P50, human.MS) }},
	{"p99", func(r *result.Run) string { return human.Or(r.LatencyMS[result.Call].P99, human.MS) }},
	{"slept", func(r *result.Run) string { return human.MS(r.SleptMS) }},
}

const mainColumnsKey = "amplif.: attempts per call. peak: most retries in 100 ms. " +
	"sync: 0 when retries are spread out, 1 in lock step, - if too few came at once to be a herd. slept: all waits together."

// extraColumns are shown only where some run has something to say in them.
var extraColumns = []column{
	{"verdict", func(r *result.Run) string { return human.Word(r.Analysis.Verdict) }},
	{"recovery", recoveryCell},
	{"spend", func(r *result.Run) string { return human.Or(r.Analysis.Spend, human.Money) }},
	{"wasted", func(r *result.Run) string { return human.Or(r.Analysis.WastedSpend, human.Money) }},
	{"written twice", serverCell(func(r *result.Run) (int64, bool) { return r.Server.WritesTwice, r.Server.Writes > 0 })},
	{"too early", serverCell(func(r *result.Run) (int64, bool) { return r.Server.EarlyRetries, r.Server.EarlyRetries > 0 })},
	{"abandoned", serverCell(func(r *result.Run) (int64, bool) { return r.Server.WorkAbandoned, r.Server.WorkAbandoned > 0 })},
}

// These are shown only where the runs differ in them. In a closed loop, a policy decides how many calls are made.
var (
	callsColumn   = column{"calls", func(r *result.Run) string { return human.Count(r.Calls.Scheduled) }}
	goodputColumn = column{"goodput", func(r *result.Run) string { return human.Or(r.Analysis.Goodput, human.Number) }}
	tookColumn    = column{"took", func(r *result.Run) string { return human.MS(r.TookMS()) }}
)

func recoveryCell(r *result.Run) string {
	if v := r.Analysis.Verdict; v != nil && (*v == result.Metastable || *v == result.Draining) {
		return ">" + human.Or(r.Analysis.WatchedMS, human.MS)
	}
	return human.Or(r.Analysis.RecoveryMS, human.MS)
}

func serverCell(figure func(*result.Run) (n int64, matters bool)) func(*result.Run) string {
	return func(r *result.Run) string {
		if r.Server == nil {
			return human.None
		}
		if n, matters := figure(r); matters {
			return human.Count(n)
		}
		return human.None
	}
}

func comparison(runs []*result.Run, columns []column) Table {
	t := Table{{"policy"}}
	for _, run := range runs {
		t = append(t, []string{human.Plain(run.Label)})
	}
	for _, c := range columns {
		t[0] = append(t[0], c.heading)
		for i, run := range runs {
			t[i+1] = append(t[i+1], c.cell(run))
		}
	}
	return t
}

// extras returns the table of the extra columns that apply, or nil if none does.
func extras(runs []*result.Run) Table {
	columns := slices.DeleteFunc(slices.Clone(extraColumns), func(c column) bool {
		return !slices.ContainsFunc(runs, func(r *result.Run) bool { return c.cell(r) != human.None })
	})
	if slices.ContainsFunc(runs, func(r *result.Run) bool { return r.Calls.Scheduled != runs[0].Calls.Scheduled }) {
		columns = append(columns, callsColumn, goodputColumn)
	}
	if analysis.TimesDiffer(runs) {
		columns = append(columns, tookColumn)
	}
	if len(columns) == 0 {
		return nil
	}
	return comparison(runs, columns)
}

var measureNames = map[result.Measure]string{
	result.Call: "call", result.CallSucceeded: "call, succeeded", result.Attempt: "attempt", result.FirstByte: "first byte",
	result.EventGap: "between events", result.Connect: "connect", result.Handshake: "TLS handshake", result.SlotWait: "wait for a slot", result.Lag: "stampede's lag",
}

func latencies(run *result.Run) Table {
	t := Table{{"latency", "count", "p50", "p90", "p95", "p99", "p99.9", "max"}}
	for _, measure := range result.Measures {
		p := run.LatencyMS[measure]
		if p.Count == 0 || measure == result.CallSucceeded && run.Calls.Failed == 0 {
			continue
		}
		row := []string{measureNames[measure], human.Count(p.Count)}
		for _, ms := range []*float64{p.P50, p.P90, p.P95, p.P99, p.P999, p.Max} {
			row = append(row, human.Or(ms, human.MS))
		}
		t = append(t, row)
	}
	return t
}

// requests returns the table of results by name, cut to nameWidth, or nil if there is only one.
func requests(run *result.Run, nameWidth int) Table {
	if len(run.Requests) < 2 {
		return nil
	}
	t := Table{{"request", "calls", "success", "amplif.", "p50", "p99", "max"}}
	for _, r := range run.Requests {
		t = append(t, []string{
			shortName(r.Name, nameWidth), human.Count(r.Calls.Scheduled), human.Or(run.Counted(r.Calls).Success(), human.Percent), human.Or(r.Attempts.Amplification(), human.Times),
			human.Or(r.LatencyMS.P50, human.MS), human.Or(r.LatencyMS.P99, human.MS), human.Or(r.LatencyMS.Max, human.MS),
		})
	}
	return t
}

// shortName cuts a request's name to width. The end of a path tells more than its middle.
func shortName(text string, width int) string {
	name := []rune(human.Plain(text))
	if len(name) > width {
		name = slices.Concat(name[:width/3], []rune("…"), name[len(name)-(width-width/3-1):])
	}
	return string(name)
}

// Tally writes counts from the most to the least: "200 ×950, 503 ×50".
func Tally(counts map[string]int64) string {
	var items []string
	for _, name := range byCount(counts) {
		items = append(items, name+" ×"+human.Count(counts[name]))
	}
	return strings.Join(items, ", ")
}

func byCount(counts map[string]int64) []string {
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b))
	})
}
