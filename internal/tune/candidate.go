package tune

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"stampede/internal/retry"
	"stampede/internal/spec"
)

const ms = time.Millisecond

// The values that the search tries. Neighbours in each list are alike.
var (
	strategies = []string{"fixed", "exponential", "equal", "full", "jittered", "decorrelated"}
	bases      = []time.Duration{10 * ms, 25 * ms, 50 * ms, 100 * ms, 250 * ms, 500 * ms, time.Second, 2 * time.Second, 4 * time.Second, 8 * time.Second}
	caps       = []time.Duration{25 * ms, 50 * ms, 100 * ms, 250 * ms, 500 * ms, time.Second, 2 * time.Second, 5 * time.Second, 10 * time.Second, 30 * time.Second}
	retries    = []int{1, 2, 3, 4, 5, 6, 8, 12, 20}
	budgets    = []string{"", "100%", "50%", "20%", "10%", "5%"}
	hintModes  = []retry.HintMode{retry.AddHint, retry.ExactHint, retry.IgnoreHint}
)

// candidate is a policy of the search. It holds an index into each list.
type candidate [dimensions]int

const (
	byStrategy = iota
	byBase
	byCap
	byRetries
	byBudget
	byHint
	dimensions
)

func (c candidate) strategy() string    { return strategies[c[byStrategy]] }
func (c candidate) base() time.Duration { return bases[c[byBase]] }
func (c candidate) retries() int        { return retries[c[byRetries]] }
func (c candidate) jitters() bool       { return c[byStrategy] > 1 }

// cap is no higher than the waits reach, so that like policies have one name.
func (c candidate) cap() time.Duration {
	if c.strategy() == "decorrelated" { // which a lower cap would rob of its jitter
		return max(3*c.base(), caps[c[byCap]])
	}
	return min(max(c.base(), caps[c[byCap]]), c.base()<<(c.retries()-1))
}

func (c candidate) text(habits []string) string {
	keys := []string{"base=" + spec.FormatDuration(c.base()), "cap=" + spec.FormatDuration(c.cap())}
	if c.strategy() == "fixed" {
		keys = []string{"delay=" + spec.FormatDuration(c.base())}
	}
	keys = append(keys, "retries="+strconv.Itoa(c.retries()))
	if c[byHint] > 0 {
		keys = append(keys, "retry-after="+string(hintModes[c[byHint]]))
	}
	if c[byBudget] > 0 {
		keys = append(keys, "budget="+budgets[c[byBudget]])
	}
	return spec.Join(c.strategy(), slices.Concat(keys, habits))
}

// space is how many values each dimension has.
type space candidate

// newSpace leaves Retry-After alone unless the server sends it.
func newSpace(hinted bool) space {
	s := space{len(strategies), len(bases), len(caps), len(retries), len(budgets), 1}
	if hinted {
		s[byHint] = len(hintModes)
	}
	return s
}

// landmarks span the space, so that no seed's draws miss a whole region of it.
func landmarks() (all []candidate) {
	for base := len(bases) - 1; base >= 0; base -= 2 {
		for _, most := range []int{1, 4, len(retries) - 1} {
			for _, budget := range []string{"", "10%"} {
				all = append(all, candidate{slices.Index(strategies, "equal"), base, min(base+3, len(caps)-1), most, slices.Index(budgets, budget)})
			}
		}
	}
	return all
}

func (s space) draw(random *rand.Rand) (c candidate) {
	for d, size := range s {
		c[d] = random.IntN(size)
	}
	if random.IntN(2) == 0 { // having no budget is half of the question
		c[byBudget] = 0
	}
	for caps[c[byCap]] < c.base() {
		c[byCap] = random.IntN(len(caps))
	}
	return c
}

// neighbours differ from c in one dimension: by any amount if that has no
// order, and otherwise by a step or two.
func (s space) neighbours(c candidate) (all []candidate) {
	for d, size := range s {
		for value := range size {
			if near := max(value-c[d], c[d]-value) <= 2; value != c[d] && (near || d == byStrategy || d == byBudget) {
				other := c
				other[d] = value
				all = append(all, other)
			}
		}
	}
	return all
}
