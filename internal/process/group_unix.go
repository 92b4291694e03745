//go:build unix

package process

import (
	"os"
	"os/exec"
	"syscall"
)

// Isolate gives a command a process group, so that Ctrl-C does not reach it and KillTree reaches its children.
func Isolate(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

// KillTree ends an isolated process and its children.
func KillTree(p *os.Process) { _ = syscall.Kill(-p.Pid, syscall.SIGKILL) }
