package kube

import (
	"context"
	"io"
	"os/exec"
	"sync"
	"time"

	"stampede/internal/process"
)

// attachment is a pod's standard input and output, through kubectl attach. It implements fleet.Link.
type attachment struct {
	io.Reader
	io.WriteCloser
	job    *Job
	pod    string
	cmd    *exec.Cmd
	stderr process.Tail
	closed sync.Once
}

func (j *Job) attach(pod string) (a *attachment, err error) {
	cmd := j.command(context.Background(), "attach", pod, "--container="+ownContainer, "--stdin", "--quiet")
	a = &attachment{job: j, pod: pod, cmd: cmd}
	process.Isolate(a.cmd) // after Ctrl-C, the pod still has its result to send
	a.cmd.Stderr = &a.stderr
	a.WriteCloser, err = a.cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	a.Reader, err = a.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	return a, a.cmd.Start()
}

// Close closes the pod's standard input, which makes stampede exit there.
func (a *attachment) Close() error {
	a.closed.Do(func() {
		_ = a.WriteCloser.Close()
		kill := time.AfterFunc(3*time.Second, func() { process.KillTree(a.cmd.Process) })
		defer kill.Stop()
		_ = a.cmd.Wait()
	})
	return nil
}

// LossReason implements fleet.Link.
func (a *attachment) LossReason() string {
	_ = a.Close()
	return a.job.lossReason(a.pod, lastLine(a.stderr.String()))
}
