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

// room is how a scenario fits into the descriptors that this process may have.
type room struct {
	together int // runs at a time
	inFlight int // attempts at a time, in each run
}

func findRoom(s *scenario.Scenario, descriptors int) (room, error) {
	perAttempt := 1
	switch {
	case s.Bundled:
		perAttempt = 2 // both ends are in this process
	case len(s.Faults) > 0:
		perAttempt = 3 // and so is the proxy's connection onwards
	}
	if len(s.Requests.Origins) > 1 || s.Follow {
		descriptors -= transport.MaxParked
	}
	fits := func(runs int) int {
		connections := ((descriptors-spareDescriptors)/runs - sparePerRun) / perAttempt
		if s.Transport.HTTP2 && (s.Bundled || len(s.Faults) == 0) {
			return connections * cmp.Or(s.Transport.Streams, transport.DefaultStreams)
		}
		return connections
	}

	asked := askedInFlight(s)
	if fits(1) < max(1, asked) {
		return room{}, fmt.Errorf("%s in flight need %s file descriptors, and this process may have %s; lower -c or raise ulimit -n",
			human.Plural(max(1, asked), "attempt"), human.Count(max(1, asked)*perAttempt+spareDescriptors+sparePerRun), human.Count(descriptors))
	}
	// A guess at what a run will use: the herd, and a few seconds of the rate.
	likely := cmp.Or(asked, min(defaultInFlight, s.Load.OwnHerd()+int(s.Load.Shard.Owned(int64(4*s.Load.PeakRate())))))
	together := 1
	// Shards must agree on what runs when, whatever room each one has.
	for s.Bundled && !s.Once && s.Load.Shard.Count < 2 && together < len(s.Policies) && fits(together+1) >= max(1, likely) {
		together++
	}
	return room{together, cmp.Or(asked, min(defaultInFlight, fits(together)))}, nil
}

// askedInFlight is this shard's part of the user's -c, or zero if there is none.
func askedInFlight(s *scenario.Scenario) int {
	return max(int(s.Load.Shard.Part(int64(s.InFlight))), s.Load.OwnLoops())
}
