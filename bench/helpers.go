package main

import (
	"os"
	"os/exec"
)

// helperVariable makes this program act as one of the helpers, so that each
// can be a process on a core of its own.
const helperVariable = "STAMPEDE_BENCH_HELPER"

var helpers = map[string]func(args []string) error{
	"spin":         spin,
	"arrivals":     serveArrivals,
	"bare-handler": serveBareHandler,
	"clientconn":   sendOnClientConn,
	"bare-proxy":   serveBareProxy,
}

// helperCommand returns a command that runs this program as the named helper, on the given cores.
func helperCommand(cores, name string, args ...string) *exec.Cmd {
	cmd := pinned(cores, append([]string{must(os.Executable())}, args...)...)
	cmd.Env = append(os.Environ(), helperVariable+"="+name)
	return cmd
}
