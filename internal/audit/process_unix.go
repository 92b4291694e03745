//go:build unix

package audit

import (
	"os"
	"os/exec"
	"syscall"
)

// isolate gives a command a process group, so that killTree reaches its children.
func isolate(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

func killTree(p *os.Process) { _ = syscall.Kill(-p.Pid, syscall.SIGKILL) }
