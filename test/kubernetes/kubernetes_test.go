// Package kubernetes runs stampede on a real cluster.
//
// KUBECONFIG must name a cluster that the tests may change. Its node must be
// this machine, and must have the image stampede:test. NODE_IP must be an
// address of this machine that the pods can reach.
package kubernetes

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"stampede/internal/result"
	"stampede/internal/testkit"
	"stampede/test/harness"
)

func kubectl(t *testing.T, args ...string) string {
	t.Helper()
	return harness.Run(t, exec.Command("kubectl", args...), 0)
}

// target is a server that records each request, and when each pod's first one arrived.
type target struct {
	url string

	mu           sync.Mutex
	seen         []string             // the path and the Authorization header
	firstArrival map[string]time.Time // by the pod's IP address
}

// serveOnNode serves where pods can reach it, and returns its URL.
func serveOnNode(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	if os.Getenv("NODE_IP") == "" {
		t.Fatal("NODE_IP is not set; see the top of this file")
	}
	listener, err := net.Listen("tcp", os.Getenv("NODE_IP")+":0")
	testkit.NoError(t, err)
	server := &http.Server{Handler: handler}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close() })
	return "http://" + listener.Addr().String()
}

func newTarget(t *testing.T) *target {
	t.Helper()
	s := &target{firstArrival: map[string]time.Time{}}
	s.url = serveOnNode(t, func(_ http.ResponseWriter, r *http.Request) {
		now := time.Now()
		pod, _, _ := net.SplitHostPort(r.RemoteAddr)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.seen = append(s.seen, r.URL.Path+" "+r.Header.Get("Authorization"))
		if s.firstArrival[pod].IsZero() {
			s.firstArrival[pod] = now
		}
	})
	return s
}

func (s *target) requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Sorted(slices.Values(s.seen))
}

// run is a stampede run in the background, whose result is saved at path.
type run struct {
	*exec.Cmd
	t      *testing.T
	output bytes.Buffer
	path   string
}

func start(t *testing.T, flags string) *run {
	t.Helper()
	r := &run{t: t, path: filepath.Join(t.TempDir(), "result.json")}
	args := append([]string{"run", "--image", "stampede:test", "-o", r.path}, strings.Fields(flags)...)
	r.Cmd = exec.CommandContext(t.Context(), harness.Binary, args...)
	r.Stdout, r.Stderr = &r.output, &r.output
	testkit.NoError(t, r.Start())
	return r
}

func leftovers(t *testing.T) string {
	t.Helper()
	return kubectl(t, "get", "jobs,pods,secrets", "--all-namespaces", "--output=name")
}

// finish checks the exit code and the output, and that nothing is left behind.
func (r *run) finish(code int, says ...string) {
	r.t.Helper()
	_ = r.Wait()
	if r.ProcessState.ExitCode() != code {
		r.t.Fatalf("exit code %d, want %d\n%s", r.ProcessState.ExitCode(), code, &r.output)
	}
	testkit.Contains(r.t, r.output.String(), says...)
	testkit.Equal(r.t, "left behind", leftovers(r.t), "")
}

func (r *run) result() *result.File {
	r.t.Helper()
	return harness.ReadResult(r.t, r.path)
}

func (s *target) awaitLoad(t *testing.T) {
	t.Helper()
	testkit.Eventually(t, "the load", func() bool { return len(s.requests()) > 10 })
}

// limitedUser returns the name of a kubectl context whose user has only what manifest grants.
// Its namespace has the same name, and admits only restricted pods.
func limitedUser(t *testing.T, name, manifest string) string {
	t.Helper()
	kubectl(t, "create", "namespace", name)
	kubectl(t, "label", "namespace", name, "pod-security.kubernetes.io/enforce=restricted")
	kubectl(t, "create", "serviceaccount", "user", "--namespace", name)
	if manifest != "" {
		kubectl(t, "create", "--namespace", name, "--filename", testkit.File(t, "role.yaml", manifest))
		kubectl(t, "create", "rolebinding", "user", "--namespace", name, "--role", "stampede", "--serviceaccount", name+":user")
	}
	token := strings.TrimSpace(kubectl(t, "create", "token", "user", "--namespace", name))
	kubectl(t, "config", "set-credentials", name, "--token", token)
	cluster := kubectl(t, "config", "view", "--minify", "--output=jsonpath={.clusters[0].name}")
	kubectl(t, "config", "set-context", name, "--cluster", cluster, "--user", name, "--namespace", name)
	return name
}

func TestFourPodsSendExactlyTheLoadWithOnlyTheDocumentedRole(t *testing.T) {
	manual := testkit.Read(t, "../../docs/kubernetes.md")
	role := regexp.MustCompile("(?s)```yaml\n(# role.yaml.*?)```").FindStringSubmatch(manual)[1]
	server := newTarget(t)
	user := limitedUser(t, "least", role)
	rows := "user\n"
	for range 60_000 { // more than one Secret holds
		rows += rand.Text() + "\n"
	}
	t.Setenv("TOKEN", "hunter2")
	r := start(t, server.url+"/{{seq}}/{{data.user}} -H Authorization:{{env.TOKEN}}"+
		" --kubernetes 4 --herd 40 --rate 100 -d 3s --threshold success>=100%"+
		" --context "+user+
		" --data "+testkit.File(t, "users.csv", rows))
	server.awaitLoad(t)
	manifests := kubectl(t, "get", "jobs,pods", "--namespace", user, "--output=yaml")
	logs := kubectl(t, "logs", "--namespace", user, "--selector=stampede/run", "--tail=-1")
	r.finish(0, "4 of 4 shards", "clock offsets")
	if strings.Contains(manifests+logs+r.output.String()+testkit.Read(t, r.path), "hunter2") {
		t.Error("the token shows")
	}
	var want []string
	for seq, user := range strings.Fields(rows)[1:341] {
		want = append(want, fmt.Sprintf("/%d/%s hunter2", seq, user))
	}
	testkit.Equal(t, "requests", server.requests(), slices.Sorted(slices.Values(want)))
	testkit.Equal(t, "calls", r.result().Runs[0].Calls.Succeeded, 340)
}

// A busy machine can hold up any one start, so the best of a few counts.
func TestAHerdsPodsStartTogether(t *testing.T) {
	for range 5 {
		server := newTarget(t)
		start(t, server.url+" --kubernetes 4 --herd 200").finish(0)
		firsts := slices.SortedFunc(maps.Values(server.firstArrival), time.Time.Compare)
		spread := firsts[3].Sub(firsts[0])
		t.Log("the pods' first calls arrived within", spread)
		if spread < 20*time.Millisecond {
			return
		}
	}
	t.Error("they were never within 20ms")
}

func TestAKilledPodIsReportedAndNotReplaced(t *testing.T) {
	server := newTarget(t)
	r := start(t, server.url+"/{{seq}} --kubernetes 3 --rate 30 -d 8s --timeout 1s --threshold success>50%")
	server.awaitLoad(t)
	kubectl(t, "delete", "pods", "--selector=batch.kubernetes.io/job-completion-index=1", "--force", "--grace-period=0")
	r.finish(3, "partial", "shard 1 was lost", "it was deleted")
	requests := server.requests()
	distinct := slices.Compact(slices.Clone(requests))
	testkit.Equal(t, "different calls", len(distinct), len(requests))
	testkit.Between(t, "calls counted", r.result().Runs[0].Calls.Scheduled, 160, 239)
}

func TestCtrlCStopsTheLoadAndReports(t *testing.T) {
	server := newTarget(t)
	r := start(t, server.url+" --kubernetes 2 -d 2m")
	server.awaitLoad(t)
	testkit.NoError(t, r.Process.Signal(os.Interrupt))
	r.finish(130, "partial")
	testkit.Equal(t, "attempts", r.result().Runs[0].Attempts.Total, int64(len(server.requests())))
}

func TestTheJobEndsAndExpiresIfItsUserVanishes(t *testing.T) { checkTheJobEndsWithItsUser(t) }

func checkTheJobEndsWithItsUser(t *testing.T) {
	t.Helper()
	server := newTarget(t)
	r := start(t, server.url+" --kubernetes 2 -d 2m")
	server.awaitLoad(t)
	testkit.NoError(t, r.Process.Kill())
	_ = r.Wait()
	job := strings.TrimSpace(kubectl(t, "get", "jobs", "--output=name"))
	kubectl(t, "wait", job, "--for=condition=Complete", "--timeout=60s")
	ttl := kubectl(t, "get", job, "--output=jsonpath={.spec.ttlSecondsAfterFinished}")
	testkit.Equal(t, "seconds until it expires", ttl, "60")
	kubectl(t, "patch", job, `--patch={"spec":{"ttlSecondsAfterFinished":0}}`)
	testkit.Eventually(t, "the Job, its pods and its Secret to go", func() bool { return leftovers(t) == "" })
}

func TestAJobThatCannotStartSaysWhy(t *testing.T) {
	server := newTarget(t)
	twoPods := server.url + " --kubernetes 2"
	start(t, twoPods+" --image Not/A/Name").finish(3, "cannot pull its image")
	start(t, twoPods+" --pod-cpu 10000 --node-wait 1s").finish(3, "cannot be scheduled", "Insufficient cpu")

	powerless := limitedUser(t, "powerless", "")
	start(t, twoPods+" --context "+powerless).finish(2, "you lack permission to create jobs.batch")

	kubectl(t, "create", "quota", "one", "--namespace", "powerless", "--hard=pods=1")
	start(t, twoPods+" --namespace powerless").finish(3, "will not make the pods", "quota")
	testkit.Equal(t, "requests", len(server.requests()), 0)
}

func TestAThrottledPullIsTriedAgainAndAMissingImageIsNot(t *testing.T) {
	var throttleLifted atomic.Bool
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !throttleLifted.Load() {
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		http.NotFound(w, r)
	}))
	defer registry.Close()
	image := strings.TrimPrefix(registry.URL, "http://") + "/none"
	r := start(t, newTarget(t).url+" --kubernetes 1 --image "+image)
	testkit.Eventually(t, "a throttled pull", func() bool {
		return strings.Contains(kubectl(t, "get", "pods", "--output=json"), "Too Many Requests")
	})
	throttleLifted.Store(true)
	r.finish(3, "still trying", "429 Too Many Requests", "not found")
}
