package schedule

import (
	"cmp"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"stampede/internal/testkit"
)

func slotsOf(load Load) (slots []Slot) {
	for open := NewOpen(load, 7); ; {
		slot, ok := open.Next()
		if !ok {
			return slots
		}
		slots = append(slots, slot)
	}
}

func TestShardsPartitionTheScheduleAndKeepClientsWhole(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		load := Load{
			Stages: []Stage{{50, rapid.Float64Range(0, 200).Draw(r, "rate"), time.Second}}, Poisson: rapid.Bool().Draw(r, "poisson"),
			Herd: rapid.IntRange(0, 30).Draw(r, "herd"), Calls: rapid.Int64Range(0, 100).Draw(r, "calls"), Duration: time.Second, Warmup: 200 * time.Millisecond,
		}
		count := rapid.IntRange(1, 7).Draw(r, "shards")
		clients := rapid.SampledFrom([]int{0, count, count + 1, 20}).Draw(r, "clients")
		whole, homes := slotsOf(load), map[int64]int{}
		var pooled []Slot
		var herd int
		for index := range count {
			load.Shard = Shard{index, count, clients}
			herd += load.OwnHerd()
			for _, slot := range slotsOf(load) {
				if pooled = append(pooled, slot); clients > 0 {
					client := ClientOf(slot.Number, clients)
					homes[client] = cmp.Or(homes[client], index+1)
					testkit.Equal(t, "a client's shard", index+1, homes[client])
				}
			}
		}
		for _, slots := range [][]Slot{whole, pooled} {
			slices.SortFunc(slots, func(a, b Slot) int { return cmp.Compare(a.Number, b.Number) })
		}
		testkit.Equal(t, "calls", pooled, whole)
		testkit.Equal(t, "herd", herd, load.Herd)
	})
}
