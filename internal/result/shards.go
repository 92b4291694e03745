package result

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"stampede/internal/human"
	"stampede/internal/schedule"
)

// Shards says which slices of a load a file holds.
type Shards struct {
	Count   int       `json:"count"`
	StartAt time.Time `json:"start_at,omitzero"`
	// Merged is false for what one shard wrote, which stands for no more than itself.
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
	if s.Count > schedule.MaxShards || len(s.Parts) == 0 || slices.ContainsFunc(s.Parts, func(p Part) bool { return p.Index < 0 || p.Index >= s.Count }) {
		return errors.New("its shards are impossible")
	}
	return nil
}

// Gap says which shards a merged result lacks, in whole or in part, or is empty.
func (s *Shards) Gap() string {
	if s == nil || !s.Merged {
		return ""
	}
	present := make([]bool, s.Count)
	var missing, stopped []int
	for _, part := range s.Parts {
		if present[part.Index] = true; part.Interrupted {
			stopped = append(stopped, part.Index)
		}
	}
	for index, is := range present {
		if !is {
			missing = append(missing, index)
		}
	}
	switch {
	case missing != nil:
		return s.name(missing, "is", "are") + " missing"
	case stopped != nil:
		return s.name(stopped, "was", "were") + " stopped early"
	}
	return ""
}

func (s *Shards) name(indexes []int, verb, pluralVerb string) string {
	const most = 8
	if len(indexes) == 1 {
		return fmt.Sprintf("shard %d of %d %s", indexes[0], s.Count, verb)
	}
	var names []string
	for _, index := range indexes[:min(most, len(indexes))] {
		names = append(names, strconv.Itoa(index))
	}
	if len(indexes) > most {
		names = append(names, human.Plural(len(indexes)-most, "other"))
	}
	return fmt.Sprintf("shards %s of %d %s", human.List(names), s.Count, pluralVerb)
}

// StartSpread is the time from the first shard's start to the last one's.
func (r *Run) StartSpread() time.Duration {
	if len(r.ShardStarts) == 0 {
		return 0
	}
	return slices.MaxFunc(r.ShardStarts, time.Time.Compare).Sub(slices.MinFunc(r.ShardStarts, time.Time.Compare))
}
