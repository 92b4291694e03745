package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"stampede/internal/human"
	"stampede/internal/result"
)

// Tally writes counts by name, with the commonest first: "200 ×950, 503 ×50".
func Tally(counts map[string]int64) string {
	var items []string
	for _, name := range commonestFirst(counts) {
		items = append(items, name+" ×"+human.Count(counts[name]))
	}
	return strings.Join(items, ", ")
}

func commonestFirst(counts map[string]int64) []string {
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b))
	})
}

// callEndings says how calls ended: "950 succeeded, 50 failed".
func callEndings(calls result.Calls) string {
	items := human.Lines{human.Count(calls.Succeeded) + " succeeded"}
	items.Add(calls.Failed > 0, "%s failed", human.Count(calls.Failed))
	items.Add(calls.Dropped > 0, "%s dropped", human.Count(calls.Dropped))
	items.Add(calls.Cancelled > 0, "%s cancelled", human.Count(calls.Cancelled))
	return strings.Join(items, ", ")
}
