// Package action runs the GitHub Action's steps and the GitLab example's script
// as a runner would, in a repository with Go settings of its own. It is offline.
package action

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	"stampede/internal/testkit"
	"stampede/test/harness"
)

// runAction runs the one step of action.yml, which must exit with code.
func (j *job) runAction(inputs map[string]string, code int) {
	j.t.Helper()
	var action struct {
		Inputs map[string]struct{ Default string }
		Runs   struct {
			Steps []struct {
				Run string
				Env map[string]string
			}
		}
	}
	testkit.NoError(j.t, yaml.Unmarshal([]byte(testkit.Read(j.t, "../../action.yml")), &action))
	testkit.Equal(j.t, "steps, since another action may change the job", len(action.Runs.Steps), 1)
	step := action.Runs.Steps[0]
	inputReference := regexp.MustCompile(`^\${{ inputs\.(\w+) }}$`)
	var variables []string
	for name, expression := range step.Env {
		input := inputReference.FindStringSubmatch(expression)[1]
		variables = append(variables, name+"="+cmp.Or(inputs[input], action.Inputs[input].Default))
	}
	j.bash(step.Run, code, variables...)
}

func TestTheActionGatesAndLeavesTheJobAsItWas(t *testing.T) {
	url, _ := harness.Serve(t)
	j := newJob(t)
	j.write("a $(b).yaml", "url: http://prod.test/x\ncalls: 5")
	before := j.modTimes()
	for threshold, want := range map[string]struct {
		code int
		mark string
	}{
		"success>=99%":    {0, "✅ passed"},
		"amplification>2": {1, "❌ failed"},
	} {
		files := map[string]string{}
		for _, name := range []string{"GITHUB_STEP_SUMMARY", "GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_ENV"} {
			files[name] = testkit.File(t, name, "")
			j.variables = append(j.variables, name+"="+files[name])
		}
		inputs := map[string]string{
			"scenario":   "a $(b).yaml",
			"url":        url,
			"thresholds": "\n" + threshold + "\n",
			"output":     "out dir",
		}
		j.runAction(inputs, want.code)
		testkit.Contains(t, testkit.Read(t, files["GITHUB_STEP_SUMMARY"]), want.mark)
		testkit.Equal(t, "outputs", testkit.Read(t, files["GITHUB_OUTPUT"]), "result=out dir/result.json\n")
		testkit.Equal(t, "PATH left for later steps", testkit.Read(t, files["GITHUB_PATH"]), "")
		testkit.Equal(t, "variables left for later steps", testkit.Read(t, files["GITHUB_ENV"]), "")
	}
	testkit.NoError(t, os.RemoveAll(filepath.Join(j.workspace, "out dir")))
	testkit.Equal(t, "the workspace", j.modTimes(), before)
}

func TestTheGitLabExampleRuns(t *testing.T) {
	manual := testkit.Read(t, "../../docs/ci.md")
	example := regexp.MustCompile("(?s)## GitLab.*?```yaml\n(.*?)```").FindStringSubmatch(manual)[1]
	var pipeline struct{ Load struct{ Script []string } }
	testkit.NoError(t, yaml.Unmarshal([]byte(example), &pipeline))
	url, _ := harness.Serve(t)
	j := newJob(t)
	j.write("load.yaml", "url: "+url+"\ncalls: 5\nthresholds: [amplification>2]")
	j.bash(strings.Join(pipeline.Load.Script, "\n"), 1)
	testkit.Contains(t, testkit.Read(t, filepath.Join(j.workspace, "junit.xml")), `">amplification&gt;2: measured 1`)
}
