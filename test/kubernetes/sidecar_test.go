package kubernetes

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"testing"

	"stampede/internal/testkit"
)

// Where a mesh may put its proxy, as JSON patches of a Job.
const (
	classicFirst = `[{"op": "add", "path": "/spec/template/spec/containers/0", "value": {%s}}]`
	classicLast  = `[{"op": "add", "path": "/spec/template/spec/containers/-", "value": {%s}}]`
	native       = `[{"op": "add", "path": "/spec/template/spec/initContainers", "value": [{"restartPolicy": "Always", %s}]}]`
)

// patchingKubectl passes the Job through a patch on its way to the real kubectl.
const patchingKubectl = `#!/bin/sh
if [ "$*" = "create --filename=- --output=json" ]; then
  "$REAL_KUBECTL" patch --local --filename=- --type=json --patch="$JOB_PATCH" --output=json | "$REAL_KUBECTL" "$@"
else
  exec "$REAL_KUBECTL" "$@"
fi
`

// injectSidecar gives each pod a sidecar that serves on port 9000. Its probe succeeds whenever passes returns true.
func injectSidecar(t *testing.T, patch, probe string, passes func() bool) {
	t.Helper()
	prober, err := url.Parse(serveOnNode(t, func(w http.ResponseWriter, _ *http.Request) {
		if !passes() {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	testkit.NoError(t, err)
	const sidecarFields = `"name": "proxy", "image": "stampede:test", "args": ["serve", "--listen", "9000", "--admin", "0"],
		%q: {"httpGet": {"host": %q, "port": %s}, "periodSeconds": 1, "timeoutSeconds": 10}`
	sidecar := fmt.Sprintf(sidecarFields, probe, prober.Hostname(), prober.Port())
	path, err := exec.LookPath("kubectl")
	testkit.NoError(t, err)
	wrapper := testkit.File(t, "kubectl", patchingKubectl)
	testkit.NoError(t, os.Chmod(wrapper, 0o700))
	t.Setenv("REAL_KUBECTL", path)
	t.Setenv("JOB_PATCH", fmt.Sprintf(patch, sidecar))
	t.Setenv("PATH", filepath.Dir(wrapper)+":"+os.Getenv("PATH"))
}

func TestTheLoadWaitsForASidecarAndLeavesNoneBehind(t *testing.T) {
	for name, patch := range map[string]string{"classic": classicFirst, "native": native} {
		t.Run(name, func(t *testing.T) {
			server := newTarget(t)
			var probes atomic.Int64
			injectSidecar(t, patch, "readinessProbe", func() bool {
				ready := probes.Add(1) > 6
				if !ready && len(server.requests()) > 0 {
					t.Error("the load began before the sidecar was ready")
				}
				return ready
			})
			start(t, server.url+" --kubernetes 1 --herd 5").finish(0, "waiting for its container proxy")
			testkit.Equal(t, "requests", len(server.requests()), 5)
		})
	}
}

func TestASidecarThatDiesIsNamedInPlaceOfTheTarget(t *testing.T) {
	server := newTarget(t)
	injectSidecar(t, classicLast, "livenessProbe", func() bool { return len(server.requests()) == 0 })
	requests := testkit.File(t, "targets.txt", "GET "+server.url+"\nGET http://localhost:9000\n")
	r := start(t, "--targets "+requests+" --kubernetes 1 --rate 20 -d 10s --threshold success>99%")
	r.finish(3, "the sidecar proxy of the pod", "may not be the target's")
}

func TestAJobWithANativeSidecarEndsIfItsUserVanishes(t *testing.T) {
	injectSidecar(t, native, "readinessProbe", func() bool { return true })
	checkTheJobEndsWithItsUser(t)
}
