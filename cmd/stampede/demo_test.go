package main

import (
	"testing"

	"stampede/internal/result"
	"stampede/internal/testkit"
)

func TestAPrintedDemoRunsAsAScenario(t *testing.T) {
	list, _ := stampede(t, 0, "demo", "--list")
	testkit.Contains(t, list, "herd", "outage", "gateway", "metastable", "double-charge", "sla", "single-client", "contention")
	text, _ := stampede(t, 0, "demo", "double-charge", "--print")
	file, summary := measured(t, 0, "compare", "-f", testkit.File(t, "demo.yaml", text), "--rate", "400", "-d", "1s", "--price", "0.5")
	blind, keyed := file.Runs[1], file.Runs[2]
	testkit.Between(t, "lost replies", blind.Attempts.Retries, 10, 100)
	testkit.Equal(t, "writes done twice", []int64{blind.Server.WritesTwice, keyed.Server.WritesTwice}, []int64{blind.Attempts.Retries, 0})
	testkit.Equal(t, "spend, and wasted", []float64{*blind.Analysis.Spend, *blind.Analysis.WastedSpend},
		[]float64{float64(blind.Attempts.Total) / 2, float64(blind.Attempts.Total-blind.Calls.Succeeded) / 2})
	testkit.Contains(t, summary, "keyed did best")
	checkFitsAPipe(t, summary)
}

func TestABudgetEndsAStormThatJitterDoesNot(t *testing.T) {
	file, _ := measured(t, 0, "demo", "metastable", "--rate", "50", "-d", "9s", "--timeout", "500ms",
		"--fault", "stall:at=1.5s,for=1.5s", "--fault", "capacity:workers=2,service=20ms,queue=unlimited")
	for i, want := range []result.Verdict{result.Metastable, result.Metastable, result.Recovered} {
		run := file.Runs[i]
		if *run.LatencyMS[result.Lag].Max > 200 {
			t.Skip("this machine stalled too, which is a fault that the test did not ask for")
		}
		testkit.Equal(t, run.Label, *run.Analysis.Verdict, want)
	}
}
