package analysis

import (
	"slices"

	"stampede/internal/result"
)

// standing is how a comparison came out.
type standing int

const (
	won standing = iota
	tied
	undecided // the policies differ, but none is clearly ahead
	allFailed
)

// comparison holds the claims that can be made of several runs.
type comparison struct {
	runs     []*result.Run
	standing standing
	ranking
	tradeOffs []tradeOff

	// These two describe the loser of the first lead.
	loserInStep bool
	loserEnding ending // if that lead is on success

	unlimited  []*result.Run // of the best, those with no limit on attempts; or every run, if all are so
	inStep     []*result.Run // of the best
	wroteTwice []*result.Run // of the best
	cameEarly  []*result.Run // of the best, those that did not wait for Retry-After

	noneRetried bool // so the policies were not put to the test
	callsDiffer bool // the policies made numbers of calls that are over 10% apart
	fixedIsFine bool
}

func compare(runs []*result.Run) comparison {
	c := comparison{runs: runs, standing: allFailed, ranking: ranking{best: runs}}
	if slices.ContainsFunc(runs, func(run *result.Run) bool { return value(run.Analysis.Success) > 0 }) {
		c.ranking = rankRuns(runs)
		c.tradeOffs = tradeOffs(runs, c.best)
		c.standing = c.judge()
	}
	c.unlimited = where(runs, isUnlimited)
	if len(c.unlimited) < len(runs) {
		c.unlimited = where(c.best, isUnlimited)
	}
	c.inStep = where(c.best, isInStep)
	c.wroteTwice = where(c.best, func(run *result.Run) bool { return writesTwice(run) > 0 })
	c.cameEarly = where(c.best, func(run *result.Run) bool { return earlyRetries(run) > 0 })
	c.noneRetried = !slices.ContainsFunc(runs, hasRetried)
	fewest, most := callRange(runs)
	c.callsDiffer = 10*most > 11*fewest
	c.fixedIsFine = !slices.ContainsFunc(runs, (*result.Run).HasShortfall) &&
		slices.ContainsFunc(c.best, c.isFineWithFixedDelay)
	if c.standing == won {
		first := c.leads[0]
		if first.figure == bySuccess {
			c.loserEnding = commonEnding(first.loser)
		}
		c.loserInStep = len(c.inStep) == 0 && isInStep(first.loser)
	}
	return c
}

func (c comparison) judge() standing {
	inStep := len(where(c.runs, isInStep))
	onlySomeInStep := 0 < inStep && inStep < len(c.runs)
	switch {
	case len(c.leads) > 0:
		return won
	case len(c.tradeOffs) > 0 || onlySomeInStep:
		return undecided
	}
	return tied
}

// isFineWithFixedDelay reports whether run retried at a fixed delay, at no cost that a policy with other waits avoided.
func (c comparison) isFineWithFixedDelay(run *result.Run) bool {
	retried := where(c.runs, hasRetried)
	hasRival := len(where(retried, isFixed)) < len(retried)
	if !isFixed(run) || !hasRetried(run) || !hasRival {
		return false
	}
	harmless := !isInStep(run) && !isUnlimited(run) && writesTwice(run) == 0 && earlyRetries(run) == 0
	return harmless && value(run.Analysis.Success) == 1 && len(tradeOffs(c.runs, []*result.Run{run})) == 0
}

func callRange(runs []*result.Run) (fewest, most int64) {
	fewest = runs[0].Calls.Scheduled
	for _, run := range runs {
		fewest = min(fewest, run.Calls.Scheduled)
		most = max(most, run.Calls.Scheduled)
	}
	return fewest, most
}
