//go:build unix

package main

import (
	"regexp"
	"strings"
	"syscall"
	"testing"

	"stampede/internal/testkit"
)

func TestServeRunsUntilSIGTERM(t *testing.T) {
	upstream := newTarget(t, answering(201))
	p := program(t, "serve", "--listen", "0", "--admin", "0", "--upstream", upstream.URL, "--fault", "hang:at=1ms")
	testkit.NoError(t, p.Start())
	testkit.Eventually(t, "the link", func() bool { return strings.Contains(p.stdout.String(), "Watch it live") })
	url := regexp.MustCompile(`http://127\.0\.0\.1:\d+`).FindString(p.stdout.String())

	file, _ := measured(t, 0, "run", url, "-n", "3", "--rate", "4", "--timeout", "1s")
	testkit.Equal(t, "outcomes", file.Runs[0].Attempts.Outcomes, map[string]int64{"201": 1, "timeout": 2})
	testkit.NoError(t, p.Process.Signal(syscall.SIGTERM))
	testkit.Equal(t, "exit code", p.exitCode(), 0)
}
