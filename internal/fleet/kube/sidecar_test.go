package kube

import (
	"testing"

	mock "stampede/internal/fleet/kube/kubetest"
	"stampede/internal/testkit"
)

func TestOnlyASidecarThatStoppedDuringTheTestIsNamed(t *testing.T) {
	const (
		before  = 5 // seconds into the test
		ownExit = 10
		after   = 15
		named   = "the sidecar proxy of the pod pod-0 exited with code 137 (Error)"
	)
	running := mock.Ready("stampede")
	done := mock.Exited("stampede", 0, ownExit)
	classic := mock.Pod(mock.Ready("proxy"), running)
	native := mock.Pod(running).Init(mock.Ready("proxy"))
	killed := func(second int64) mock.Container { return mock.Exited("proxy", 137, second) }
	for name, c := range map[string]struct {
		atStart, atEnd mock.Status
		want           string
	}{
		"still running":                 {classic, mock.Pod(mock.Ready("proxy"), done), ""},
		"killed while stampede runs":    {classic, mock.Pod(killed(before), running), named},
		"killed in the last second":     {classic, mock.Pod(killed(ownExit), done), named},
		"left cleanly after stampede":   {classic, mock.Pod(mock.Exited("proxy", 0, after), done), ""},
		"native, killed before":         {native, mock.Pod(done).Init(killed(before)), named},
		"native, stopped by a kubelet":  {native, mock.Pod(done).Init(killed(after)), ""},
		"native, restarted":             {native, mock.Pod(done).Init(mock.Ready("proxy").After(killed(before))), named},
		"an init container that failed": {mock.Pod(running).Init(killed(0)), mock.Pod(done).Init(killed(0)), ""},
		"the pods cannot be listed":     {classic, nil, ""},
	} {
		mock.Install(t, mock.Cluster{Looks: []mock.Status{c.atEnd}})
		job := newJob(1)
		job.started = podsOf(t, c.atStart)
		testkit.Equal(t, name, job.StoppedSidecar(), c.want)
	}
}
