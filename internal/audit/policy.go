package audit

import (
	"cmp"
	"slices"
	"time"

	"stampede/internal/analysis"
	"stampede/internal/backoff"
	"stampede/internal/draw"
	"stampede/internal/hist"
	"stampede/internal/outcome"
	"stampede/internal/retry"
)

// Gap is a way in which the nearest policy is not known to match the client.
type Gap string

// The ways in which a policy can fail to match.
const (
	GapWaits      Gap = "waits"
	GapAttempts   Gap = "attempts"
	GapRetrying   Gap = "retrying"
	GapRetryAfter Gap = "retry-after"
	GapHedging    Gap = "hedging"
	GapPOST       Gap = "post"
)

// nearestPolicy is the policy that comes closest to what the client was seen to do.
type nearestPolicy struct {
	retry.Policy
	text       string // with only the keys that the evidence calls for
	waitsAgree bool
	identified bool // the client was recognised as the policy's preset
}

func newNearestPolicy(defaults retry.Defaults, o retry.Options) nearestPolicy {
	policy := defaults.Policy(o)
	return nearestPolicy{Policy: policy, text: o.Text(policy.Name), waitsAgree: true}
}

// judgePolicy finds the nearest policy, and says where it falls short.
func (e *evidence) judgePolicy(r *Report) error {
	nearest, err := e.choosePolicy(r)
	if err != nil {
		return err
	}
	r.Policy = nearest.text

	jitterDoubt := r.Open(AboutJitter)
	switch {
	case jitterDoubt != nil:
		r.doubt(AboutSync, "", jitterDoubt.Cause)
	case !nearest.waitsAgree && *r.Jitter: // with no jitter, copies are in step whatever the waits
		r.doubt(AboutSync, "", PoorFit)
	case len(r.Waits) > 0:
		r.Sync = herdSync(nearest.Policy)
	}

	addGap := func(gap Gap, applies bool) {
		if applies {
			r.PolicyGaps = append(r.PolicyGaps, gap)
		}
	}
	retryingUnknown := len(r.Retried) == 0 && r.Open(AboutRetrying) != nil
	oddHints := !nearest.identified && r.hintsAreOdd()
	addGap(GapWaits, !nearest.waitsAgree || e.timedRuns().doubt() == WatchEnded)
	addGap(GapAttempts, r.Open(AboutAttempts) != nil || r.Attempts > r.TimedMost)
	addGap(GapRetrying, r.untoldFailures() || retryingUnknown)
	addGap(GapRetryAfter, r.Open(AboutRetryAfter) != nil || oddHints)
	addGap(GapHedging, r.hedgesAnything())
	addGap(GapPOST, !nearest.identified && e.retriesPOSTDifferently(r))
	return nil
}

func (r *Report) hedgesAnything() bool { return r.HedgeMS != nil || r.HedgesPOST }

// untoldFailures reports whether there is a failure that the client may or may not retry.
// It leaves out the timeout, which few clients show within the watch, and no fitted policy sets.
func (r *Report) untoldFailures() bool {
	return slices.ContainsFunc(r.Untold(), func(name string) bool { return name != outcome.Timeout.String() })
}

// hintsAreOdd reports whether the client does something with Retry-After that the retry-after key cannot express.
func (r *Report) hintsAreOdd() bool {
	return is(r.RetryAfter, Partly) || slices.ContainsFunc(r.Hints, func(h Hint) bool {
		if h.long() {
			return h.Reaction.Early()
		}
		return h.Reaction == Stopped
	})
}

// retriesPOSTDifferently reports whether the client retries a POST, but not after the same failures as the policy would.
func (e *evidence) retriesPOSTDifferently(r *Report) bool {
	if r.ResentStep != "" {
		return true
	}
	return is(r.RetriesPOST, true) && e.writeRuns().any(func(s observation) bool {
		if s.retried() {
			return s.plain() && slices.Contains(r.NotRetried, s.trigger())
		}
		return s.doubt() == "" && s.subject != e.subject && slices.Contains(r.Retried, s.trigger())
	})
}

// presetAllowance is how much worse than the fitted formula a preset may explain the
// waits, in negative log-likelihood. A preset has no numbers to adjust.
const presetAllowance = 4

// choosePolicy prefers a plain strategy. It names a preset if only that one agrees with everything that was
// seen, including the number of retries, or if presets agree with the waits and no strategy does. It sets r.Alike.
func (e *evidence) choosePolicy(r *Report) (nearestPolicy, error) {
	if len(r.Waits) == 0 {
		return newNearestPolicy(retry.None, retry.Options{}), nil
	}
	fitter := newFitter(e.timedRuns(), is(r.Jitter, true))
	fitted := fitter.best()
	seen := e.timedRuns().histories()
	agrees := func(s backoff.Strategy) bool { return r.Jitter != nil && seen.agreeWith(s, e.noise) }
	waitsAgree := agrees(fitted.strategy())

	retries := r.TimedMost - 1
	if r.TimedMost >= attemptLimit {
		retries = retry.Unlimited
	}
	var alike []retry.Policy
	for i := range retry.Presets {
		policy := retry.Presets[i].Policy(retry.Options{})
		// One wait is too little to go on, unless one is all that the library makes.
		enoughWaits := len(r.Waits) > 1 || policy.Retries == retries
		fitsAsWell := fitter.negLogLikelihood(policy.Strategy) < fitted.cost+presetAllowance
		if enoughWaits && fitsAsWell && e.behavesLike(r, policy) && agrees(policy.Strategy) {
			alike = append(alike, policy)
			r.Alike = append(r.Alike, policy.Name)
		}
	}
	onlyOneMatches := len(alike) == 1 && r.GaveUp && alike[0].Retries == retries
	onlyPresetsMatch := len(alike) > 0 && !waitsAgree
	if onlyOneMatches || onlyPresetsMatch {
		nearest := newNearestPolicy(alike[0].Preset, retry.Options{Retries: &retries})
		nearest.identified = true
		return nearest, nil
	}

	defaults, err := retry.Lookup(fitted.name)
	if err != nil {
		return nearestPolicy{}, err
	}
	options := fitted.options(len(fitter.samples))
	options.Retries = &retries
	r.setRules(&options, fitted.late)
	nearest := newNearestPolicy(defaults, options)
	nearest.waitsAgree = waitsAgree
	return nearest, nil
}

// options returns the formula's numbers as the keys of a policy, for waits that were seen over so many retries.
func (f formula) options(retries int) retry.Options {
	if f.constant {
		return retry.Options{Delay: &f.base}
	}
	o := retry.Options{Base: &f.base}
	if limit := cmp.Or(f.reachedCap(), f.raisedCap(retries)); limit > 0 {
		o.Cap = &limit
	}
	if f.factor != doubling {
		o.Factor = f.factor
	}
	slackHasDefault := f.slack && !f.late // additive's default is not zero, so even zero must be given
	if f.slackTime > 0 || slackHasDefault {
		o.Slack = &f.slackTime
	}
	return o
}

// behavesLike compares the client with a policy in everything but the waits and the number of retries.
func (e *evidence) behavesLike(r *Report, p retry.Policy) bool {
	attemptsVary := r.Attempts > r.TimedMost || r.TimedFewest < r.TimedMost
	unknown := r.untoldFailures() || r.Open(AboutRetryAfter) != nil
	if attemptsVary || unknown || r.hedgesAnything() {
		return false
	}
	for _, failure := range failures {
		if p.On.Has(failure) != slices.Contains(r.Retried, failure.String()) {
			return false
		}
	}
	return r.readsHintsLike(p) && e.writesLike(r, p)
}

func (r *Report) readsHintsLike(p retry.Policy) bool {
	for _, h := range r.Hints {
		if h.long() && p.Hints.Max >= longHint {
			return false
		}
		clientWaited := h.Reaction == Waited
		if !h.long() && clientWaited != p.Hints.ReadsRetryAfter(outcome.Outcome(h.Status)) {
			return false
		}
	}
	if is(r.RetryAfter, Adds) && p.Hints.Mode == retry.ExactHint {
		return false
	}
	return !is(r.RetryAfterDate, false)
}

func (e *evidence) writesLike(r *Report, p retry.Policy) bool {
	policySendsKey := p.Keys != retry.KeyNone
	if r.IdempotencyKey != nil && is(r.IdempotencyKey, KeyKept) != policySendsKey {
		return false
	}
	return !e.writeRuns().any(func(s observation) bool {
		relevant := s.plain() && slices.Contains(failures, s.response)
		certain := s.retried() || s.doubt() == ""
		policyRetries := p.On.Has(s.response) && (p.Repeats.All || p.Repeats.After.Has(s.response))
		return relevant && certain && s.retried() != policyRetries
	})
}

// setRules sets the options that make a policy retry what the client does. For a plain strategy, it leaves out the defaults.
func (r *Report) setRules(o *retry.Options, forPreset bool) {
	if len(r.Retried) > 0 && (forPreset || r.departsFromDefaultTriggers()) {
		o.On = new(r.retriedTriggers())
	}
	switch {
	case is(r.RetryAfter, Ignore):
		o.RetryAfter = retry.IgnoreHint
	case is(r.RetryAfter, Adds) && forPreset:
		o.RetryAfter = retry.AddHint
	case is(r.RetryAfter, Exact), is(r.RetryAfter, Obeys), is(r.RetryAfter, Partly): // it was not seen to add to a hint
		o.RetryAfter = retry.ExactHint
	}
	switch {
	case is(r.IdempotencyKey, KeyKept):
		o.IdempotencyKey = new(true)
		if forPreset {
			o.Unsafe = new(false) // which lets a preset retry writes that have a key
		}
	case r.IdempotencyKey != nil:
		o.Unsafe = new(true)
	}
}

// departsFromDefaultTriggers reports whether the client was seen to treat any failure differently from a plain strategy.
func (r *Report) departsFromDefaultTriggers() bool {
	byDefault := retry.Fixed.Policy(retry.Options{}).On
	return slices.ContainsFunc(outcomes, func(o outcome.Outcome) bool {
		if byDefault.Has(o) {
			return slices.Contains(r.NotRetried, o.String())
		}
		return slices.Contains(r.Retried, o.String())
	})
}

// retriedTriggers returns what the client was seen to retry. A reset stands for every failure of a connection.
func (r *Report) retriedTriggers() retry.Triggers {
	retried := slices.DeleteFunc(slices.Clone(outcomes), func(o outcome.Outcome) bool {
		return !slices.Contains(r.Retried, o.String())
	})
	slices.SortFunc(retried, func(a, b outcome.Outcome) int { return cmp.Compare(a.String(), b.String()) })
	var on retry.Triggers
	for _, o := range retried {
		switch {
		case o == outcome.Reset:
			on = on.Plus(retry.Connection)
		case !on.Has(o): // truncated may be there already, as a failure of a connection
			on = on.Plus(retry.On(o))
		}
	}
	return on
}

// herdSync returns the sync of a thousand clients that fail at once, and go on failing.
func herdSync(policy retry.Policy) *float64 {
	const clients = 1000
	var bins hist.Bins
	for client := range int64(clients) {
		var at, wait time.Duration
		for n := range min(fittedRetries, policy.Retries) {
			wait = policy.Strategy.Wait(n+1, wait, draw.Uniform(0, draw.Wait, client, n))
			at += wait
			bins.Add(at)
		}
	}
	return cmp.Or(analysis.Sync(bins.All()), new(0.0))
}
