package action

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"stampede/internal/testkit"
	"stampede/test/harness"
)

// job is a CI job in which every Go setting would break stampede's build, if the build inherited it.
type job struct {
	t         *testing.T
	workspace string
	variables []string
}

func goEnv(t *testing.T, name string) string {
	t.Helper()
	return strings.TrimSpace(harness.Run(t, exec.Command("go", "env", name), 0))
}

func newJob(t *testing.T) *job {
	t.Helper()
	home := t.TempDir()
	j := &job{t: t, workspace: t.TempDir()}
	source := filepath.Join(j.workspace, "stampede")
	for _, folder := range []string{"cmd", "internal", "scripts"} {
		testkit.NoError(t, os.CopyFS(filepath.Join(source, folder), os.DirFS("../../"+folder)))
	}
	j.write("stampede/go.mod", testkit.Read(t, "../../go.mod"))
	j.write("stampede/go.sum", testkit.Read(t, "../../go.sum"))
	j.write("go.mod", "module theirs\ngo 1.99")
	j.write("go.work", "go 1.99\nuse .")
	j.write("vendor/modules.txt", "## workspace")
	j.write(".git/HEAD", "which git cannot read")
	// The modules that make build has fetched serve as the proxy.
	j.write("go.env", "GOFLAGS=-mod=vendor\nGOARCH=wasm\nGOPROXY=file://"+goEnv(t, "GOMODCACHE")+"/cache/download")
	j.variables = []string{
		"PATH=" + os.Getenv("PATH"),
		"HOME=" + home,
		"RUNNER_TEMP=" + home,
		"GITHUB_ACTION_PATH=" + source,
		"GOENV=" + j.workspace + "/go.env",
		"GOPATH=" + j.workspace + "/.go",
		"GOCACHE=" + j.workspace + "/.cache",
		"GOFLAGS=-mod=vendor -buildvcs=true",
		"GOOS=plan9",
		"GOARCH=arm",
		"GOEXPERIMENT=unknown",
		"GOTOOLCHAIN=go1.21.0",
		"GOROOT=/nowhere",
		"CGO_ENABLED=1",
		"CC=false",
	}
	// A warm cache saves minutes.
	testkit.NoError(t, os.Mkdir(filepath.Join(home, "stampede-build"), 0o700))
	testkit.NoError(t, os.Symlink(goEnv(t, "GOCACHE"), filepath.Join(home, "stampede-build/cache")))
	return j
}

func (j *job) write(name, text string) {
	j.t.Helper()
	path := filepath.Join(j.workspace, name)
	testkit.NoError(j.t, os.MkdirAll(filepath.Dir(path), 0o700))
	testkit.NoError(j.t, os.WriteFile(path, []byte(text+"\n"), 0o600))
}

// bash runs a script that must exit with code.
func (j *job) bash(script string, code int, variables ...string) string {
	j.t.Helper()
	cmd := exec.CommandContext(j.t.Context(), "bash", "-eo", "pipefail", "-c", script)
	cmd.Dir = j.workspace
	cmd.Env = slices.Concat(j.variables, variables)
	return harness.Run(j.t, cmd, code)
}

// modTimes returns when each file of the workspace was last changed.
func (j *job) modTimes() map[string]time.Time {
	j.t.Helper()
	changed := map[string]time.Time{}
	testkit.NoError(j.t, filepath.Walk(j.workspace, func(path string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			changed[path] = info.ModTime()
		}
		return err
	}))
	return changed
}
