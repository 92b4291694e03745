package audit

import (
	"os"
	"os/exec"
	"strconv"
)

func isolate(*exec.Cmd) {}

func killTree(p *os.Process) {
	_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(p.Pid)).Run()
	_ = p.Kill()
}
