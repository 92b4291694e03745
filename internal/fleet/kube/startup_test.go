package kube

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"stampede/internal/config"
	mock "stampede/internal/fleet/kube/kubetest"
	"stampede/internal/testkit"
)

func TestMain(m *testing.M) {
	mock.Main()
	os.Exit(m.Run())
}

const nodeWait = 5 * time.Second

func podsOf(t *testing.T, status mock.Status) []pod {
	t.Helper()
	text, err := json.Marshal([]object{{"metadata": object{"name": "pod-0"}, "status": status}})
	testkit.NoError(t, err)
	var pods []pod
	testkit.NoError(t, json.Unmarshal(text, &pods))
	return pods
}

// waitOut shows a startup one status a second, of which the last stays, until it gives up.
func waitOut(t *testing.T, statuses ...mock.Status) (time.Duration, error) {
	t.Helper()
	progress := newStartup(1, nodeWait, func(string) {})
	var pods []pod
	for second := range 2 * int(startLimit.Seconds()) {
		if second < len(statuses) {
			pods = podsOf(t, statuses[second])
		}
		at := time.Duration(second) * time.Second
		if err := progress.update(at, pods); err != nil {
			return at, err
		}
	}
	return -1, nil
}

func waiting(reason, message string) mock.Status {
	return mock.Pod(mock.Waiting("stampede", reason, message))
}

func unscheduled(reason string) mock.Status {
	return mock.Pod().Condition("PodScheduled", "False", reason, "0/3 nodes are available")
}

func TestAFailedPullIsWaitedForOnlyIfItCanPass(t *testing.T) {
	for message, want := range map[string]time.Duration{
		"pull QPS exceeded": startLimit,
		"unexpected status code https://r.test/v2/s/manifests/1: 429 Too Many Requests": startLimit,
		"toomanyrequests: Rate exceeded":                                                startLimit,
		"failed to authorize: 503 Service Unavailable":                                  startLimit,
		"dial tcp 192.0.2.1:443: i/o timeout":                                           startLimit,
		"net/http: TLS handshake timeout":                                               startLimit,
		"[401 Unauthorized, pull QPS exceeded]":                                         startLimit,
		"dial tcp 192.0.2.1:443: connect: connection refused":                           briefWait,
		"r.test/unauthorized:429: something unheard of":                                 briefWait,
		"r.test/timeout/toomanyrequests:503: not found":                                 noWait,
		"reading manifest 1 in r.test/s: manifest unknown":                              noWait,
		"pull access denied, repository does not exist":                                 noWait,
		"failed to fetch anonymous token: 403 Forbidden":                                noWait,
		"dial tcp: lookup r.test: no such host":                                         noWait,
		"tls: x509: certificate signed by unknown authority":                            noWait,
	} {
		for _, status := range []mock.Status{
			waiting("ErrImagePull", message),
			waiting("ImagePullBackOff", `Back-off pulling image "s": ErrImagePull: `+message),
		} {
			lasted, err := waitOut(t, status)
			testkit.Equal(t, message, lasted, want)
			testkit.ErrorContains(t, err, "the pod pod-0 cannot pull its image, stampede:1", message)
		}
	}
}

func TestABackOffWithNoCauseIsJudgedByThePullBeforeIt(t *testing.T) {
	backOff := waiting("ImagePullBackOff", `Back-off pulling image "s"`)
	lasted, err := waitOut(t, waiting("ErrImagePull", "pull QPS exceeded"), backOff)
	testkit.Equal(t, "after a cause", lasted, startLimit)
	testkit.ErrorContains(t, err, "pull QPS exceeded")
	lasted, _ = waitOut(t, backOff)
	testkit.Equal(t, "alone", lasted, briefWait)
}

func TestEachObstacleIsNamedOnceItHasHadItsTime(t *testing.T) {
	running := mock.Ready("stampede")
	held := mock.Waiting("stampede", "PodInitializing", "")
	crashing := mock.Waiting("proxy", "CrashLoopBackOff", "back-off 10s").After(mock.Exited("proxy", 7, 0))
	for _, c := range []struct {
		status mock.Status
		lasts  time.Duration
		says   string
	}{
		{waiting("InvalidImageName", "no"), noWait, "cannot pull its image"},
		{waiting("RegistryUnavailable", "the registry is unavailable"), startLimit, "cannot pull its image"},
		{waiting("CreateContainerConfigError", "no cache"), briefWait, "stampede: CreateContainerConfigError: no cache"},
		{waiting("ContainerCreating", ""), startLimit, "has not started"},
		{unscheduled("Unschedulable"), nodeWait, "raise --node-wait"},
		{unscheduled("Unschedulable").With("nominatedNodeName", "a"), startLimit, "0/3 nodes"},
		{unscheduled("SchedulingGated"), startLimit, "SchedulingGated"},
		{mock.Pod(mock.Ready("proxy"), mock.Exited("stampede", 2, 0)), noWait, "test began: it exited with code 2"},
		{mock.Pod(running, mock.Unready("proxy")), startLimit, "container proxy: it is running, but not ready"},
		{mock.Pod(running).Init(mock.Unready("proxy")), startLimit, "container proxy: it is running, but not ready"},
		{mock.Pod(mock.Exited("proxy", 7, 0), running), noWait, "lost its container proxy: it exited with code 7"},
		{mock.Pod(held).Init(mock.Exited("proxy", 7, 0)), startLimit, "container proxy: it exited with code 7"},
		{mock.Pod(held).Init(crashing), startLimit, "container proxy: it exited with code 7"},
		{mock.Pod(held).Init(mock.Exited("setup", 7, 0)).With("phase", "Failed"), noWait, "lost its container setup"},
		{mock.Pod(held).Init(mock.Waiting("proxy", "ErrImagePull", "not found")), noWait, "its container proxy, proxy:1"},
		{mock.Pod(running).Condition("Ready", "False", "", "a gate is shut"), startLimit, "is not ready: a gate is shut"},
	} {
		lasted, err := waitOut(t, c.status)
		testkit.Equal(t, c.says, lasted, c.lasts)
		testkit.ErrorContains(t, err, c.says)
	}
}

func TestAnObstacleThatPassesStartsItsTimeAfresh(t *testing.T) {
	stuck := unscheduled("Unschedulable")
	lasted, _ := waitOut(t, stuck, stuck, waiting("ContainerCreating", ""), stuck)
	testkit.Equal(t, "lasted", lasted, 3*time.Second+nodeWait)
}

func TestARefusalToMakePodsIsWaitedForOnlyIfItCanPass(t *testing.T) {
	for message, want := range map[string]time.Duration{
		`pods "s-0" is forbidden: exceeded quota: one`:                                             noWait,
		`admission webhook "policy" denied the request`:                                            noWait,
		`pods "s-0" is forbidden: error looking up service account a/default: "default" not found`: startLimit,
		`failed calling webhook "sidecar-injector": context deadline exceeded`:                     startLimit,
	} {
		testkit.Equal(t, message, timeoutFor(message), want)
	}
}

func TestTheStartLimitGivesTheLastCause(t *testing.T) {
	for says, status := range map[string]mock.Status{
		"cannot pull its image, stampede:1: pull QPS exceeded": waiting("ErrImagePull", "pull QPS exceeded"),
		"is waiting for its container proxy":                   mock.Pod(mock.Unready("proxy"), mock.Ready("stampede")),
		"has not started":                                      waiting("ContainerCreating", ""),
	} {
		cluster := mock.Install(t, mock.Cluster{Looks: []mock.Status{status}, Warnings: []string{"earlier", "latest"}})
		job := &Job{kubectl: kubectl{&config.Cluster{Pods: 1}}, startLimit: 0}
		_, err := job.Start(t.Context(), func(string) {})
		testkit.ErrorContains(t, err, "only 0 of 1 pods were ready", says, "last warning was: latest")
		testkit.Equal(t, "attached", cluster().Attached, false)
	}
}

func TestManyPodsWithOneObstacleMakeOneLineOfProgress(t *testing.T) {
	throttled := waiting("ErrImagePull", "pull QPS exceeded")
	pods := slices.Concat(podsOf(t, waiting("ContainerCreating", "")), podsOf(t, throttled), podsOf(t, throttled))
	for i := range pods {
		pods[i].Metadata.Name = fmt.Sprint("pod-", i)
	}
	var lines []string
	progress := newStartup(len(pods), nodeWait, func(line string) { lines = append(lines, line) })
	testkit.NoError(t, progress.update(0, pods))
	testkit.NoError(t, progress.update(time.Second, pods))
	const want = "still trying: the pod pod-1 cannot pull its image, stampede:1: pull QPS exceeded"
	testkit.Equal(t, "lines", lines, []string{want})
	testkit.Equal(t, "the pod that is named on a timeout", progress.mainObstacle().pod, "pod-1")
}
