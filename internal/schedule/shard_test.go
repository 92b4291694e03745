package schedule

import (
	"cmp"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"stampede/internal/testkit"
)

func TestShardsPartitionTheScheduleAndKeepClientsWhole(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		load := Load{
			Stages:   []Stage{{From: 50, To: rapid.Float64Range(0, 200).Draw(r, "rate"), Length: time.Second}},
			Poisson:  rapid.Bool().Draw(r, "poisson"),
			Herd:     rapid.IntRange(0, 30).Draw(r, "herd"),
			Calls:    rapid.Int64Range(0, 100).Draw(r, "calls"),
			Duration: time.Second,
			Warmup:   200 * time.Millisecond,
		}
		count := rapid.IntRange(1, 7).Draw(r, "shards")
		clients := rapid.SampledFrom([]int{0, count, count + 1, 20}).Draw(r, "clients")
		const seed = 7
		whole := slots(load, seed)
		shardOfClient := map[int64]int{}
		var pooled []Slot
		var herd int
		for index := range count {
			load.Shard = Shard{Index: index, Count: count, Clients: clients}
			herd += load.OwnHerd()
			for _, slot := range slots(load, seed) {
				pooled = append(pooled, slot)
				if clients == 0 {
					continue
				}
				client := ClientOf(slot.Number, clients)
				if _, seen := shardOfClient[client]; !seen {
					shardOfClient[client] = index
				}
				testkit.Equal(t, "a client's shard", index, shardOfClient[client])
			}
		}
		byNumber := func(a, b Slot) int { return cmp.Compare(a.Number, b.Number) }
		slices.SortFunc(whole, byNumber)
		slices.SortFunc(pooled, byNumber)
		testkit.Equal(t, "calls", pooled, whole)
		testkit.Equal(t, "herd", herd, load.Herd)
	})
}
