package schedule

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"stampede/internal/result"
)

// Shard is one of Count interleaved slices of a load. The zero value is the whole.
type Shard struct {
	Index, Count int
	// Clients, if not zero, is how many clients there are that must each stay whole.
	Clients int
}

// ParseShard reads I/N.
func ParseShard(text string) (Shard, error) {
	left, right, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(strings.TrimSpace(left))
	count, countErr := strconv.Atoi(strings.TrimSpace(right))
	switch {
	case indexErr != nil || countErr != nil || index < 0 || count < 1:
		return Shard{}, errors.New("write which shard and of how many, as in 0/4")
	case count > result.MaxShards:
		return Shard{}, fmt.Errorf("that is more than the limit of %d shards", result.MaxShards)
	case index >= count:
		return Shard{}, fmt.Errorf("shards count from 0, so these are 0/%[1]d to %[2]d/%[1]d", count, count-1)
	}
	return Shard{Index: index, Count: count}, nil
}

// ClientOf says which of so many clients makes the nth call, or runs the nth loop.
func ClientOf(n int64, clients int) int64 { return max(n, -n) % int64(clients) }

// Owns reports whether the nth call of an open loop, or the nth loop of a closed one, is this shard's.
func (s Shard) Owns(n int64) bool {
	if s.Count < 2 {
		return true
	}
	if s.Clients > 0 {
		n = ClientOf(n, s.Clients)
	}
	return ClientOf(n, s.Count) == int64(s.Index)
}

// Part is this shard's part of a total. The parts add up to it.
func (s Shard) Part(total int64) int64 {
	count := int64(max(1, s.Count))
	return (total + count - 1 - int64(s.Index)) / count
}

// Owned is how many of the first n calls or loops are this shard's.
func (s Shard) Owned(n int64) int64 {
	if clients := int64(s.Clients); clients > 0 {
		return n/clients*s.Part(clients) + s.Part(n%clients)
	}
	return s.Part(n)
}
