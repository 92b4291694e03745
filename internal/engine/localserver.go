package engine

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"time"

	"stampede/internal/faultserver"
	"stampede/internal/human"
	"stampede/internal/result"
	"stampede/internal/scenario"
)

// localServer is a fault server on loopback that serves one run.
type localServer struct {
	*faultserver.Server
	scenario *scenario.Scenario
	address  string
	futile   error // why its upstream stopped the run
}

func startLocalServer(s *scenario.Scenario, timeout time.Duration) (*localServer, error) {
	config := faultserver.Config{Faults: s.Faults, Seed: s.Seed + uint64(s.Load.Shard.Index)}
	if origin := s.Requests.Origins[0]; !s.Bundled {
		config.Upstream = &faultserver.Upstream{
			URL:       &url.URL{Scheme: origin.Scheme(), Host: net.JoinHostPort(origin.Host, origin.Port)},
			Transport: transportOf(s), KeepHost: true, Timeout: timeout,
		}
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

// addTo puts the server's side of the story into run, whose time zero is the given reading of the clock.
func (l *localServer) addTo(run *result.Run, zero time.Duration) {
	l.Quiesce(200 * time.Millisecond)
	run.Server = new(l.Account())
	reach := l.Reach()
	if reach == nil {
		return
	}
	run.Attempts.Resent += l.Relay().Resent()
	run.Connections.ReuseStopped += l.Relay().Connections().ReuseStopped
	run.TargetFailed = run.Calls.Succeeded == 0 && time.Duration(reach.LastDecided.Load()) >= zero
	if err := cmp.Or(l.futile, reach.Silence()); err != nil {
		run.NoAnswer = err.Error()
		run.NoAnswerReason = result.TargetSilent
	} else if last := reach.LastFailure.Load(); last != nil {
		run.Remarks = append(run.Remarks, fmt.Sprintf("The fault proxy, not the target, sent 502 for %s that it could not get answered (%v).",
			human.Plural(reach.Failures.Load(), "attempt"), last))
	}
}
