package report

import (
	"stampede/internal/human"
	"stampede/internal/result"
)

var measureNames = map[result.Measure]string{
	result.Call:          "call",
	result.CallSucceeded: "call, succeeded",
	result.Attempt:       "attempt",
	result.FirstByte:     "first byte",
	result.EventGap:      "between events",
	result.Connect:       "connect",
	result.Handshake:     "TLS handshake",
	result.SlotWait:      "wait for a slot",
	result.Lag:           "stampede's lag",
}

// latencyTable has a row for each time that the run measured. It is nil if there is none.
func latencyTable(run *result.Run) Table {
	t := Table{{"latency", "count", "p50", "p90", "p95", "p99", "p99.9", "max"}}
	for _, measure := range result.Measures {
		p := run.LatencyMS[measure]
		sameAsAllCalls := measure == result.CallSucceeded && run.Calls.Failed == 0
		if p.Count == 0 || sameAsAllCalls {
			continue
		}
		row := []string{measureNames[measure], human.Count(p.Count)}
		for _, ms := range []*float64{p.P50, p.P90, p.P95, p.P99, p.P999, p.Max} {
			row = append(row, human.Or(ms, human.MS))
		}
		t = append(t, row)
	}
	return t.orNil()
}

// requestTable has a row for each named request, with names cut to nameWidth. It is nil if there is only one request.
func requestTable(run *result.Run, nameWidth int) Table {
	if len(run.Requests) < 2 {
		return nil
	}
	t := Table{{"request", "calls", "success", "amplif.", "p50", "p99", "max"}}
	for _, request := range run.Requests {
		t = append(t, []string{
			shortName(request.Name, nameWidth),
			human.Count(request.Calls.Scheduled),
			human.Or(run.Counted(request.Calls).Success(), human.Percent),
			human.Or(request.Attempts.Amplification(), human.Times),
			human.Or(request.LatencyMS.P50, human.MS),
			human.Or(request.LatencyMS.P99, human.MS),
			human.Or(request.LatencyMS.Max, human.MS),
		})
	}
	return t
}
