package result

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"stampede/internal/human"
)

// MaxShards bounds the parts that one load is split into.
const MaxShards = 10_000

// Shards says which slices of a load a file holds.
type Shards struct {
	Count   int       `json:"count"`
	StartAt time.Time `json:"start_at,omitzero"`
	// Origins holds the first five that the load went to, masked as in reports. It is empty for the bundled fault server.
	// Fingerprints leave origins out, and shards that went to different ones must not be merged.
	Origins []string `json:"origins,omitempty"`
	// Merged is false in the file that one shard wrote, and true once shards have been analysed as one run.
	Merged bool   `json:"merged"`
	Parts  []Part `json:"parts"`
}

// Part is one shard.
type Part struct {
	Index       int  `json:"index"`
	Interrupted bool `json:"interrupted,omitempty"`
	// ClockOffsetMS is how far its clock was ahead, give or take ClockErrorMS, where that was measured.
	ClockOffsetMS *float64 `json:"clock_offset_ms"`
	ClockErrorMS  *float64 `json:"clock_error_ms"`
}

func (s *Shards) check() error {
	isOutOfRange := func(p Part) bool { return p.Index < 0 || p.Index >= s.Count }
	if s.Count > MaxShards || len(s.Parts) == 0 || slices.ContainsFunc(s.Parts, isOutOfRange) {
		return errors.New("the numbers of its shards are out of range")
	}
	return nil
}

// Incomplete reports whether a merged result lacks a shard, or has one that was interrupted. s may be nil.
func (s *Shards) Incomplete() bool {
	missing, interrupted := s.lacking()
	return len(missing)+len(interrupted) > 0
}

// Gap is a sentence that names the shards that make a result Incomplete. It is empty if none does.
func (s *Shards) Gap() string {
	switch missing, interrupted := s.lacking(); {
	case len(missing) > 0:
		return s.subject(missing, "is", "are") + " missing"
	case len(interrupted) > 0:
		return s.subject(interrupted, "was", "were") + " stopped early"
	}
	return ""
}

// lacking returns the indexes of the shards that a merged result lacks wholly, and in part.
func (s *Shards) lacking() (missing, interrupted []int) {
	if s == nil || !s.Merged {
		return nil, nil
	}
	present := make([]bool, s.Count)
	for _, part := range s.Parts {
		present[part.Index] = true
		if part.Interrupted {
			interrupted = append(interrupted, part.Index)
		}
	}
	for index := range present {
		if !present[index] {
			missing = append(missing, index)
		}
	}
	return missing, interrupted
}

// subject starts a sentence about some shards, as in "shards 1 and 3 of 4 are".
func (s *Shards) subject(indexes []int, verb, pluralVerb string) string {
	const mostNamed = 8
	if len(indexes) == 1 {
		return fmt.Sprintf("shard %d of %d %s", indexes[0], s.Count, verb)
	}
	var names []string
	for _, index := range indexes[:min(mostNamed, len(indexes))] {
		names = append(names, strconv.Itoa(index))
	}
	if len(indexes) > mostNamed {
		names = append(names, human.Plural(len(indexes)-mostNamed, "other"))
	}
	return fmt.Sprintf("shards %s of %d %s", human.List(names), s.Count, pluralVerb)
}

// StartSpread is the time from the first shard's start to the last one's.
func (r *Run) StartSpread() time.Duration {
	if len(r.ShardStarts) == 0 {
		return 0
	}
	first := slices.MinFunc(r.ShardStarts, time.Time.Compare)
	last := slices.MaxFunc(r.ShardStarts, time.Time.Compare)
	return last.Sub(first)
}
