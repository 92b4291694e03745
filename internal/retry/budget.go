package retry

import (
	"math"

	"stampede/internal/spec"
)

// token is one retry's worth of budget. Counting millionths in integers keeps
// ten earnings of 10% equal to one token, which floats do not.
const token = 1_000_000

// Budget is a token bucket per client: a successful call earns a share of a
// token and a retry spends a whole one.
type Budget struct{ earn, size int64 }

func readBudget(s *spec.Spec) *Budget {
	share := spec.Get(s, "budget", 0, spec.Share)
	tokens := spec.Get(s, "tokens", 10, spec.Int(1, 1_000_000))
	if !s.Has("budget") {
		if s.Has("tokens") {
			s.Refuse("tokens is the size of a budget; add budget=10%%")
		}
		return nil
	}
	return &Budget{earn: int64(math.Round(share * token)), size: int64(tokens) * token}
}

// bucket counts what is missing, so that its zero value is full.
type bucket struct{ spent int64 }

func (b *bucket) earn(budget *Budget) { b.spent = max(0, b.spent-budget.earn) }

func (b *bucket) spend(budget *Budget) bool {
	if b.spent+token > budget.size {
		return false
	}
	b.spent += token
	return true
}
