package request

import (
	"fmt"
	"strings"
	"testing"

	"stampede/internal/testkit"
)

// weightedSet has the requests /a, /b and so on, with the given weights.
func weightedSet(t *testing.T, weights ...int) *Set {
	t.Helper()
	var requests []Request
	for i, weight := range weights {
		r := newGet(fmt.Sprintf("/%c", 'a'+i))
		r.Weight = weight
		requests = append(requests, r)
	}
	return mustCompile(t, "a.test", requests...)
}

// callOrder returns the letter of each request that the first calls make.
func callOrder(set *Set, calls int64) string {
	var order []byte
	for call := range calls {
		order = append(order, draftOf(set, call).Target[1])
	}
	return string(order)
}

func TestRequestsOfEqualWeightTakeTurns(t *testing.T) {
	testkit.Equal(t, "order", callOrder(weightedSet(t, 5, 5, 5), 7), "abcabca")
}

func TestEachRequestGetsExactlyItsShare(t *testing.T) {
	for _, weights := range [][]int{{7, 2, 1}, {1, 2}, {0, 3}, {6, 4, 2}, {50, 30, 19, 1}} {
		total := 0
		for _, weight := range weights {
			total += max(1, weight)
		}
		order := callOrder(weightedSet(t, weights...), int64(total))
		for i, weight := range weights {
			calls := strings.Count(order, string(rune('a'+i)))
			testkit.Equal(t, fmt.Sprint("calls of request ", i, " in ", weights), calls, max(1, weight))
		}
	}
}

func TestWeightedRequestsAreMixed(t *testing.T) {
	if order := callOrder(weightedSet(t, 50, 51), 101); strings.Contains(order, "aaaa") || strings.Contains(order, "bbbb") {
		t.Errorf("the requests come in long runs: %s", order)
	}
}

func TestAfterContinuesWhereARunStopped(t *testing.T) {
	set := weightedSet(t, 7, 2, 1)
	whole := callOrder(set, 10)
	testkit.Equal(t, "the second run", callOrder(set.After(1).After(3), 6), whole[4:])
	testkit.Equal(t, "the original set", callOrder(set, 10), whole)
}

func TestEveryRequestIsSentWithEveryRow(t *testing.T) {
	set := mustCompile(t, "a.test", newGet("/a{{data.n}}"), newGet("/b{{data.n}}"))
	set.Rows = [][]string{{"1"}, {"2"}, {"3"}, {"4"}}
	seen := map[string]bool{}
	for call := range int64(8) {
		seen[urlOf(set, call)] = true
	}
	testkit.Equal(t, "different URLs", len(seen), 8)
}
