package action

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"stampede/internal/testkit"
)

// fakeToolchain returns a zipped toolchain module, whose go command only prints its arguments.
func fakeToolchain(t *testing.T, version string) []byte {
	t.Helper()
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	header := &zip.FileHeader{Name: "golang.org/toolchain@" + version + "/bin/go"}
	header.SetMode(0o755)
	program, err := archive.CreateHeader(header)
	testkit.NoError(t, err)
	_, err = io.WriteString(program, "#!/bin/sh\necho downloaded go \"$@\"\n")
	testkit.NoError(t, err)
	testkit.NoError(t, archive.Close())
	return packed.Bytes()
}

func TestAJobWithNoUsableGoGetsOnlyAVerifiedOne(t *testing.T) {
	version := "v0.0.1-go1.99.0." + runtime.GOOS + "-" + runtime.GOARCH
	module := fakeToolchain(t, version)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write(module)
	}))
	defer proxy.Close()
	brokenGo := testkit.File(t, "go", "#!/bin/sh\nexit 1\n")
	testkit.NoError(t, os.Chmod(brokenGo, 0o700))
	j := newJob(t)
	j.variables = append(j.variables, "GOPROXY="+proxy.URL+",direct", "PATH="+filepath.Dir(brokenGo)+":"+os.Getenv("PATH"))
	const build = "bash stampede/scripts/build.sh ~/build"

	testkit.Contains(t, j.bash(build, 2), "does not match scripts/go.sha256")
	j.write("stampede/scripts/go.sha256", fmt.Sprintf("%x  %s.zip", sha256.Sum256(module), version))
	testkit.Contains(t, j.bash(build, 0), "downloaded go build")
}
