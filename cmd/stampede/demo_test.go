package main

import (
	"testing"

	"stampede/internal/result"
	"stampede/internal/testkit"
)

func TestAPrintedDemoRunsAsAScenario(t *testing.T) {
	t.Parallel()
	list, _ := stampede(t, 0, "demo", "--list")
	testkit.Contains(t, list, "herd", "outage", "gateway", "metastable", "double-charge", "sla", "single-client", "contention")
	text, _ := stampede(t, 0, "demo", "double-charge", "--print")
	printed := testkit.File(t, "demo.yaml", text)
	file, summary := measured(t, 0, "compare", "-f", printed, "--rate", "400", "-d", "1s", "--price", "0.5")
	blind, keyed := file.Runs[1], file.Runs[2]
	testkit.Between(t, "lost replies", blind.Attempts.Retries, 10, 100)
	testkit.Equal(t, "writes done twice",
		[]int64{blind.Server.WritesTwice, keyed.Server.WritesTwice}, []int64{blind.Attempts.Retries, 0})
	testkit.Equal(t, "spend, and wasted", []float64{*blind.Analysis.Spend, *blind.Analysis.WastedSpend},
		[]float64{float64(blind.Attempts.Total) / 2, float64(blind.Attempts.Total-blind.Calls.Succeeded) / 2})
	testkit.Contains(t, summary, "keyed did best")
	checkFitsAPipe(t, summary)
}

func TestABudgetEndsAStormThatJitterDoesNot(t *testing.T) {
	t.Parallel()
	storm := []string{
		"demo", "metastable", "--rate", "50", "-d", "9s", "--timeout", "500ms", "--seed", "1", "--drain", "1s",
		"--fault", "stall:at=1.5s,for=1.5s", "--fault", "capacity:workers=2,service=20ms,queue=unlimited",
	}
	virtual, _ := measured(t, 0, append(storm, "--simulate")...)
	for i, want := range []result.Verdict{result.Metastable, result.Metastable, result.Recovered} {
		testkit.Equal(t, virtual.Runs[i].Label, *virtual.Runs[i].Analysis.Verdict, want)
	}
	// A machine that stalls can change a real run's verdict. It cannot end a storm, or make a budget overspend.
	actual, _ := measured(t, 0, storm...)
	for _, run := range actual.Runs[:2] {
		testkit.Between(t, run.Label+": success", *run.Analysis.Success, 0, 0.5)
		testkit.Between(t, run.Label+": amplification", *run.Analysis.Amplification, 2, 10)
	}
	testkit.Between(t, "amplification with a budget", *actual.Runs[2].Analysis.Amplification, 1, 1.3)
}
