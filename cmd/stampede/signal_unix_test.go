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
	ossignal.Notify(make(chan os.Signal, 1), syscall.SIGHUP) // or under nohup, the program would inherit that it is ignored
	defer ossignal.Reset(syscall.SIGHUP)
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		server, path := newTarget(t, hanging), filepath.Join(t.TempDir(), "r.json")
		p := program(t, "run", server.URL, "--rate", "100", "-d", "1m", "--timeout", "1m", "-o", path)
		testkit.NoError(t, p.Start())
		testkit.Eventually(t, "load", func() bool { return server.count() >= 5 })
		testkit.NoError(t, p.Process.Signal(signal))
		testkit.Equal(t, "exit code", p.exitCode(), exitInterrupted)
		run := readResult(t, path).Runs[0]
		testkit.Equal(t, "partial, cancelled", []any{run.Partial, run.Calls.Cancelled}, []any{true, run.Calls.Scheduled})
		testkit.Contains(t, p.stdout.String(), "partial: interrupted")
	}
}

func TestTheSecondSignalExitsAtOnce(t *testing.T) {
	// Nothing reads the pipe, so only the second signal can end the process.
	server, pipe := newTarget(t, answering(200)), filepath.Join(t.TempDir(), "r.json")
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
	p.Path, p.Args = "/bin/sh", append([]string{"sh", "-c", `trap '' HUP; exec "$@"`, "sh"}, p.Args...)
	testkit.NoError(t, p.Start())
	testkit.Eventually(t, "load", func() bool { return server.count() > 0 })
	testkit.NoError(t, p.Process.Signal(syscall.SIGHUP))
	testkit.Equal(t, "exit code and calls", []int{p.exitCode(), server.count()}, []int{0, 50})
}
