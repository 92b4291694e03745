package diff

import (
	"fmt"
	"slices"
	"strings"

	"stampede/internal/human"
	"stampede/internal/result"
)

// finding says the answer in one sentence.
func (d *Diff) finding() string {
	names, more := human.List(d.withStanding(d.Standing)), 0
	for _, c := range d.Comparisons {
		more = max(more, c.MoreRuns)
	}
	switch {
	case d.Standing == result.Passed && (d.withStanding(NotJudged) != nil || d.Added != nil):
		return "pass: no figure that could be judged is worse by its margin."
	case d.Standing == result.Passed:
		return "pass: no figure is worse by its margin."
	case d.Standing == result.Failed:
		return "regressed: the candidate is worse by more than the margin in " + names + "."
	case slices.ContainsFunc(d.Comparisons, func(c Comparison) bool { return c.badRuns }):
		return "inconclusive: the candidate was down or far worse in some runs; see the notes."
	case more == 0 || !d.MayPass():
		return "inconclusive: these runs cannot be judged; see the notes."
	case more > 200:
		return "inconclusive: the change in " + names + " is too close to the margin for more runs to settle."
	}
	return fmt.Sprintf("inconclusive: %s may or may not be past the margin; about %s a side would settle it.", names, human.Plural(more, "more run"))
}

// withStanding names the figures that have a standing, those of a request together.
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
