package diff

import (
	"fmt"
	"slices"
	"strings"

	"stampede/internal/human"
	"stampede/internal/result"
)

// mostRunsToAdvise is the most extra runs that are worth asking for.
const mostRunsToAdvise = 200

// finding states the outcome in one sentence.
func (d *Diff) finding() string {
	names := human.List(d.withStanding(d.Standing))
	var more int
	for _, c := range d.Comparisons {
		more = max(more, c.MoreRuns)
	}
	switch {
	case d.Standing == result.Passed && (d.withStanding(NotJudged) != nil || d.Added != nil):
		return "pass: no figure that could be judged is worse by more than its margin."
	case d.Standing == result.Passed:
		return "pass: no figure is worse by more than its margin."
	case d.Standing == result.Failed:
		return "regressed: the candidate is worse by more than the margin in " + names + "."
	case slices.ContainsFunc(d.Comparisons, func(c Comparison) bool { return c.badRuns }):
		return "inconclusive: the candidate was down or far worse in some runs; see the notes."
	case more == 0 || !d.mayPass():
		return "inconclusive: these runs cannot be judged; see the notes."
	case more > mostRunsToAdvise:
		return "inconclusive: the change in " + names + " is too close to the margin for more runs to settle."
	}
	return fmt.Sprintf("inconclusive: %s may or may not be past the margin; about %s on each side would probably settle it.",
		names, human.Plural(more, "more run"))
}

// withStanding names the figures that have a standing. It groups those of each request.
func (d *Diff) withStanding(standing result.Standing) (names []string) {
	for _, c := range d.Comparisons {
		found := figuresThatAre(standing, c.Changes)
		for _, request := range c.Requests {
			if own := figuresThatAre(standing, request.Changes); own != nil {
				found = append(found, request.Name+" ("+strings.Join(own, ", ")+")")
			}
		}
		names = append(names, slices.DeleteFunc(found, func(name string) bool { return slices.Contains(names, name) })...)
	}
	const most = 8
	if len(names) > most+1 {
		return append(names[:most], fmt.Sprint(len(names)-most, " more"))
	}
	return names
}
