package kube

import (
	"context"
	"io"
	"os/exec"
	"sync"
	"time"

	"stampede/internal/process"
)

// attachment is a pod's standard input and output, by way of the API server.
type attachment struct {
	io.Reader
	io.WriteCloser
	job    *Job
	pod    string
	cmd    *exec.Cmd
	said   process.Tail
	closed sync.Once
}

func (j *Job) attach(pod string) (a *attachment, err error) {
	cmd := j.command(context.Background(), "attach", pod, "--container="+ownContainer, "--stdin", "--quiet")
	a = &attachment{job: j, pod: pod, cmd: cmd}
	process.Isolate(a.cmd) // after Ctrl-C, the pod still has its result to send
	a.cmd.Stderr = &a.said
	if a.WriteCloser, err = a.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	if a.Reader, err = a.cmd.StdoutPipe(); err != nil {
		return nil, err
	}
	return a, a.cmd.Start()
}

// Close ends the pod's input, and with that its stampede.
func (a *attachment) Close() error {
	a.closed.Do(func() {
		_ = a.WriteCloser.Close()
		defer time.AfterFunc(3*time.Second, func() { process.KillTree(a.cmd.Process) }).Stop()
		_ = a.cmd.Wait()
	})
	return nil
}

// Why implements fleet.Link.
func (a *attachment) Why() string {
	_ = a.Close()
	return a.job.whyLost(a.pod, lastLine(a.said.String()))
}
