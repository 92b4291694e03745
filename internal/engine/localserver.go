package engine

import (
	"fmt"
	"net/url"
	"time"

	"stampede/internal/call"
	"stampede/internal/faultserver"
	"stampede/internal/human"
	"stampede/internal/result"
	"stampede/internal/scenario"
)

// quiesceLimit is how long the server may take to see the end of requests that their clients have ended.
const quiesceLimit = 200 * time.Millisecond

// localServer is a fault server on loopback that serves one run.
type localServer struct {
	*faultserver.Server
	address string
}

func startLocalServer(s *scenario.Scenario, timeout time.Duration) (*localServer, error) {
	config := faultserver.Config{Faults: s.Faults, Seed: s.Seed + uint64(s.Load.Shard.Index)}
	if !s.Bundled {
		origin := s.Requests.Origins[0]
		config.Upstream = &faultserver.Upstream{
			URL:       &url.URL{Scheme: origin.Scheme(), Host: origin.Address()},
			Transport: transportOf(s),
			KeepHost:  true,
			Timeout:   timeout,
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
	return &localServer{Server: server, address: listener.Addr().String()}, nil
}

// upstream is what the server has seen of the real target behind it, or nil if there is none.
func (l *localServer) upstream() *call.Reachability {
	if stats := l.UpstreamStats(); stats != nil {
		return &stats.Reachability
	}
	return nil
}

// addTo puts what the server saw into run, whose time zero is the given reading of the clock.
func (l *localServer) addTo(run *result.Run, zero time.Duration) {
	l.Quiesce(quiesceLimit)
	run.Server = new(l.Account())
	upstream := l.UpstreamStats()
	if upstream == nil {
		return
	}
	run.Attempts.Resent += l.Relay().Resent()
	run.Connections.ReuseStopped += l.Relay().Connections().ReuseStopped
	run.TargetFailed = run.Calls.Succeeded == 0 && time.Duration(upstream.LastDecided.Load()) >= zero
	if !run.HasNoAnswer() {
		noteNoAnswer(run, upstream.Silence())
	}
	if last := upstream.LastFailure.Load(); last != nil && !run.HasNoAnswer() {
		remark := fmt.Sprintf("The fault proxy, not the target, sent 502 for %s to which it could get no response (%v).",
			human.Plural(upstream.Failures.Load(), "attempt"), last)
		run.Remarks = append(run.Remarks, remark)
	}
}
