// Package harness runs the built stampede for the suites that need more than Go.
package harness

import (
	"bufio"
	"bytes"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"stampede/internal/result"
	"stampede/internal/testkit"
)

// Binary is where make build puts stampede, seen from a suite's folder.
var Binary, _ = filepath.Abs("../../bin/stampede")

// Run runs a program that must exit with one of the codes, and returns all that it wrote.
func Run(t *testing.T, cmd *exec.Cmd, codes ...int) string {
	t.Helper()
	var output bytes.Buffer
	cmd.Stdout, cmd.Stderr = &output, &output
	err := cmd.Run()
	if !slices.Contains(codes, cmd.ProcessState.ExitCode()) {
		t.Fatalf("%q: %v, want an exit code in %v\n%s", cmd.Args, err, codes, &output)
	}
	return output.String()
}

// Stampede runs a command that must succeed.
func Stampede(t *testing.T, args ...string) string {
	t.Helper()
	return Run(t, exec.CommandContext(t.Context(), Binary, args...), 0)
}

// Measure runs a command that must succeed, and returns its result.
func Measure(t *testing.T, args ...string) *result.File {
	t.Helper()
	path := filepath.Join(t.TempDir(), "result.json")
	Stampede(t, append(args, "-o", path)...)
	return ReadResult(t, path)
}

// ReadResult opens a saved result, which must be whole.
func ReadResult(t *testing.T, path string) *result.File {
	t.Helper()
	file, err := result.Parse([]byte(testkit.Read(t, path)))
	testkit.NoError(t, err)
	return file
}

// Serve runs stampede serve until the test ends, and returns the links that it printed.
func Serve(t *testing.T, args ...string) (url, page string) {
	t.Helper()
	args = append([]string{"serve", "--listen", "0", "--admin", "0"}, args...)
	cmd := exec.CommandContext(t.Context(), Binary, args...)
	stdout, err := cmd.StdoutPipe()
	testkit.NoError(t, err)
	testkit.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	lines := bufio.NewScanner(stdout)
	link := regexp.MustCompile(`http://[^\s,]+`)
	linkOnNextLine := func() string {
		lines.Scan()
		return link.FindString(lines.Text())
	}
	url = linkOnNextLine()
	page = linkOnNextLine()
	return url, page
}
