//go:build unix

package main

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"stampede/internal/audit"
	"stampede/internal/testkit"
)

// selfAsProgram returns the path of the test's binary, which acts as stampede when audit runs it.
func selfAsProgram(t *testing.T) string {
	t.Helper()
	t.Setenv(asProgram, "1")
	t.Setenv("GORACE", "atexit_sleep_ms=0")
	self, err := os.Executable()
	testkit.NoError(t, err)
	return self
}

// audited has audit watch stampede itself make one call.
func audited(t *testing.T, wantCode int, policy string, flags ...string) (*audit.Report, string) {
	t.Helper()
	self := selfAsProgram(t)
	path := filepath.Join(t.TempDir(), "audit.json")
	summary, _ := stampede(t, wantCode, slices.Concat([]string{"audit", "-o", path}, flags,
		[]string{"--", self, "run", "{url}", "-X", "{method}", "--once", "--timeout", "1s", "--retry", policy})...)
	found := new(audit.Report)
	testkit.NoError(t, json.Unmarshal([]byte(testkit.Read(t, path)), found))
	checkFitsAPipe(t, strings.Split(summary, "--retry")[0])
	return found, summary
}

func TestAuditReadsAClientsPolicy(t *testing.T) {
	const policy = "full:base=600ms,retries=2,on=503+429,retry-after=ignore,unsafe=true"
	found, summary := audited(t, exitGateFailed, policy, "--threshold", "attempts<=3", "--threshold", "unsafe=false")
	testkit.Equal(t, "found",
		[]any{found.Attempts, *found.Jitter, found.Retried, *found.RetryAfter, *found.IdempotencyKey},
		[]any{3, true, []string{"503", "429"}, audit.Ignore, audit.KeyNone})
	testkit.Contains(t, summary,
		"passed attempts<=3", "failed unsafe=false", "retries=2,on=429+503,retry-after=ignore,unsafe=true")
	stampede(t, 0, "policies", found.Policy)
}

func TestAuditEndsForAClientThatNeverDoes(t *testing.T) {
	const policy = "fixed:delay=1ms,retries=unlimited,on=503,retry-after=ignore,idempotency-key=true"
	found, summary := audited(t, exitGateFailed, policy, "--threshold", "attempts<50", "--threshold", "attempts<1000")
	testkit.Equal(t, "found", []any{found.GaveUp, *found.IdempotencyKey}, []any{false, audit.KeyKept})
	testkit.Contains(t, summary,
		"still retrying after 100 attempts", "failed attempts<50", "inconclusive attempts<1000", "retries=unlimited")
}

func TestAuditOfAProgramThatNeverCallsLeavesNothingBehind(t *testing.T) {
	pids := filepath.Join(t.TempDir(), "pids")
	for _, script := range []string{"sleep 600 & echo $! >> " + pids, "sleep 600 & echo $$ $! >> " + pids + "; wait"} {
		_, stderr := stampede(t, exitNoAnswer, "audit", "--limit", "300ms", "--", "sh", "-c", script)
		testkit.Contains(t, stderr, "sent no request within 300ms")
	}
	for text := range strings.FieldsSeq(testkit.Read(t, pids)) {
		pid, _ := strconv.Atoi(text)
		testkit.Eventually(t, "process "+text+" to be gone", func() bool { return syscall.Kill(pid, 0) != nil })
	}
}

func TestAuditGivesTheProgramItsEnvironmentAndKeepsItFromAProxy(t *testing.T) {
	t.Setenv("GREETING", "hello")
	t.Setenv("no_proxy", "")
	t.Setenv("NO_PROXY", "api.test")
	const script = `echo "$GREETING $no_proxy $NO_PROXY $STAMPEDE_METHOD" >&2; exit 1`
	_, stderr := stampede(t, exitNoAnswer, "audit", "--", "sh", "-c", script)
	testkit.Contains(t, stderr, "hello api.test,127.0.0.1 api.test,127.0.0.1 GET")
}

func TestAuditRefusesItsOwnThresholdAfterTheCommand(t *testing.T) {
	for _, flag := range [][]string{{"--threshold", "attempts<=4"}, {"--threshold=attempts<=4"}} {
		_, stderr := stampede(t, exitUsage, append([]string{"audit", "--", "true"}, flag...)...)
		testkit.Contains(t, stderr, "attempts<=4", "put it before the --")
	}
	_, stderr := stampede(t, exitNoAnswer, "audit", "--", "true", "--threshold", "p99<1s", "attempts<=4")
	testkit.Contains(t, stderr, "without sending a request")
}

func TestAnInterruptedAuditSaysOnlyThat(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	cmd := newAudit()
	cmd.SetContext(ctx)
	err := auditCommand(cmd, auditFlags{limit: "1s", quiet: true}, []string{"true"})
	testkit.Equal(t, "the error", err.Error(), errInterrupted.Error())
}

func TestAPresetThatRetriesBareWritesSaysSoFirst(t *testing.T) {
	for policy, cautions := range map[string]bool{"openai": true, "stripe-node": false, "got": false} {
		_, stderr := stampede(t, 0, "run", "--fault", "delay:time=0s", "-n", "1", "--body", "x", "--retry", policy, "--quiet")
		testkit.Equal(t, policy, strings.Contains(stderr, "no idempotency key"), cautions)
	}
}

// test/audit has the scripts that take longer to watch.
func TestAuditPassesNothingThatItDidNotSee(t *testing.T) {
	self := selfAsProgram(t)
	const (
		call              = `"$0" run --once --timeout 500ms {url}`
		post              = call + " -X POST"
		retryInBackground = post + " || { sleep 0.2; echo again >&2; " + post + "; } &"
	)
	for _, c := range []struct {
		script, says string
		code         int
	}{
		{call, "the call was not a POST", exitNoAnswer},
		{retryInBackground, "It retries a POST with no Idempotency-Key", exitGateFailed},
	} {
		stdout, _ := stampede(t, c.code, "audit", "--threshold", "unsafe=false", "--", "sh", "-c", c.script, self)
		testkit.Contains(t, stdout, c.says)
	}
}

func TestAuditOfAProgramThatSendsNothingSaysHowItEnded(t *testing.T) {
	for script, want := range map[string]string{
		"exit 0":                "exited without sending a request",
		"exit 7":                "exit code 7 without sending a request",
		"echo oops >&2; exit 8": "oops",
	} {
		_, stderr := stampede(t, exitNoAnswer, "audit", "--", "sh", "-c", script)
		testkit.Contains(t, stderr, want)
	}
	stampede(t, exitUsage, "audit", "--", filepath.Join(t.TempDir(), "missing"))
}
