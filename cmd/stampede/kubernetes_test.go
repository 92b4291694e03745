package main

import (
	"net/http"
	"strings"
	"testing"

	mock "stampede/internal/fleet/kube/kubetest"
	"stampede/internal/result"
	"stampede/internal/testkit"
)

func init() { mock.Main() }

func inOnePod(url string, flags ...string) []string {
	return append([]string{"run", url, "--herd", "3", "--kubernetes", "1", "--image", "stampede:1"}, flags...)
}

func TestTheLoadWaitsForWhatCanPass(t *testing.T) {
	running := mock.Ready("stampede")
	for says, looks := range map[string][]mock.Status{
		"pull QPS exceeded": {
			mock.Pod(mock.Waiting("stampede", "ErrImagePull", "pull QPS exceeded")),
			mock.Pod(mock.Waiting("stampede", "ImagePullBackOff", `Back-off pulling image "stampede:1"`)),
			mock.Pod(running),
		},
		"leader changed":   {nil, mock.Pod(running)},
		"container before": {mock.Pod(mock.Unready("before"), running), mock.Pod(mock.Ready("before"), running)},
		"container later":  {mock.Pod(running, mock.Unready("later")), mock.Pod(running, mock.Ready("later"))},
		"container native": {mock.Pod(running).Init(mock.Unready("native")), mock.Pod(running).Init(mock.Ready("native"))},
	} {
		t.Run(says, func(t *testing.T) {
			server := newTarget(t, func(http.ResponseWriter, *http.Request) {})
			cluster := mock.Install(t, mock.Cluster{Looks: looks})
			_, stderr := stampede(t, 0, inOnePod(server.URL)...)
			testkit.Contains(t, stderr, "still trying", says, "1 of 1 pods ready")
			testkit.Equal(t, "looks before the load", cluster().Looked, len(looks))
			testkit.Equal(t, "calls", server.count(), 3)
			testkit.Equal(t, "removed", cluster().Deleted, true)
		})
	}
}

func TestWhatCannotPassEndsTheRunWithNoLoad(t *testing.T) {
	for says, status := range map[string]mock.Status{
		"cannot pull its image":    mock.Pod(mock.Waiting("stampede", "ErrImagePull", "stampede:1: not found")),
		"lost its container proxy": mock.Pod(mock.Exited("proxy", 1, 0), mock.Ready("stampede")),
	} {
		server := newTarget(t, func(http.ResponseWriter, *http.Request) {})
		cluster := mock.Install(t, mock.Cluster{Looks: []mock.Status{status}})
		_, stderr := stampede(t, exitNoAnswer, inOnePod(server.URL)...)
		testkit.Contains(t, stderr, says)
		testkit.Equal(t, "calls", server.count(), 0)
		testkit.Equal(t, "removed", cluster().Deleted, true)
	}
}

func TestTheTargetIsNotBlamedIfASidecarStoppedUnderTheLoad(t *testing.T) {
	running := mock.Ready("stampede")
	done := mock.Exited("stampede", 0, 10)
	classic := mock.Pod(mock.Ready("proxy"), running)
	native := mock.Pod(running).Init(mock.Ready("proxy"))
	restarted := mock.Ready("proxy").After(mock.Exited("proxy", 137, 5))
	for name, c := range map[string]struct {
		before, after mock.Status // the pod, before and after the load
		status        int         // of the target's responses
		code          int         // that stampede exits with
	}{
		"died":                   {classic, mock.Pod(mock.Exited("proxy", 137, 10), done), 503, exitNoAnswer},
		"restarted":              {native, mock.Pod(done).Init(restarted), 503, exitNoAnswer},
		"did no harm":            {native, mock.Pod(done).Init(restarted), 200, 0},
		"outlived stampede":      {classic, mock.Pod(mock.Ready("proxy"), done), 503, exitGateFailed},
		"stopped after stampede": {native, mock.Pod(done).Init(mock.Exited("proxy", 143, 10)), 503, exitGateFailed},
	} {
		t.Run(name, func(t *testing.T) {
			server := newTarget(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(c.status) })
			mock.Install(t, mock.Cluster{Looks: []mock.Status{c.before}, AfterLoad: c.after})
			file, _ := measured(t, c.code, inOnePod(server.URL, "--threshold", "success>99%", "--abort-if", "success<50%")...)
			void := c.code == exitNoAnswer
			named := strings.Contains(file.Finding, "the sidecar proxy of the pod pod-0 exited with code 137")
			testkit.Equal(t, "named", named, void)
			testkit.Equal(t, "inconclusive", file.Runs[0].Thresholds[0].Standing == result.Unknown, void)
		})
	}
}

func TestTheManifestAsksForNativeSidecarsAndStaysInTheMesh(t *testing.T) {
	manifest, _ := stampede(t, 0, inOnePod("api.test", "--dry-run")...)
	testkit.Contains(t, manifest, "activeDeadlineSeconds", "kubectl.kubernetes.io/default-container: stampede",
		`sidecar.istio.io/nativeSidecar: "true"`, `config.beta.linkerd.io/proxy-enable-native-sidecar: "true"`)
	if strings.Contains(manifest, "/inject") {
		t.Errorf("it overrides the namespace's choice of a mesh:\n%s", manifest)
	}
}
