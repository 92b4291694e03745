//go:build unix

package files

import (
	"os"
	"path/filepath"
	"testing"

	"stampede/internal/testkit"
)

func TestWriteKeepsALinkAndTheFilesPermissions(t *testing.T) {
	path := testkit.File(t, "real", "old")
	testkit.NoError(t, os.Chmod(path, 0o640))
	link := filepath.Join(t.TempDir(), "link")
	testkit.NoError(t, os.Symlink(path, link))

	testkit.NoError(t, Write(link, writing("new", nil)))
	testkit.Equal(t, "contents", testkit.Read(t, path), "new")
	info, err := os.Stat(path)
	testkit.NoError(t, err)
	testkit.Equal(t, "permissions", info.Mode().Perm(), 0o640)
}
