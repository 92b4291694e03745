// Package install gets stampede as a stranger would. It needs git, tar and sha256sum.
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
	for name, script := range map[string]string{
		"go install": `cd clone && GOBIN=$PWD/../bin go install ./cmd/stampede && cd ..`,
		"make dist": `make -C clone dist && (cd clone/dist && sha256sum --check SHA256SUMS)
			mkdir bin && tar -xzf clone/dist/*.tar.gz -C bin --strip-components 1`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cmd := exec.CommandContext(t.Context(), "sh", "-ec", `git clone -q "file://$0" clone
				`+script+`
				rm -rf clone && mkdir empty && cd empty && ../bin/stampede version && ../bin/stampede demo --quiet`, root)
			cmd.Dir, cmd.Env = t.TempDir(), append(os.Environ(), "PLATFORMS=linux/"+runtime.GOARCH)
			testkit.Contains(t, harness.Run(t, cmd, 0), "result format 1", "did best")
		})
	}
}
