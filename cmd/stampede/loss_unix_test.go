//go:build unix

package main

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"stampede/internal/testkit"
)

func TestALogThatNothingReadsHoldsUpNeitherTheLoadNorTheResult(t *testing.T) {
	t.Parallel()
	pipe := filepath.Join(t.TempDir(), "log")
	testkit.NoError(t, syscall.Mkfifo(pipe, 0o600))
	stalled, err := os.OpenFile(pipe, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	testkit.NoError(t, err)
	defer stalled.Close()
	file, _ := measured(t, exitNoAnswer, "run", "--fault", "delay:time=0s", "-c", "2", "-n", "2000", "--log", pipe)
	testkit.Equal(t, "succeeded", file.Runs[0].Calls.Succeeded, 2000)
}

func TestAnOutputKeepsItsMode(t *testing.T) {
	for _, mode := range []os.FileMode{0o600, 0o664} {
		path := testkit.File(t, "r.md", "earlier")
		testkit.NoError(t, os.Chmod(path, mode))
		stampede(t, 0, "report", format1, "-o", path)
		info, err := os.Stat(path)
		testkit.NoError(t, err)
		testkit.Equal(t, "mode", info.Mode(), mode)
		testkit.Equal(t, "whether it was written", info.Size() > 100, true)
	}
}

func TestAFileOnStandardInputIsNotWrittenOver(t *testing.T) {
	t.Parallel()
	path := testkit.File(t, "targets.json", `{"url": "/x", "method": "GET"}`)
	input, err := os.Open(path)
	testkit.NoError(t, err)
	defer input.Close()
	p := program(t, "run", testkit.ClosedAddress(), "--targets", "-", "-o", path)
	p.Stdin = input
	testkit.NoError(t, p.Start())
	testkit.Equal(t, "exit code", p.exitCode(), exitUsage)
	testkit.Contains(t, p.stderr.String(), "already reads or writes")
}
