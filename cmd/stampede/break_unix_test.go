//go:build unix

package main

import (
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"stampede/internal/testkit"
)

const okAnswer = "HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n"

func TestATargetThatIsKilledAndRestarted(t *testing.T) {
	t.Parallel()
	socket := filepath.Join(t.TempDir(), "s") // unlike a port, nothing else can take it in between
	var served atomic.Int64
	start := func() *http.Server {
		listener, err := net.Listen("unix", socket)
		testkit.NoError(t, err)
		server := &http.Server{Handler: http.HandlerFunc(func(http.ResponseWriter, *http.Request) { served.Add(1) })}
		go func() { _ = server.Serve(listener) }()
		t.Cleanup(func() { _ = server.Close() })
		return server
	}
	first := start()
	log, path := testkit.File(t, "log", ""), filepath.Join(t.TempDir(), "r.json")
	p := program(t, "run", "localhost", "--unix-socket", socket, "-c", "2", "--think", "1ms", "-d", "1h",
		"--retry", "fixed:delay=5ms,retries=unlimited", "--log", log, "-o", path)
	testkit.NoError(t, p.Start())
	testkit.Eventually(t, "load", func() bool { return served.Load() >= 20 })
	testkit.NoError(t, first.Close())
	testkit.Eventually(t, "a tenth attempt", func() bool { return strings.Contains(testkit.Read(t, log), `"attempt":10,`) })
	before := served.Load()
	start()
	testkit.Eventually(t, "load again", func() bool { return served.Load() >= before+20 })
	testkit.NoError(t, p.Process.Signal(os.Interrupt))
	testkit.Equal(t, "exit code", p.exitCode(), exitInterrupted)

	run := readResult(t, path).Runs[0]
	testkit.Equal(t, "failed", run.Calls.Failed, 0)
	testkit.Between(t, "retries", run.Attempts.Retries, 9, run.Attempts.Total)
	testkit.Between(t, "served", served.Load(), max(40, run.Calls.Succeeded), run.Attempts.Total)
}

func TestATargetThatResetsOrSendsGarbageAtRandom(t *testing.T) {
	t.Parallel()
	var arrived, answered atomic.Int64
	url := testkit.RawServer(t, func(c testkit.Conn) {
		for c.Next() != nil {
			switch random := rand.New(rand.NewPCG(1, uint64(arrived.Add(1)))); random.IntN(4) {
			case 0:
				_ = c.SetLinger(0)
				return
			case 1:
				noise := make([]byte, 1+random.IntN(5000))
				_, _ = rand.NewChaCha8([32]byte{byte(random.Int())}).Read(noise)
				c.Say(string(noise))
				return
			}
			answered.Add(1)
			c.Say(okAnswer)
		}
	})
	file, _ := measured(t, 0, "run", url, "-c", "8", "-n", "1000", "--retry", "fixed:delay=0s,retries=1")
	run := file.Runs[0]
	testkit.Equal(t, "attempts and successes",
		[]int64{run.Attempts.Total, run.Calls.Succeeded}, []int64{arrived.Load(), answered.Load()})
}

func TestATargetThatNeverReads(t *testing.T) {
	t.Parallel()
	url := testkit.RawServer(t, func(testkit.Conn) { <-t.Context().Done() })
	body := testkit.File(t, "body", strings.Repeat("x", 32<<20))
	file, _ := measured(t, 3, "run", url, "--herd", "3", "--timeout", "300ms", "--body", "@"+body)
	testkit.Equal(t, "attempts", file.Runs[0].Attempts.Total, 3)
	testkit.Contains(t, file.Finding, "the target never answered")
}

func TestAClosedStdoutLosesNoResult(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "r.json")
	reading, writing, err := os.Pipe()
	testkit.NoError(t, err)
	testkit.NoError(t, reading.Close())
	defer writing.Close()
	p := program(t, "run", "--fault", "delay:time=1ms", "--herd", "5", "-o", path)
	p.Stdout = writing
	testkit.NoError(t, p.Start())
	testkit.Equal(t, "exit code", p.exitCode(), exitNoAnswer)
	testkit.Contains(t, p.stderr.String(), "broken pipe")
	testkit.Equal(t, "succeeded", readResult(t, path).Runs[0].Calls.Succeeded, 5)
}

func TestAPauseIsNotBlamedOnTheTarget(t *testing.T) {
	t.Parallel()
	const timeout = 2 * time.Second
	paused := make(chan struct{})
	server := newTarget(t, func(_ http.ResponseWriter, r *http.Request) {
		select {
		case <-paused:
		case <-r.Context().Done():
		}
	})
	path := filepath.Join(t.TempDir(), "r.json")
	p := program(t, "run", server.URL, "-c", "10", "-n", "300", "--timeout", timeout.String(), "--threshold", "max<1s", "-o", path)
	testkit.NoError(t, p.Start())
	testkit.Eventually(t, "load", func() bool { return server.count() == 10 })
	testkit.NoError(t, p.Process.Signal(syscall.SIGSTOP))
	close(paused)
	time.Sleep(timeout + 500*time.Millisecond) // this is the pause itself; a longer one would do as well
	testkit.NoError(t, p.Process.Signal(syscall.SIGCONT))
	testkit.Equal(t, "exit code", p.exitCode(), exitNoAnswer)
	testkit.Contains(t, p.stderr.String(), "stampede itself was paused")
	run := readResult(t, path).Runs[0]
	testkit.Equal(t, "calls, failures and timeouts",
		[]int64{run.Calls.Scheduled, run.Calls.Failed, run.Attempts.Outcomes["timeout"]}, []int64{300, 0, 0})
}
