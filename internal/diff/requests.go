package diff

import (
	"math"
	"slices"
	"strings"

	"stampede/internal/human"
	"stampede/internal/result"
)

// NotJudged is the standing of a request's figure that has too few calls to
// pass, and did not regress. It does not affect the standing of the diff.
const NotJudged result.Standing = "not judged"

// Request is how one named request moved, over all its runs together.
type Request struct {
	Name string `json:"name"`
	// Standing is that of the worst figure that could be judged.
	Standing result.Standing `json:"standing"`
	Changes  []Change        `json:"changes"`
}

var requestFigures = append(slices.Clone(percentiles[:3]), success, amplification)

// compareRequests gates each request by itself, since a whole run's percentiles do not show a rare one.
func (c *comparer) compareRequests() {
	shared := c.trials.all[candidate][0].shared // with the candidate's names for them
	r := risks{low: requestsRisk / float64(len(shared)*len(requestFigures)), high: risk}
	for n, request := range shared {
		c.Requests = append(c.Requests, c.compareRequest(request.Name, nthShared(n), r))
	}
	c.noteNotJudged()
}

func (c *comparer) compareRequest(name string, pick scope, r risks) Request {
	request := Request{Name: name, Standing: NotJudged}
	timed := pick.timedSamples(c.trials.timed)
	counted := pick.samples(c.trials.counted)
	timedPools := [2]sample{pooled(timed[baseline]), pooled(timed[candidate])}
	for _, f := range requestFigures {
		samples, pools := timed, timedPools
		if f.absolute {
			samples = counted
			pools = [2]sample{total(counted[baseline]), total(counted[candidate])}
		}
		change := Change{Figure: f.name, Baseline: human.None, Candidate: human.None, Standing: NotJudged}
		if bothHaveSome(samples) && min(pools[baseline].timed, pools[candidate].timed) >= f.fewestPooled() {
			change = c.judgePooled(f, samples, pools, r)
		}
		if change.Standing != result.Failed && c.checkForBadRuns(f, pick, f.name+" of "+name) {
			change.Standing = result.Unknown
		}
		request.Changes = append(request.Changes, change)
		request.Standing = worse(request.Standing, change.Standing)
	}
	return request
}

// fewestPooled is the fewest calls of a side from which a figure says anything.
func (f figure) fewestPooled() int64 {
	switch f.percentile {
	case 0:
		return 0
	case 50:
		return 3
	}
	return f.callsFor(5)
}

// judgePooled bounds a change twice: by the calls of all runs together, and by how much runs vary. Both must agree.
func (c *comparer) judgePooled(f figure, samples [2][]sample, pools [2]sample, r risks) Change {
	byCalls := c.boundByCalls(f, samples, pools, r)
	var byRuns interval
	if f.absolute { // an outage in one run is a regression, though the others do not agree
		byRuns = c.method.boundSuccess(samples, r)
		byRuns.low = byCalls.low
	} else {
		byRuns = c.method.bound(f, samples, r)
	}
	m := f.move(f.of(pools[baseline]), f.of(pools[candidate]), byCalls.covering(byRuns), c.margins)

	// A request is too rare to judge if comparing the baseline with itself gives an interval wider than the margin.
	baselineTwice := [2][]sample{samples[baseline], samples[baseline]}
	unchanged := c.boundByCalls(f, baselineTwice, [2]sample{pools[baseline], pools[baseline]}, r)
	isFrequent := unchanged.high-unchanged.low <= m.limit
	switch standing := m.standing(); {
	case standing != result.Unknown:
		return m.change(standing)
	case byCalls.low > m.limit, isFrequent && byCalls.high > m.limit:
		c.MoreRuns = max(c.MoreRuns, m.moreRuns(min(len(samples[baseline]), len(samples[candidate]))))
		return m.change(result.Unknown)
	}
	return m.change(NotJudged)
}

func (c *comparer) boundByCalls(f figure, samples [2][]sample, pools [2]sample, r risks) interval {
	switch {
	case f.absolute:
		return c.method.boundFailures(samples, r)
	case f.percentile > 0:
		return percentileChange(pools[baseline], pools[candidate], f.percentile, r)
	}
	var variance float64
	for _, s := range pools {
		calls := max(1, s.firstTries)
		mean := s.amplification()
		// One more retry is allowed for, since a few calls that made none do not show that none ever does.
		variance += max(0, (s.retrySquares+1)/calls-(mean-1)*(mean-1)) / (calls * mean * mean)
	}
	change := f.cost(pools[candidate]) - f.cost(pools[baseline])
	standardError := math.Sqrt(variance)
	return interval{change, change - normalScore(r.low)*standardError, change + normalScore(r.high)*standardError}
}

// noteNotJudged names what could not be judged, putting together the requests that lack the same figures.
func (c *comparer) noteNotJudged() {
	var groups []string
	names := map[string][]string{}
	var unsent []string
	for n, request := range c.Requests {
		figures := figuresThatAre(NotJudged, request.Changes)
		group := human.List(figures) + " of "
		switch {
		case figures == nil:
			continue
		case !bothHaveSome(nthShared(n).samples(c.trials.all)):
			unsent = append(unsent, request.Name)
			continue
		case len(figures) == len(requestFigures):
			group = ""
		}
		if names[group] == nil {
			groups = append(groups, group)
		}
		names[group] = append(names[group], request.Name)
	}
	for i, group := range groups {
		groups[i] = group + human.List(names[group])
	}
	if unsent != nil {
		c.note("Not judged, since the load was too short to send it even once: %s.", human.List(unsent))
	}
	if groups != nil {
		c.note("Not judged, since there were too few calls or runs: %s.", strings.Join(groups, "; "))
	}
}

func figuresThatAre(standing result.Standing, changes []Change) (figures []string) {
	for _, change := range changes {
		if change.Standing == standing {
			figures = append(figures, change.Figure)
		}
	}
	return figures
}
