// Package audit learns how a program retries, by running it against an endpoint
// that fails and watching the requests that arrive.
//
// A probe is one way of failing, and an observation is one run of the program against
// one probe. A survey chooses the probes and collects the observations as evidence.
// All that follows is pure: the evidence is judged, a policy is fitted to the waits,
// and the findings are put into words.
//
// In this package, a hint is a Retry-After header, and a copy is one of several runs
// that are given the same failure.
package audit

import (
	"context"
	"runtime"
	"sync"
	"time"
)

// DefaultLimit is how long each run is watched, unless the user says otherwise.
const DefaultLimit = 20 * time.Second

// Options says which program to audit, and how.
type Options struct {
	// Command is the program and its arguments, in which {url} and {method} are replaced.
	Command []string
	// Env is the program's environment, as "NAME=value" entries. Run adds its own variables.
	Env []string
	// NoProxy is the user's NO_PROXY list, to which Run adds the endpoint's address.
	NoProxy string
	// Limit is the longest that a run of the program may last after its first request.
	Limit time.Duration
	// Progress is called with a line of text as each stage begins.
	Progress func(line string)
}

// Run audits a program. No process that it starts outlives it.
func Run(ctx context.Context, options Options) (*Report, error) {
	killOrphans := adoptOrphans()
	defer killOrphans()
	var meter noiseMeter
	var metering sync.WaitGroup
	defer metering.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	metering.Go(func() { meter.run(ctx) })

	p := &program{Options: options, starting: make(chan struct{}, max(1, runtime.GOMAXPROCS(0)-1))}
	s := survey{
		command:   options.Command,
		limit:     options.Limit,
		start:     func(probes ...probe) func() observations { return p.start(ctx, probes) },
		readNoise: meter.read,
		progress:  options.Progress,
	}
	seen, err := s.gather()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, err
	}
	return seen.judge()
}
