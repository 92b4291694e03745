package audit

import (
	"cmp"
	"context"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"stampede/internal/process"
)

// sighting is one run of the program against one probe.
type sighting struct {
	arrivals []arrival
	calls    int  // different ones, of which the arrivals are one
	exited   bool // by itself
	exitCode int
	output   string // the end of it
	err      error  // it could not be started
}

func (s sighting) retried() bool { return len(s.arrivals) > 1 }

// waits are the times from each answer to the next attempt.
func (s sighting) waits() []time.Duration {
	var waits []time.Duration
	for i := 1; i < len(s.arrivals); i++ {
		waits = append(waits, s.arrivals[i].came.Sub(s.arrivals[i-1].answered))
	}
	return waits
}

// program is the user's command.
type program struct {
	command []string
	limit   time.Duration
	after   int // as in probe
	// starting lets only a few copies start up at once, since a busy machine
	// makes the others' timers late, and that would look like jitter.
	starting chan struct{}
}

// watchAll runs the program against every probe at once.
func (p *program) watchAll(ctx context.Context, probes ...probe) []sighting {
	sightings := make([]sighting, len(probes))
	var running sync.WaitGroup
	for i, probe := range probes {
		p.starting <- struct{}{}
		running.Go(func() { sightings[i] = p.watch(ctx, probe) })
	}
	running.Wait()
	return sightings
}

// slowStart is how long a copy may keep the next from starting.
const slowStart = 2 * time.Second

func (p *program) watch(ctx context.Context, probe probe) (s sighting) {
	started := sync.OnceFunc(func() { <-p.starting })
	defer started()
	defer time.AfterFunc(slowStart, started).Stop()
	probe.after = p.after
	e, err := newEndpoint(probe)
	if err != nil || ctx.Err() != nil {
		return sighting{err: cmp.Or(err, ctx.Err())}
	}
	defer e.server.Close()

	cmd, output := p.prepare(e.url, cmp.Or(probe.method, http.MethodGet))
	if err := cmd.Start(); err != nil {
		return sighting{err: err}
	}
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()
	limit := time.NewTimer(p.limit)
	defer limit.Stop()
	for watching, called := true, false; watching; {
		select {
		case <-e.changed:
			if started(); !called {
				called = true
				limit.Reset(min(p.limit, cmp.Or(probe.patience, p.limit)))
			}
			arrivals, _ := e.seen()
			watching = len(arrivals) < probe.enough
		case <-exited:
			s.exited, watching = true, false
		case <-limit.C:
			watching = false
		case <-ctx.Done():
			watching = false
		}
	}
	process.KillTree(cmd.Process) // even after it has exited, for what it left running
	<-exited
	s.arrivals, s.calls = e.seen()
	s.exitCode, s.output = cmd.ProcessState.ExitCode(), output.String()
	return s
}

func (p *program) prepare(url, method string) (*exec.Cmd, *process.Tail) {
	fill := strings.NewReplacer("{url}", url, "{method}", method)
	words := make([]string, len(p.command))
	for i, word := range p.command {
		words[i] = fill.Replace(word)
	}
	cmd, output := exec.Command(words[0], words[1:]...), new(process.Tail)
	direct := strings.TrimPrefix(cmp.Or(os.Getenv("no_proxy"), os.Getenv("NO_PROXY"))+",127.0.0.1", ",")
	cmd.Env = append(os.Environ(), "STAMPEDE_URL="+url, "STAMPEDE_METHOD="+method, "NO_PROXY="+direct, "no_proxy="+direct)
	cmd.Stderr, cmd.WaitDelay = output, 200*time.Millisecond // a child of its own may hold the pipe
	process.Isolate(cmd)
	return cmd, output
}
