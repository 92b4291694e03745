package retry

import (
	"cmp"
	"math"
	"net/http"

	"stampede/internal/outcome"
	"stampede/internal/spec"
)

// token is the unit of a budget. Counting millionths in integers keeps ten
// earnings of 10% equal to one token, which floats do not.
const token = 1_000_000

// Budget is a token bucket per client: successful calls earn, and retries cost.
type Budget struct {
	size, earn                      int64
	cost, timeoutCost, throttleCost int64 // the last two, if not zero, in place of the first
	earnsAfterRetries               bool
	refunds                         bool // success gives back what the last retry cost
	// throttles is gRPC's rule: every failure that could be retried costs, and
	// retries stop while the bucket is half empty.
	throttles bool
}

func readBudget(s *spec.Spec, preset *Budget) *Budget {
	budget := Budget{size: 10 * token, cost: token, earnsAfterRetries: true}
	if preset != nil && !s.Has("budget") {
		budget = *preset
	}
	share := spec.Get(s, "budget", float64(budget.earn)/token, func(text string) (float64, error) {
		if text == "none" {
			return -1, nil
		}
		return spec.Share(text)
	})
	budget.earn, budget.size = int64(math.Round(share*token)), token*int64(spec.Get(s, "tokens", int(budget.size/token), spec.Int(1, 1_000_000)))
	if share >= 0 && (preset != nil || s.Has("budget")) {
		return &budget
	}
	if s.Has("tokens") {
		s.Refuse("tokens is the size of a budget; add budget=10%%")
	}
	return nil
}

func (b *Budget) costAfter(o outcome.Outcome) int64 {
	switch o {
	case outcome.Timeout:
		return cmp.Or(b.timeoutCost, b.cost)
	case http.StatusTooManyRequests:
		return cmp.Or(b.throttleCost, b.cost)
	}
	return b.cost
}

// bucket counts what is missing, so that its zero value is full.
type bucket struct{ spent int64 }

func (b *bucket) succeed(budget *Budget, call *Call) {
	if call.Attempts == 1 || budget.earnsAfterRetries {
		b.spent -= budget.earn
	}
	if call.Attempts > 1 && budget.refunds {
		b.spent -= budget.costAfter(call.lastFailure)
	}
	b.spent = max(0, b.spent)
}

// fail takes in a failure that could be retried, whether or not it will be.
func (b *bucket) fail(budget *Budget) {
	if budget.throttles {
		b.spent = min(budget.size, b.spent+budget.cost)
	}
}

func (b *bucket) allow(budget *Budget, after outcome.Outcome) bool {
	if budget.throttles {
		return 2*b.spent < budget.size
	}
	if b.spent+budget.costAfter(after) > budget.size {
		return false
	}
	b.spent += budget.costAfter(after)
	return true
}
