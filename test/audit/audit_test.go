// Package audit has stampede audit watch programs whose behaviour is known, as real processes in real time.
package audit

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"

	"stampede/internal/audit/audittest"
	"stampede/internal/testkit"
	"stampede/test/harness"
)

func TestAuditSaysNothingFalseAndSeldomCannotTell(t *testing.T) {
	program := filepath.Join(t.TempDir(), "program")
	harness.Run(t, exec.Command("go", "build", "-o", program, "./program"), 0)
	var findings, untold atomic.Int64
	t.Run("program", func(t *testing.T) {
		// Those that never exit take longest, and are last in the list.
		for _, p := range slices.Backward(audittest.Programs) {
			t.Run(p.Name, func(t *testing.T) {
				t.Parallel()
				open := watch(t, program, p)
				findings.Add(int64(len(audittest.Questions)))
				untold.Add(int64(len(open)))
				if len(open) > 0 {
					t.Log("could not tell", open)
				}
			})
		}
	})
	t.Logf("could not tell %d of %d findings", untold.Load(), findings.Load())
	if 5*untold.Load() > findings.Load() {
		t.Error("that is more than a fifth")
	}
}

// watch audits a program, checks what is said of it, and returns the questions that stayed open.
func watch(t *testing.T, program string, p audittest.Program) []string {
	path := filepath.Join(t.TempDir(), "audit.json")
	args := []string{"audit", "--quiet", "-o", path}
	for _, threshold := range p.Thresholds() {
		args = append(args, "--threshold", threshold)
	}
	args = append(args, "--", program, p.Name, t.TempDir())
	output := harness.Run(t, exec.CommandContext(t.Context(), harness.Binary, args...), 0, 1, 3)
	saved, err := os.ReadFile(path)
	if err != nil {
		testkit.Contains(t, output, "could not tell how it retries")
		return audittest.Questions
	}
	falsehoods, open := p.Check(saved)
	if falsehoods != nil {
		t.Errorf("false: %q\n%s", falsehoods, output)
	}
	return open
}

func TestAuditPassesNothingThatItDidNotSeeOfAScript(t *testing.T) {
	const (
		call = `"$0" run --once --timeout 500ms `
		post = call + "{url}/api -X POST"
	)
	for _, c := range []struct {
		script, threshold, says string
		code                    int
	}{
		{call + "{url}; sleep 600", "attempts<=3", "have it make one call and exit", 3},
		{
			call + "{url}/token; " + post + " --retry fixed:delay=1ms,retries=1,on=500,unsafe=true",
			"unsafe=false", "2 different calls", 1,
		},
	} {
		args := []string{"audit", "--limit", "3s", "--threshold", c.threshold, "--", "sh", "-c", c.script, harness.Binary}
		testkit.Contains(t, harness.Run(t, exec.CommandContext(t.Context(), harness.Binary, args...), c.code), c.says)
	}
}

// The package's own tests run in virtual time. By default they try only two seeds, to stay quick.
func TestNothingFalseIsSaidUnderMoreSeedsInVirtualTime(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), "go", "test", "-count=1", "./internal/audit", "-args", "-thorough")
	cmd.Dir = "../.."
	harness.Run(t, cmd, 0)
}
