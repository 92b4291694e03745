package main

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"stampede/internal/result"
	"stampede/internal/testkit"
)

const asProgram = "STAMPEDE_TEST_AS_PROGRAM"

// TestMain lets a test start this binary as stampede itself.
func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
	}
	os.Exit(m.Run())
}

// output is a buffer that can be read while a command writes to it.
type output struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.buffer.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.buffer.String()
}

// stampede runs a command in this process, and checks its exit code.
func stampede(t *testing.T, wantCode int, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, errOut output
	if code := execute(t.Context(), args, &out, &errOut); code != wantCode {
		t.Fatalf("stampede %q exited with %d, want %d\n%s%s", args, code, wantCode, &errOut, &out)
	}
	return out.String(), errOut.String()
}

// measured runs a command that makes a result, and returns that and the summary.
func measured(t *testing.T, wantCode int, args ...string) (*result.File, string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "result.json")
	stdout, _ := stampede(t, wantCode, append(args, "-o", path)...)
	return readResult(t, path), stdout
}

func readResult(t *testing.T, path string) *result.File {
	t.Helper()
	file := new(result.File)
	testkit.NoError(t, json.Unmarshal([]byte(testkit.Read(t, path)), file))
	for _, run := range file.Runs {
		c := run.Calls
		testkit.Equal(t, "calls with a fate", c.Succeeded+c.Failed+c.Dropped+c.Cancelled, c.Scheduled)
	}
	return file
}

// process is stampede as a program of its own.
type process struct {
	*exec.Cmd
	stdout, stderr output
}

func program(t *testing.T, args ...string) *process {
	t.Helper()
	self, err := os.Executable()
	testkit.NoError(t, err)
	p := &process{Cmd: exec.CommandContext(t.Context(), self, args...)}
	p.Env, p.Stdout, p.Stderr = append(os.Environ(), asProgram+"=1"), &p.stdout, &p.stderr
	return p
}

func (p *process) exitCode() int {
	_ = p.Wait()
	return p.ProcessState.ExitCode()
}

// target is a server that keeps what it was sent.
type target struct {
	*httptest.Server
	mu       sync.Mutex
	requests []*http.Request
	bodies   []string
}

func newTarget(t *testing.T, handler http.HandlerFunc) *target {
	t.Helper()
	s := new(target)
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.mu.Lock()
		s.requests, s.bodies = append(s.requests, r), append(s.bodies, string(body))
		s.mu.Unlock()
		r.Body = io.NopCloser(bytes.NewReader(body))
		handler(w, r)
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *target) seen() ([]*http.Request, []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests), slices.Clone(s.bodies)
}

func (s *target) count() int {
	requests, _ := s.seen()
	return len(requests)
}

func answering(status int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }
}

func hanging(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }
