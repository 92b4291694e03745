// Package action runs the GitHub Action's script as a runner would.
package action

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"stampede/internal/testkit"
	"stampede/test/harness"
)

func TestTheActionGatesAndWritesTheSummary(t *testing.T) {
	root, err := filepath.Abs("../..")
	testkit.NoError(t, err)
	url, _ := harness.Serve(t)
	temp := t.TempDir()
	for threshold, want := range map[string]struct {
		code int
		mark string
	}{"success>=99%": {0, "✅ passed"}, "amplification>2": {1, "❌ failed"}} {
		summary, outputs := testkit.File(t, "summary", ""), testkit.File(t, "outputs", "")
		script := exec.Command("bash", filepath.Join(root, "scripts/action.sh"))
		script.Dir, script.Env = t.TempDir(), append(os.Environ(),
			"GITHUB_ACTION_PATH="+root, "RUNNER_TEMP="+temp, "GITHUB_STEP_SUMMARY="+summary, "GITHUB_OUTPUT="+outputs,
			"STAMPEDE_SCENARIO="+testkit.File(t, "a $(b).yaml", "url: http://prod.test/x\ncalls: 5"), "STAMPEDE_TARGET="+url,
			"STAMPEDE_THRESHOLDS=\n"+threshold+"\n", "STAMPEDE_COMMAND=run", "STAMPEDE_OUTPUT=out dir")
		harness.Run(t, script, want.code)
		testkit.Contains(t, testkit.Read(t, summary)+testkit.Read(t, outputs), want.mark, "result=out dir/result.json")
	}
}
