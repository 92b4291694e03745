package audit

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"stampede/internal/outcome"
	"stampede/internal/result"
)

const (
	// shortHint is short enough for a call to be watched through all its retries.
	shortHint = time.Second
	// firstHint is unlike the first waits that most clients choose for themselves.
	firstHint = 3 * time.Second
	// longHint is past the ceiling of most clients that have one. It is watched only for longHintWatch.
	longHint      = 5 * time.Minute
	longHintWatch = 6 * time.Second
	// dateRounding allows for clients that round a date to whole seconds from now.
	dateRounding = time.Second
	// hintSamples is how many runs, with a hint and without, show that a wait added to the hint is not chance.
	hintSamples = 4
)

var hintedStatuses = []outcome.Outcome{http.StatusServiceUnavailable, http.StatusTooManyRequests}

// trial compares the runs that got one status and one hint with those that got the status alone.
type trial struct {
	status outcome.Outcome
	hint   time.Duration
	hinted observations // with the hint in seconds
	dated  observations // with the hint as a date
	plain  observations // with no hint
	// The range of the first waits that the client chooses for itself.
	shortestOwn, longestOwn time.Duration
}

func (e *evidence) trial(status outcome.Outcome, hint time.Duration) trial {
	runs := e.subjectRuns().where(func(o observation) bool { return o.response == status && o.hint == hint })
	t := trial{
		status: status,
		hint:   hint,
		hinted: runs.where(func(o observation) bool { return !o.dated }),
		dated:  runs.where(func(o observation) bool { return o.dated }),
		plain:  e.plainRuns(status),
	}
	own := slices.Concat(t.plain, e.timedRuns()).firstWaits()
	for _, o := range t.plain {
		if len(o.arrivals) == 1 && !o.exited {
			own = append(own, o.watched()) // it was still waiting, so its wait is at least this
		}
	}
	if len(own) > 0 {
		t.shortestOwn = slices.Min(own)
		t.longestOwn = slices.Max(own)
	}
	return t
}

// lastTrial returns the trial with the hint that nextHint chose, or with firstHint if none was needed.
func (e *evidence) lastTrial(status outcome.Outcome) trial {
	hint := firstHint
	for _, o := range e.subjectRuns() {
		if o.response == status && o.hint != longHint {
			hint = max(hint, o.hint)
		}
	}
	return e.trial(status, hint)
}

// nextHint returns a longer hint, if the first one settled nothing. It is well past the client's own first wait,
// and past its waits after the first hint, which may be the same whatever a hint says.
func (e *evidence) nextHint(status outcome.Outcome) (hint time.Duration, needed bool) {
	t := e.trial(status, firstHint)
	past := t.longestOwn * 3 / 2
	for _, wait := range t.hinted.firstWaits() {
		past = max(past, wait*5/4)
	}
	hint = max(firstHint, (past + time.Second).Truncate(time.Second))
	switch e.reaction(t) {
	case "":
		return hint, slices.Concat(t.plain, t.hinted).any(observation.retried)
	case Waited:
		// If it waits no longer for the long hint, the first may only happen to equal a wait that is fixed.
		long := e.trial(status, longHint)
		return hint, e.reaction(long) == Capped && long.hinted.firstWaits()[0] < firstHint+2*timerTolerance+e.noise
	}
	return 0, false
}

// reaction returns what the client did about the hint. It is empty if the trial does not show that.
func (e *evidence) reaction(t trial) Reaction {
	waits := t.hinted.firstWaits()
	if len(waits) == 0 {
		if t.plain.any(observation.retried) && e.doubtOfNoRetry(t.hinted) == "" {
			return Stopped
		}
		return ""
	}
	shortest := waits[0]
	longest := slices.Max(waits)
	margin := 2*timerTolerance + e.noise
	if shortest < t.hint-timerTolerance {
		if shortest > t.longestOwn*3/2+margin && longest-shortest < margin {
			return Capped
		}
		return Ignored
	}
	hintIsLonger := t.longerThanOwn(t.hint)
	punctual := len(waits) > 1 && longest < t.hint+margin
	wellSampled := len(waits) >= hintSamples && len(t.plain) >= hintSamples
	if punctual && t.unlikeOwn(t.hint) || wellSampled && hintIsLonger {
		return Waited
	}
	return ""
}

// longerThanOwn reports whether a wait is clearly longer than any that the client chooses for itself.
func (t trial) longerThanOwn(wait time.Duration) bool { return wait > t.longestOwn*7/5 }

// unlikeOwn reports whether a wait is clearly longer or shorter than any that the client chooses for itself.
func (t trial) unlikeOwn(wait time.Duration) bool {
	return t.longerThanOwn(wait) || wait*7/5 < t.shortestOwn
}

func (t trial) describe(reaction Reaction) Hint {
	h := Hint{Status: int(t.status), Case: FirstHint, HintMS: result.MS(t.hint), Reaction: reaction}
	if waits := t.hinted.firstWaits(); len(waits) > 0 {
		h.WaitMS = new(result.MS(waits[0]))
	}
	return h
}

// earlyReturns looks through all the runs that got a status for hints that the client did not wait out.
// It returns one of each HintCase.
func (e *evidence) earlyReturns(status outcome.Outcome) []Hint {
	var found []Hint
	for _, o := range e.runs.where(func(o observation) bool { return o.response == status && o.hint != longHint }) {
		h, early := o.earlyReturn(o.subject != e.subject)
		if early && !slices.ContainsFunc(found, func(other Hint) bool { return other.Case == h.Case }) {
			found = append(found, h)
		}
	}
	return found
}

// earlyReturn finds the first hint of a run that was not waited out.
func (o observation) earlyReturn(askedForPOST bool) (Hint, bool) {
	leeway := timerTolerance
	if o.dated {
		leeway += dateRounding
	}
	for i, gap := range o.gaps() {
		hint := o.arrivals[i].hint
		if hint == 0 || gap <= -overlap || gap >= hint-leeway {
			continue
		}
		h := Hint{Status: int(o.response), Case: FirstHint, HintMS: result.MS(hint), Reaction: Ignored}
		h.WaitMS = new(result.MS(max(0, gap)))
		switch {
		case o.dated:
			h.Case = DatedHint
		case i > 0:
			h.Case = LaterHint
		case askedForPOST:
			h.Case = POSTHint
		}
		return h, true
	}
	return Hint{}, false
}

func (e *evidence) judgeHints(r *Report) {
	var obeyed []trial
	var reactions []Reaction
	var cause Cause
	for _, status := range hintedStatuses {
		t := e.lastTrial(status)
		runs := slices.Concat(t.plain, t.hinted)
		reaction := e.reaction(t)
		switch {
		case reaction != "":
			reactions = append(reactions, reaction)
			r.Hints = append(r.Hints, t.describe(reaction))
		case runs.any(observation.retried):
			silent := runs.where(func(o observation) bool { return !o.retried() })
			cause = cmp.Or(cause, e.doubtOfNoRetry(silent), LikeOwnWait)
		default:
			cause = cmp.Or(cause, e.doubtOfNoRetry(runs))
		}
		if reaction == Waited {
			obeyed = append(obeyed, t)
		}
		if !reaction.Early() {
			for _, lapse := range e.earlyReturns(status) {
				reactions = append(reactions, lapse.Reaction)
				r.Hints = append(r.Hints, lapse)
			}
		}
	}
	for _, t := range obeyed {
		long := e.trial(t.status, longHint)
		if reaction := e.reaction(long); reaction != "" {
			r.Hints = append(r.Hints, long.describe(reaction))
		}
		if reads := t.readsDate(); reads != nil && !is(r.RetryAfterDate, false) {
			r.RetryAfterDate = reads
		}
	}
	early := count(reactions, Reaction.Early)
	ignored := count(reactions, func(r Reaction) bool { return r == Ignored })
	switch {
	case early > 0 && ignored < len(reactions):
		r.RetryAfter = new(Partly)
	case cause != "":
		r.doubt(AboutRetryAfter, "", cause)
	case early > 0:
		r.RetryAfter = new(Ignore)
	case len(reactions) > 0:
		r.RetryAfter = new(e.obedience(obeyed))
	}
}

// obedience tells a client that retries as soon as a hint is over from one that adds a wait of its own.
func (e *evidence) obedience(obeyed []trial) Obedience {
	var past []time.Duration
	for _, t := range obeyed {
		for _, wait := range t.hinted.firstWaits() {
			past = append(past, wait-t.hint)
		}
	}
	if len(past) == 0 {
		return Obeys
	}
	slices.Sort(past)
	tolerance := timerTolerance + e.noise
	// A wait of its own that is this short would not show on top of the hint.
	own := e.timedRuns().firstWaits()
	ownIsHidden := len(own) > 0 && median(own) > immediateWait && median(own) < 2*tolerance
	switch {
	case median(past) > 2*tolerance:
		return Adds
	case past[len(past)/2] < tolerance && !ownIsHidden:
		return Exact
	}
	return Obeys
}

// readsDate reports whether a client that obeyed the hint in seconds also obeyed it as a date. It is nil if that is not clear.
func (t trial) readsDate() *bool {
	for _, o := range t.dated.where(observation.retried) {
		wait := o.waits()[0]
		off := wait - o.arrivals[0].hint
		switch {
		case off < -dateRounding-timerTolerance:
			return new(false)
		case off > -timerTolerance && t.hint > t.longestOwn && off < t.longestOwn+time.Second:
			return new(true)
		case off.Abs() < dateRounding && t.unlikeOwn(wait):
			return new(true)
		}
	}
	return nil
}

// cameEarly reports whether the client came back before a hint of ordinary length was over.
func (r *Report) cameEarly() bool {
	return slices.ContainsFunc(r.Hints, func(h Hint) bool { return h.Reaction.Early() && !h.long() })
}

func (h Hint) long() bool { return h.HintMS == result.MS(longHint) }
