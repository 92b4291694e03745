package retry

import (
	"cmp"
	"math"
	"net/http"

	"stampede/internal/outcome"
)

// NoBudget is the value of Options.Budget that turns off a preset's own budget.
const NoBudget = -1.0

// token is the unit of a budget. Counting millionths in integers keeps ten
// earnings of 10% equal to one token, which floats do not.
const token = 1_000_000

// Budget is a token bucket for each client: successful calls earn tokens, and retries cost them.
type Budget struct {
	size        int64
	earn        int64 // for each successful call
	cost        int64 // of each retry
	timeoutCost int64 // replaces cost after a timeout, unless it is zero
	costOf429   int64 // replaces cost after a 429, unless it is zero

	earnsAfterRetries bool // a call earns even if it needed retries
	refunds           bool // a success gives back what the last retry cost
	// throttles is gRPC's rule: every failure that could be retried costs, and
	// retries stop while the bucket is half empty.
	throttles bool
}

// newBudget returns the budget that the options ask for, or else the preset's. It returns nil if there is none.
func newBudget(o Options, ofPreset *Budget) *Budget {
	var budget Budget
	switch {
	case o.Budget == nil && ofPreset != nil:
		budget = *ofPreset
	case o.Budget == nil, *o.Budget == NoBudget:
		return nil
	default:
		budget = Budget{
			size:              10 * token,
			earn:              int64(math.Round(*o.Budget * token)),
			cost:              token,
			earnsAfterRetries: true,
		}
	}
	if o.Tokens > 0 {
		budget.size = int64(o.Tokens) * token
	}
	return &budget
}

func (b *Budget) costAfter(o outcome.Outcome) int64 {
	switch o {
	case outcome.Timeout:
		return cmp.Or(b.timeoutCost, b.cost)
	case http.StatusTooManyRequests:
		return cmp.Or(b.costOf429, b.cost)
	}
	return b.cost
}

// bucket is one client's budget. It counts the tokens that are spent, so that its zero value is full.
type bucket struct{ spent int64 }

func (b *bucket) recordSuccess(budget *Budget, call *Call) {
	if call.Attempts == 1 || budget.earnsAfterRetries {
		b.spent -= budget.earn
	}
	if call.Attempts > 1 && budget.refunds {
		b.spent -= budget.costAfter(call.lastFailure)
	}
	b.spent = max(0, b.spent)
}

// recordFailure counts a failure that could be retried, whether or not it will be.
func (b *bucket) recordFailure(budget *Budget) {
	if budget.throttles {
		b.spent = min(budget.size, b.spent+budget.cost)
	}
}

// take pays for a retry after the given outcome. It returns false if the budget does not allow one.
func (b *bucket) take(budget *Budget, after outcome.Outcome) bool {
	if budget.throttles {
		return 2*b.spent < budget.size
	}
	cost := budget.costAfter(after)
	if b.spent+cost > budget.size {
		return false
	}
	b.spent += cost
	return true
}
