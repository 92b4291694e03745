package audit

import (
	"cmp"
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"stampede/internal/process"
)

// program is the user's command.
type program struct {
	Options
	// starting lets only a few copies start up at once, since a busy machine
	// makes the others' timers late, and that would look like jitter.
	starting chan struct{}
	// cpu is the processor time that the latest run took, or zero before the first has ended.
	cpu atomic.Int64
}

// start begins a run against each probe, in order. It returns a function that waits for them.
func (p *program) start(ctx context.Context, probes []probe) (wait func() observations) {
	all := make(observations, len(probes))
	var running sync.WaitGroup
	for i, probe := range probes {
		p.starting <- struct{}{}
		running.Go(func() { all[i] = p.run(ctx, probe) })
	}
	return func() observations {
		running.Wait()
		return all
	}
}

// startAllowance is the longest that the next run waits for this one to make its first request.
// It is shorter for a program that uses little processor time, since that is asleep and not busy.
func (p *program) startAllowance() time.Duration {
	const (
		least = 400 * time.Millisecond
		most  = 2 * time.Second
	)
	cpu := cmp.Or(time.Duration(p.cpu.Load()), most)
	return min(max(least, 4*cpu), most)
}

// run runs the program once, against an endpoint of its own. The caller must have taken a place in p.starting.
func (p *program) run(ctx context.Context, probe probe) observation {
	started := sync.OnceFunc(func() { <-p.starting })
	defer started()
	allowance := time.AfterFunc(p.startAllowance(), started)
	defer allowance.Stop()
	if err := ctx.Err(); err != nil {
		return observation{probe: probe, err: err}
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return observation{probe: probe, err: err}
	}
	e := newEndpoint(probe)
	server := &http.Server{Handler: e, ErrorLog: log.New(io.Discard, "", 0)}
	go func() { _ = server.Serve(listener) }() // returns when closed
	defer server.Close()

	cmd := p.prepare("http://"+listener.Addr().String(), probe.method)
	readOutput, err := startWithOutput(cmd)
	if err != nil {
		return observation{probe: probe, err: err}
	}
	ctx, stop := context.WithCancel(ctx)
	exit := make(chan struct{})
	go func() {
		defer close(exit)
		waitForGroup(ctx, cmd)
	}()
	exited := p.watch(ctx, e, exit, started)
	o, _ := e.snapshot()
	process.KillTree(cmd.Process)
	stop()
	<-exit
	o.cpu = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	p.cpu.Store(int64(o.cpu))
	o.exited = exited
	o.exitCode = cmd.ProcessState.ExitCode()
	o.output = readOutput()
	return o
}

// startWithOutput starts a command, and returns a function that gives the end of its stderr once it is over.
// exec's own pipe would be closed when the command exits, and so kill a child that goes on writing to it.
func startWithOutput(cmd *exec.Cmd) (read func() string, err error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer writer.Close()
	cmd.Stderr = writer
	if err := cmd.Start(); err != nil {
		_ = reader.Close()
		return nil, err
	}
	var output process.Tail
	var copying sync.WaitGroup
	copying.Go(func() { _, _ = io.Copy(&output, reader) })
	return func() string {
		defer reader.Close()
		// A child that has left the process group may still hold the pipe.
		giveUp := time.AfterFunc(200*time.Millisecond, func() { _ = reader.Close() })
		defer giveUp.Stop()
		copying.Wait()
		return output.String()
	}, nil
}

// waitForGroup waits for a command, and then for its children, since one in the background may yet retry.
func waitForGroup(ctx context.Context, cmd *exec.Cmd) {
	const poll = 20 * time.Millisecond
	_ = cmd.Wait()
	for ctx.Err() == nil && groupRuns(cmd.Process.Pid) {
		time.Sleep(poll)
	}
}

// watch waits until there is nothing more to learn from a run, and reports whether the program exited.
func (p *program) watch(ctx context.Context, e *endpoint, exit <-chan struct{}, started func()) bool {
	limit := time.NewTimer(p.Limit)
	defer limit.Stop()
	for {
		select {
		case <-e.changed:
			started()
			o, enough := e.snapshot()
			if enough {
				return false
			}
			if len(o.arrivals) == 0 {
				continue
			}
			allowed := p.Limit
			if o.idleLimit > 0 && o.idle() {
				allowed = min(allowed, o.idleLimit)
			}
			limit.Reset(allowed - o.watched())
		case <-exit:
			return true
		case <-limit.C:
			return false
		case <-ctx.Done():
			return false
		}
	}
}

// prepare returns the command for one run. The program must reach the endpoint directly, and not through a proxy.
func (p *program) prepare(url, method string) *exec.Cmd {
	fill := strings.NewReplacer("{url}", url, "{method}", method)
	words := make([]string, len(p.Command))
	for i, word := range p.Command {
		words[i] = fill.Replace(word)
	}
	noProxy := strings.TrimPrefix(p.NoProxy+",127.0.0.1", ",")
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Env = slices.Concat(p.Env, []string{
		"STAMPEDE_URL=" + url,
		"STAMPEDE_METHOD=" + method,
		"NO_PROXY=" + noProxy,
		"no_proxy=" + noProxy,
	})
	process.Isolate(cmd)
	return cmd
}
