package kube

import (
	"testing"

	mock "stampede/internal/fleet/kube/kubetest"
	"stampede/internal/testkit"
)

func TestStartUploadsTheScenarioAndAttachesAndRemoveDeletes(t *testing.T) {
	cluster := mock.Install(t, mock.Cluster{Looks: []mock.Status{mock.Pod(mock.Ready("stampede"))}})
	job := newJob(1)
	var lines []string
	links, err := job.Start(t.Context(), func(line string) { lines = append(lines, line) })
	testkit.NoError(t, err)
	testkit.Equal(t, "links", len(links), 1)
	testkit.Equal(t, "progress", lines, []string{"1 of 1 pods ready"})
	testkit.NoError(t, links[0].Close())
	testkit.Equal(t, "the scenario", string(cluster().Bundle), "a password, and the rest")
	testkit.Equal(t, "attached", cluster().Attached, true)
	testkit.NoError(t, job.Remove())
	testkit.Equal(t, "deleted", cluster().Deleted, true)
}

func TestAJobThatCannotBeRemovedIsNamed(t *testing.T) {
	mock.Install(t, mock.Cluster{Outage: "the server is down"})
	testkit.ErrorContains(t, newJob(1).Remove(), "stampede-test could not be removed", "the server is down")
}

func TestAQuotaThatKeepsPodsFromBeingCreatedIsNotWaitedFor(t *testing.T) {
	const warning = `pods "s-0" is forbidden: exceeded quota`
	mock.Install(t, mock.Cluster{Warnings: []string{"earlier", warning}})
	_, obstacles := newJob(1).poll(t.Context(), 0)
	testkit.Equal(t, "obstacles before the pods are due", obstacles, nil)
	_, obstacles = newJob(1).poll(t.Context(), podsAppearWithin+1)
	testkit.ErrorContains(t, newStartup(1, nodeWait, nil).update(0, nil, obstacles...), "will not make the pods", warning)
}

func TestALostPodIsExplainedByTheClusterIfItCan(t *testing.T) {
	evicted := mock.Pod(mock.Ready("stampede")).With("reason", "Evicted").With("message", "low on memory")
	for want, statuses := range map[string][]mock.Status{
		"it was deleted":                  {},
		"Evicted: low on memory":          {evicted},
		"it exited with code 137 (Error)": {mock.Pod(mock.Exited("stampede", 137, 0))},
		"what kubectl attach said":        {nil},
	} {
		mock.Install(t, mock.Cluster{Looks: statuses})
		testkit.Equal(t, "the reason", newJob(1).lossReason("pod-0", "what kubectl attach said"), "the pod pod-0: "+want)
	}
}

func TestAnExitQuotesTheLogUnlessThatIsAMessageToTheLeader(t *testing.T) {
	for log, want := range map[string]string{
		"":                          "exited with code 2 (Error)",
		"first\nunknown command\n":  "exited with code 2 (Error): unknown command",
		`{"kind":"waiting"}` + "\n": "exited with code 2 (Error)",
	} {
		ended := termination{Reason: "Error", Message: log, ExitCode: 2}
		testkit.Equal(t, "the text", ended.String(), want)
	}
}
