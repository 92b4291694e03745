package audit

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"stampede/internal/human"
	"stampede/internal/outcome"
	"stampede/internal/result"
)

// evidence is all that a survey saw.
type evidence struct {
	command    []string
	runs       observations
	limit      time.Duration
	noise      time.Duration // how much a busy machine may have added to a wait
	cpuPerCall time.Duration // the processor time of a run that succeeds
	subject    *subject      // the call that is failed
	write      *subject      // the call when the program is asked for a POST, if that makes it one
	noWrite    Cause         // why there is no POST to fail
}

// outcomes are all the failures that audit tries.
var outcomes = append(slices.Clone(failures), outcome.Timeout, outcome.Truncated)

func (e *evidence) judge() (*Report, error) {
	// The lists start empty, and not nil, so that they are saved as [].
	r := &Report{
		PolicyGaps: []Gap{},
		Alike:      []string{},
		Waits:      []Wait{},
		Retried:    []string{},
		NotRetried: []string{},
		Hints:      []Hint{},
		Doubts:     []Doubt{},
		Findings:   human.Lines{},
		limit:      e.limit,
	}
	e.judgeAttempts(r)
	e.judgeRetrying(r)
	e.judgeSlowResponses(r)
	e.judgeWaits(r)
	e.judgeHints(r)
	e.judgeWrites(r)
	if err := e.judgePolicy(r); err != nil {
		return nil, fmt.Errorf("cannot fit a policy: %w", err)
	}
	e.conclude(r)
	return r, nil
}

// subjectRuns returns the runs of the call as the program makes it unless asked for a POST.
func (e *evidence) subjectRuns() observations {
	return e.runs.where(func(o observation) bool { return o.subject == e.subject })
}

// plainRuns returns those of them that were given one failure, with no hint.
func (e *evidence) plainRuns(failure outcome.Outcome) observations {
	return e.subjectRuns().where(func(o observation) bool { return o.plain() && o.response == failure })
}

// timedRuns returns the copies that were given the first failure that is retried, or else the first of all.
func (e *evidence) timedRuns() observations {
	for _, failure := range outcomes {
		if runs := e.plainRuns(failure); runs.any(observation.retried) {
			return runs
		}
	}
	return e.plainRuns(failures[0])
}

// attempts returns the fewest that a run made before it gave up, and the most that any made.
// The two are the same if none gave up.
func (all observations) attempts() (fewest, most int) {
	for _, o := range all {
		most = max(most, len(o.arrivals))
	}
	fewest = most
	for _, o := range all {
		if o.doubt() == "" {
			fewest = min(fewest, len(o.arrivals))
		}
	}
	return fewest, most
}

// doubtOfNoRetry is why runs that had no retry do not show that the client makes none. It is empty if they do.
func (e *evidence) doubtOfNoRetry(runs observations) Cause {
	if cause := runs.doubt(); cause != "" {
		return cause
	}
	if fewest, most := e.timedRuns().attempts(); fewest == 1 && most > 1 {
		return Varies
	}
	return ""
}

func (e *evidence) judgeAttempts(r *Report) {
	timed := e.timedRuns()
	r.TimedFewest, r.TimedMost = timed.attempts()
	// Most clients do not time out while they are watched. Their attempts are still counted,
	// and the report says that the count leaves out retries after a timeout.
	r.TimeoutUnseen = e.runs.any(observation.neverTimedOut)
	followed := e.runs.where(func(o observation) bool { return o.retries == untilItEnds && !o.neverTimedOut() })
	whole := slices.Concat(timed, followed)
	for _, o := range slices.Concat(whole, e.runs) {
		if len(o.arrivals) > r.Attempts {
			r.Attempts = len(o.arrivals)
			r.MostAfter = o.trigger()
		}
	}
	cause := whole.doubt()
	if _, most := whole.attempts(); most < r.Attempts { // only hedges made so many
		cause = cmp.Or(cause, e.runs.where(func(o observation) bool { return len(o.arrivals) > most }).doubt())
	}
	r.GaveUp = cause == ""
	if r.GaveUp && r.TimedFewest < r.TimedMost {
		cause = Varies
	}
	if cause != "" {
		r.doubt(AboutAttempts, "", cause)
	}
}

func (e *evidence) judgeRetrying(r *Report) {
	for _, failure := range outcomes {
		runs := e.plainRuns(failure)
		name := failure.String()
		switch cause := e.doubtOfNoRetry(runs); {
		case runs.any(observation.retried):
			r.Retried = append(r.Retried, name)
		case failure == outcome.Truncated: // a program that never reads the body has not given up on it
		case runs.any(observation.repeated): // it hedges, which is neither retrying nor giving up
		case cause != "":
			r.doubt(AboutRetrying, name, cause)
		default:
			r.NotRetried = append(r.NotRetried, name)
		}
	}
}

func (e *evidence) judgeSlowResponses(r *Report) {
	for _, o := range e.subjectRuns() {
		after, hedged := o.hedged()
		if hedged && r.HedgeMS == nil {
			r.HedgeMS = new(result.MS(after))
		}
		if !hedged && o.response == outcome.Timeout && o.retried() && r.TimeoutMS == nil {
			r.TimeoutMS = new(result.MS(o.arrivals[1].came - o.arrivals[0].came))
		}
	}
}
