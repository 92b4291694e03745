package engine

import (
	"cmp"
	"fmt"

	"stampede/internal/human"
	"stampede/internal/scenario"
	"stampede/internal/transport"
)

const (
	defaultInFlight = 10_000
	// spareDescriptors is for files, pollers, listeners and name lookups.
	spareDescriptors = 32
	sparePerRun      = 8
)

// concurrency is how much of a scenario can go on at once.
type concurrency struct {
	runs     int // at a time
	inFlight int // attempts at a time, in each run
}

// fitDescriptors works out the concurrency that so many file descriptors allow.
func fitDescriptors(s *scenario.Scenario, descriptors int) (concurrency, error) {
	if len(s.Requests.Origins) > 1 || s.FollowRedirects {
		descriptors -= transport.MaxIdleConns
	}
	perAttempt := descriptorsPerAttempt(s)
	inFlightFor := func(runs int) int {
		connections := ((descriptors-spareDescriptors)/runs - sparePerRun) / perAttempt
		proxied := len(s.Faults) > 0 && !s.Bundled
		if s.Transport.HTTP2 && !proxied {
			return connections * cmp.Or(s.Transport.Streams, transport.DefaultStreams)
		}
		return connections
	}

	asked := askedInFlight(s)
	if least := max(1, asked); inFlightFor(1) < least {
		needed := least*perAttempt + spareDescriptors + sparePerRun
		return concurrency{}, fmt.Errorf(
			"%s in flight need %s file descriptors, and this process may have %s; lower -c or raise ulimit -n",
			human.Plural(least, "attempt"), human.Count(needed), human.Count(descriptors))
	}
	runs := 1
	// Policies that share a real target must take turns. Shards must agree on what runs when, whatever each one's limit.
	if s.Bundled && !s.Once && s.Load.Shard.Count < 2 {
		likely := max(1, cmp.Or(asked, likelyInFlight(s)))
		for runs < len(s.Policies) && inFlightFor(runs+1) >= likely {
			runs++
		}
	}
	return concurrency{runs: runs, inFlight: cmp.Or(asked, min(defaultInFlight, inFlightFor(runs)))}, nil
}

func descriptorsPerAttempt(s *scenario.Scenario) int {
	switch {
	case s.Bundled:
		return 2 // both ends are in this process
	case len(s.Faults) > 0:
		return 3 // and so is the proxy's connection onwards
	}
	return 1
}

// askedInFlight is this shard's part of the user's -c, or zero if there is none.
func askedInFlight(s *scenario.Scenario) int {
	return max(int(s.Load.Shard.Part(int64(s.MaxInFlight))), s.Load.OwnLoops())
}

// likelyInFlight guesses what a run will use: the herd, and a few seconds of the rate.
func likelyInFlight(s *scenario.Scenario) int {
	const seconds = 4
	ofRate := s.Load.Shard.Owned(int64(seconds * s.Load.PeakRate()))
	return min(defaultInFlight, s.Load.OwnHerd()+int(ofRate))
}
