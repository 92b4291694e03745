package runner

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"slices"
	"time"

	"stampede/internal/faultserver"
	"stampede/internal/human"
	"stampede/internal/result"
	"stampede/internal/scenario"
)

const maxFaultWindows = 1000

// localServer is a fault server on loopback that serves one run.
type localServer struct {
	*faultserver.Server
	scenario *scenario.Scenario
	address  string
	futile   error // why its upstream stopped the run
}

func startLocalServer(s *scenario.Scenario) (*localServer, error) {
	config := faultserver.Config{Faults: s.Faults, Seed: s.Seed}
	if origin := s.Requests.Origins[0]; !s.Bundled {
		config.Upstream = &faultserver.Upstream{URL: &url.URL{Scheme: origin.Scheme(), Host: net.JoinHostPort(origin.Host, origin.Port)}, Transport: s.Transport, KeepHost: true}
	}
	server, err := faultserver.New(config)
	if err != nil {
		return nil, err
	}
	listener, err := faultserver.Listen("127.0.0.1:0")
	if err != nil {
		server.Close()
		return nil, fmt.Errorf("starting the bundled server: %w", err)
	}
	server.Serve(listener)
	return &localServer{Server: server, scenario: s, address: listener.Addr().String()}, nil
}

// addTo puts the server's side of the story into run.
func (l *localServer) addTo(run *result.Run) {
	l.Quiesce(200 * time.Millisecond)
	run.Server = new(l.Account())
	run.FaultWindows = faultWindows(l.scenario, result.FromMS(max(run.DurationMS, run.LoadMS)))
	reach := l.Reach()
	if reach == nil {
		return
	}
	if err := cmp.Or(l.futile, reach.Silence()); err != nil {
		run.NoAnswer = err.Error()
	} else if last := reach.LastFailure.Load(); last != nil {
		run.Warnings = append(run.Warnings, fmt.Sprintf("The fault proxy, not the target, sent 502 for %s that it could not get answered (%v).",
			human.Plural(reach.Failures.Load(), "attempt"), last))
	}
}

// faultWindows returns the bursts that began before end, with overlaps joined.
func faultWindows(s *scenario.Scenario, end time.Duration) []result.Span {
	var bursts []result.Span
	for _, f := range s.Faults {
		// The faults' clock starts with the warm-up.
		for n, at := 0, f.At-s.Load.Warmup; f.For > 0 && at < end && n < maxFaultWindows; n, at = n+1, at+f.Every {
			if at+f.For > 0 {
				bursts = append(bursts, result.Span{FromMS: result.MS(max(0, at)), ToMS: result.MS(at + f.For)})
			}
			if f.Every == 0 {
				break
			}
		}
	}
	slices.SortFunc(bursts, func(a, b result.Span) int { return cmp.Compare(a.FromMS, b.FromMS) })
	joined := []result.Span{}
	for _, burst := range bursts {
		if last := len(joined) - 1; last >= 0 && burst.FromMS <= joined[last].ToMS {
			joined[last].ToMS = max(joined[last].ToMS, burst.ToMS)
		} else {
			joined = append(joined, burst)
		}
	}
	return joined
}
