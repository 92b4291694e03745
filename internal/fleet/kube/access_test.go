package kube

import (
	"fmt"
	"testing"

	mock "stampede/internal/fleet/kube/kubetest"
	"stampede/internal/testkit"
)

func TestAUserWithEveryPermissionPassesTheCheck(t *testing.T) {
	mock.Install(t, mock.Cluster{})
	testkit.NoError(t, newJob(1).Check(t.Context()))
}

func TestEveryMissingPermissionIsNamed(t *testing.T) {
	mock.Install(t, mock.Cluster{Denied: []string{"create jobs.batch", "create pods --subresource=attach", "list events"}})
	job := newJob(1)
	job.Namespace = "load"
	testkit.ErrorContains(t, job.Check(t.Context()),
		"permission to create jobs.batch, create pods/attach and list events in load;")
}

func TestAClusterThatIsDownIsNotTakenForMissingPermissions(t *testing.T) {
	mock.Install(t, mock.Cluster{Outage: "a warning\nUnable to connect to the server"})
	err := newJob(1).Check(t.Context())
	testkit.Equal(t, "the error", fmt.Sprint(err), "kubectl: Unable to connect to the server")
}

func TestAMissingKubectlIsNamed(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	testkit.ErrorContains(t, newJob(1).Check(t.Context()), "needs kubectl on PATH")
}

func TestEveryCommandGoesToTheChosenContextAndNamespace(t *testing.T) {
	job := newJob(1)
	testkit.Equal(t, "by default", job.command(t.Context(), "get").Args, []string{"kubectl", "get"})
	job.Context = "staging"
	job.Namespace = "load"
	want := []string{"kubectl", "get", "--context=staging", "--namespace=load"}
	testkit.Equal(t, "when chosen", job.command(t.Context(), "get").Args, want)
}
