//go:build unix

package main

import (
	"os"
	ossignal "os/signal"
	"path/filepath"
	"syscall"
	"testing"

	"stampede/internal/testkit"
)

func TestTheFirstSignalReportsAndSaves(t *testing.T) {
	// Under nohup, SIGHUP is ignored, and a child would inherit that. Handling it here gives the child the default.
	// That changes the whole process, so this test must not run in parallel.
	ossignal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	defer ossignal.Reset(syscall.SIGHUP)
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		server := newTarget(t, hanging)
		path := filepath.Join(t.TempDir(), "r.json")
		p := program(t, "run", server.URL, "--rate", "100", "-d", "1m", "--timeout", "1m", "-o", path)
		testkit.NoError(t, p.Start())
		testkit.Eventually(t, "load", func() bool { return server.count() >= 5 })
		testkit.NoError(t, p.Process.Signal(signal))
		testkit.Equal(t, "exit code", p.exitCode(), exitInterrupted)
		run := readResult(t, path).Runs[0]
		testkit.Equal(t, "partial", run.Partial, true)
		testkit.Equal(t, "cancelled", run.Calls.Cancelled, run.Calls.Scheduled)
		testkit.Contains(t, p.stdout.String(), "partial: interrupted")
	}
}

func TestTheSecondSignalExitsAtOnce(t *testing.T) {
	t.Parallel()
	server := newTarget(t, answering(200))
	// Nothing reads the pipe, so only the second signal can end the process.
	pipe := filepath.Join(t.TempDir(), "r.json")
	testkit.NoError(t, syscall.Mkfifo(pipe, 0o600))
	p := program(t, "run", server.URL, "-d", "1m", "-o", pipe)
	testkit.NoError(t, p.Start())
	testkit.Eventually(t, "load", func() bool { return server.count() > 0 })
	testkit.NoError(t, p.Process.Signal(os.Interrupt))
	testkit.NoError(t, p.Process.Signal(syscall.SIGTERM))
	testkit.Equal(t, "exit code", p.exitCode(), exitInterrupted)
}

func TestUnderNohupAHangUpDoesNotStopTheRun(t *testing.T) {
	t.Parallel()
	server := newTarget(t, answering(200))
	p := program(t, "run", server.URL, "-n", "50")
	// Start it as nohup would, with SIGHUP ignored.
	p.Path = "/bin/sh"
	p.Args = append([]string{"sh", "-c", `trap '' HUP; exec "$@"`, "sh"}, p.Args...)
	testkit.NoError(t, p.Start())
	testkit.Eventually(t, "load", func() bool { return server.count() > 0 })
	testkit.NoError(t, p.Process.Signal(syscall.SIGHUP))
	testkit.Equal(t, "exit code", p.exitCode(), 0)
	testkit.Equal(t, "calls", server.count(), 50)
}
