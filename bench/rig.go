package main

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"

	"stampede/internal/result"
)

// The cores that processes are pinned to.
const (
	generatorCore = "0"
	serverCore    = "1"
	bothCores     = "0,1"
)

// installCommands says how to get each program that a suite may need.
var installCommands = map[string]string{
	"h2load":  "apt-get install nghttp2-client",
	"hey":     "go install github.com/rakyll/hey@v0.1.4",
	"nginx":   "apt-get install nginx-light",
	"script":  "apt-get install bsdutils",
	"taskset": "apt-get install util-linux",
	"vegeta":  "go install github.com/tsenart/vegeta/v12@v12.13.0",
	"wrk":     "apt-get install wrk",
}

// rig is a scratch folder, and the processes that a suite has started.
type rig struct {
	dir       string
	servers   []*exec.Cmd
	missed    []string // the figures that missed their goals
	secureURL string   // of the last nginx started
}

func newRig() *rig {
	dir := must(os.MkdirTemp("", "stampede-bench"))
	return &rig{dir: dir}
}

func (r *rig) close() {
	r.stopAll()
	_ = os.RemoveAll(r.dir)
}

func (r *rig) stopAll() {
	for _, server := range r.servers {
		_ = server.Process.Signal(syscall.SIGTERM)
		_ = server.Wait()
	}
	r.servers = nil
}

func (r *rig) need(programs ...string) {
	var missing []string
	for _, program := range append(programs, "taskset") {
		if _, err := exec.LookPath(program); err != nil {
			missing = append(missing, fmt.Sprintf("  %s (%s)", program, installCommands[program]))
		}
	}
	if len(missing) > 0 {
		panic("this suite needs, on PATH:\n" + strings.Join(missing, "\n"))
	}
}

// file writes a file in the scratch folder, and returns its path.
func (r *rig) file(name, content string) string {
	path := filepath.Join(r.dir, name)
	check(os.WriteFile(path, []byte(content), 0o600))
	return path
}

// pinned returns a command that runs only on the given cores.
func pinned(cores string, command ...string) *exec.Cmd {
	return exec.Command("taskset", append([]string{"-c", cores}, command...)...)
}

// start runs a server until the suite ends, and waits for it to listen.
func (r *rig) start(address string, server *exec.Cmd) {
	check(server.Start())
	r.servers = append(r.servers, server)
	for range 500 {
		if conn, err := net.Dial("tcp", address); err == nil {
			_ = conn.Close()
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	panic(fmt.Sprintf("%v did not start", server.Args))
}

func freeAddress() string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	return listener.Addr().String()
}

// usage is what a finished process printed and used.
type usage struct {
	output   string
	exitCode int
	cpu      float64 // seconds, user and system
	wall     float64 // seconds
	peakMB   float64
}

// measure runs cmd, which must succeed.
func measure(cmd *exec.Cmd) usage { return measureExit(cmd, 0) }

// measureExit runs cmd, which must exit with one of the codes.
func measureExit(cmd *exec.Cmd, codes ...int) usage {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	// A child's peak memory starts out as its parent's, so bring that down first.
	debug.FreeOSMemory()
	check(os.WriteFile("/proc/self/clear_refs", []byte("5"), 0))
	began := time.Now()
	err := cmd.Run()
	if err != nil && !slices.Contains(codes, cmd.ProcessState.ExitCode()) {
		panic(fmt.Sprintf("%v: %v\n%s", cmd.Args, err, stderr.String()))
	}
	state := cmd.ProcessState
	return usage{
		output:   stdout.String(),
		exitCode: state.ExitCode(),
		wall:     time.Since(began).Seconds(),
		cpu:      (state.UserTime() + state.SystemTime()).Seconds(),
		peakMB:   peakMB(state),
	}
}

// stampede runs a command that makes a result, and reads that.
func (r *rig) stampede(cores string, args ...string) (*result.File, usage) {
	path := filepath.Join(r.dir, rand.Text()+".json")
	defer os.Remove(path)
	command := slices.Concat([]string{*stampede}, args, []string{"-o", path})
	used := measure(pinned(cores, command...))
	return readResult(path), used
}

func readResult(path string) *result.File { return must(result.Parse(must(os.ReadFile(path)))) }
