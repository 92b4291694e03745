// Package install installs stampede as a new user would. It needs git, tar and sha256sum.
package install

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"stampede/internal/testkit"
	"stampede/test/harness"
)

func TestACloneInstallsAndAnArchiveUnpacks(t *testing.T) {
	root, err := filepath.Abs("../..")
	testkit.NoError(t, err)
	for name, install := range map[string]string{
		"go install": `cd clone && GOBIN=$PWD/../bin go install ./cmd/stampede && cd ..`,
		"make dist": `make -C clone dist && (cd clone/dist && sha256sum --check SHA256SUMS)
			mkdir bin && tar -xzf clone/dist/*.tar.gz -C bin --strip-components 1`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const clone = `git clone -q "file://$0" clone`
			const runWithoutSource = `rm -rf clone && mkdir empty && cd empty && ` +
				`../bin/stampede version && ../bin/stampede demo --quiet`
			script := clone + "\n" + install + "\n" + runWithoutSource
			cmd := exec.CommandContext(t.Context(), "sh", "-ec", script, root)
			cmd.Dir = t.TempDir()
			cmd.Env = append(os.Environ(), "PLATFORMS=linux/"+runtime.GOARCH)
			testkit.Contains(t, harness.Run(t, cmd, 0), "result format 2", "did best")
		})
	}
}
