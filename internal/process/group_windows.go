package process

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// Isolate gives a command a process group, so that Ctrl-C does not reach it.
func Isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// KillTree ends a process and its children.
func KillTree(p *os.Process) {
	_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(p.Pid)).Run()
	_ = p.Kill()
}
