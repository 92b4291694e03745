package analysis

import (
	"slices"

	"stampede/internal/result"
)

// criteria are the figures that rank policies, in order of importance.
var criteria = []figure{byDoubleWrites, byVerdict, bySuccess, byAmplification, byP99}

// lead is a figure on which every winner did better than loser.
type lead struct {
	figure figure
	loser  *result.Run
}

// ranking is the outcome of a comparison.
type ranking struct {
	best []*result.Run
	// leads has at most one entry for each criterion, in their order. With none, best is every run.
	leads []lead
}

func rankRuns(runs []*result.Run) ranking {
	best := runs
	beaten := map[figure][]*result.Run{}
	for _, c := range criteria {
		isBeaten := func(run *result.Run) bool {
			return slices.ContainsFunc(best, func(rival *result.Run) bool { return c.beats(rival, run) })
		}
		beaten[c] = where(best, isBeaten)
		best = where(best, func(run *result.Run) bool { return !isBeaten(run) })
	}
	var leads []lead
	for _, c := range criteria {
		behindAll := where(beaten[c], func(loser *result.Run) bool {
			return !slices.ContainsFunc(best, func(winner *result.Run) bool { return !c.putsAhead(winner, loser) })
		})
		if len(behindAll) > 0 {
			leads = append(leads, lead{c, c.worst(behindAll)})
		}
	}
	if len(leads) == 0 {
		return ranking{best: runs}
	}
	return ranking{best, leads}
}

// beats reports whether a did so much better than b that b cannot be among the best.
func (f figure) beats(a, b *result.Run) bool {
	// Giving up is a cheap way to save attempts and time, so even a doubtful loss of success cancels such a gain.
	if f.isSaving() && bySuccess.favours(b, a) {
		return false
	}
	// In a closed loop, sleeping through the trouble is a cheap way to look successful.
	if f != byDoubleWrites && byGoodput.favours(b, a) && 2*a.Calls.Succeeded < b.Calls.Succeeded {
		return false
	}
	return f.putsAhead(a, b) && f.isSure(a, b)
}

// putsAhead is like favours, except that a better verdict counts only if it is Recovered.
func (f figure) putsAhead(a, b *result.Run) bool {
	return f.favours(a, b) && (f != byVerdict || *a.Analysis.Verdict == result.Recovered)
}

// isSaving reports whether a criterion is about what calls cost, and not about how they ended.
func (f figure) isSaving() bool { return f == byAmplification || f == byP99 }

// tradeOff is the figures on which rival did better than one of the best.
type tradeOff struct {
	rival, winner *result.Run
	figures       []figure
}

// rivalMostlyFailed reports whether the rival had under half of the winner's success.
// That needs saying, because failing is quick and cheap.
func (t tradeOff) rivalMostlyFailed() bool {
	return 2*value(t.rival.Analysis.Success) < value(t.winner.Analysis.Success)
}

// tradeOffs lists, once each, the figures on which any run did better than one of the best.
// The rival named for a figure is the most successful run that did better on it.
func tradeOffs(runs, best []*result.Run) []tradeOff {
	var all []tradeOff
	var named [figureCount]bool
	for _, rival := range slices.SortedStableFunc(slices.Values(runs), bySuccess.compare) {
		for f := range figureCount {
			behind := where(best, func(winner *result.Run) bool { return f.favours(rival, winner) })
			alreadySaid := named[f] || f == byP50 && named[byP99]
			if len(behind) == 0 || alreadySaid {
				continue
			}
			named[f] = true
			winner := f.worst(behind)
			at := slices.IndexFunc(all, func(t tradeOff) bool { return t.rival == rival && t.winner == winner })
			if at < 0 {
				at = len(all)
				all = append(all, tradeOff{rival: rival, winner: winner})
			}
			all[at].figures = append(all[at].figures, f)
		}
	}
	return all
}
