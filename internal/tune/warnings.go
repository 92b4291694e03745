package tune

import (
	"slices"
	"time"

	"stampede/internal/analysis"
	"stampede/internal/fault"
	"stampede/internal/human"
	"stampede/internal/result"
	"stampede/internal/retry"
	"stampede/internal/scenario"
	"stampede/internal/spec"
)

// warnings says what a reader must know before taking the advice.
func (a *Advice) warnings(s *scenario.Scenario) []string {
	w := human.Lines{}
	for i, binding := range a.Binding {
		w.Add(i > 0, "Also, %s.", binding.Text) // the finding states the first
	}
	mostRetries := slices.Max(retryCounts)
	w.Add(a.Policy == nil && a.Chosen.policy.Retries == mostRetries,
		"The search goes no higher than %d retries. To try more, give that policy as another --retry.", mostRetries)
	warnOfLoad(&w, s, a)
	warnOfRetries(&w, s, a)
	if a.Policy != nil {
		warnOfCases(&w, a.Chosen)
		warnOfTimeout(&w, s, a)
		warnOfPatience(&w, s.Rules(a.Current.policy), s.Rules(a.Chosen.policy))
	}
	if a.Confirmation == nil {
		return append(w, "Nothing here was confirmed over real HTTP.")
	}
	for i, doubt := range a.Confirmation.Doubts {
		w.Add(i > 0 || a.Decision != Disputed, "Not confirmed: %s.", doubt) // the finding states the first
	}
	return w
}

func warnOfLoad(w *human.Lines, s *scenario.Scenario, a *Advice) {
	current, chosen := a.Current, a.Chosen
	overloaded := chosen.verdictIs(result.Overloaded)
	w.Add(overloaded, "The service is overloaded at this load even before the outage.")
	w.Add(overloaded && !s.Bundled,
		"If the server can take more than was assumed, raise --ceiling. If your real load is lower, give it with --rate.")
	if at := slices.IndexFunc(s.Faults, func(f fault.Spec) bool { return f.Every > 0 }); at >= 0 {
		w.Add(!a.recovers && !overloaded,
			"A fault comes back every %s, which may leave too little time to see a recovery. Try it without every=.",
			spec.FormatDuration(s.Faults[at].Every))
	}
	w.Add(chosen.verdictIs(result.Draining, result.Inconclusive) && a.recovers,
		"The verdict is %s when the load ends, but the service recovers in a longer simulation.", human.Word(chosen.Verdict))
	aboveSafeLoad := chosen.Safe.Level != nil && *chosen.Safe.Level < levelOf(s.Load)*(1-safeLoadPrecision)
	w.Add(a.recovers && aboveSafeLoad,
		"The service recovers in this run, but the load is above the policy's safe load, which is judged over a longer run.")
	w.Add(current.Safe.Why != "", "No safe load is given for the current policy: %s.", current.Safe.Why)
	w.Add(chosen.Safe.Why != "" && chosen.Safe.Why != current.Safe.Why,
		"No safe load is given for the other policy: %s.", chosen.Safe.Why)
}

// noticeable is the share of calls that must fail in one way, for that to be worth a warning.
const noticeable = 0.01

// warnOfRetries is about what is retried, not when.
func warnOfRetries(w *human.Lines, s *scenario.Scenario, a *Advice) {
	current, chosen := a.Current.policy, a.Chosen.policy
	w.Add(a.Chosen.afterHeaders > noticeable,
		"%s of calls fail after the headers have arrived, when the library does not retry. "+
			"Only your own code can retry those.",
		human.Percent(a.Chosen.afterHeaders))
	// Where retries cannot help, the search may choose to make none. The current policy then shows why.
	judged := a.Chosen
	if chosen.Retries == 0 {
		judged = a.Current
	}
	w.Add(judged.policy.Retries > 0 && judged.neverRetried > noticeable,
		"%s of calls fail in a way that is never retried. Only these failures are retried: %s.",
		human.Percent(judged.neverRetried), judged.policy.On.Describe())
	if chosen.Retries == 0 {
		return
	}
	w.Add(a.Policy != nil && current.Retries > 0 && !chosen.On.Equal(&current.On),
		"The chosen policy retries %s. The current one retries %s.", chosen.On.Describe(), current.On.Describe())
	w.Add(a.Policy != nil && a.Chosen.earlyRetries > 0,
		"Some of the policy's retries come before the time that Retry-After asks for.")
	w.Add(a.Policy != nil && s.RepeatsBareWrites(chosen),
		"The policy retries writes that have no idempotency key, so the server may do one twice. "+
			"Send a key with each call.")
}

// warnOfCases says where the chosen policy does not hold up.
func warnOfCases(w *human.Lines, chosen *Trial) {
	for _, f := range chosen.Cases {
		w.Add(f.verdictIs(result.Metastable), "The service stays down%s.", inCase[f.Case])
		w.Add(!f.Meets, "The policy falls short%s: it misses %s.", inCase[f.Case], f.firstMiss())
	}
	for _, f := range chosen.AllCases() {
		if f.sync() >= analysis.InStep {
			hasJitter := slices.ContainsFunc(retryCounts, func(n int) bool { return jittersAt(chosen.policy, n) })
			w.Add(hasJitter, "The policy's retries come back together%s (sync %s).", inCase[f.Case], syncText(f))
			w.Add(!hasJitter,
				"The policy has no jitter, and its retries come back together%s (sync %s).", inCase[f.Case], syncText(f))
			break
		}
	}
}

func warnOfTimeout(w *human.Lines, s *scenario.Scenario, a *Advice) {
	before, after := s.Rules(a.Current.policy), s.Rules(a.Chosen.policy)
	w.Add(after.Timeout < before.Timeout,
		"The timeout of %s is new. In the simulation, 99%% of healthy attempts take at most %s. "+
			"Check that yours never take as long as the timeout.",
		spec.FormatDuration(after.Timeout), human.Duration(a.healthyTime))
	w.Add(before.Deadline > 0 && after.Deadline == 0,
		"Today the timeout limits a whole call. In the chosen policy it limits each attempt, so a call can take longer.")
	w.Add(!after.HasTimeout() && after.Deadline == 0,
		"The policy has no timeout, so a server that never responds holds a call for ever. Give one with --timeout.")
}

// warnOfPatience is about outages longer than any of the cases.
func warnOfPatience(w *human.Lines, current, chosen retry.Rules) {
	const warning = "Not counting Retry-After, the chosen policy waits at most %s in total, and the current one %s. " +
		"In an outage longer than those in the table, the chosen one may give up sooner."
	before, boundedBefore := current.LongestWait()
	after, boundedAfter := chosen.LongestWait()
	switch {
	case !boundedAfter:
	case !boundedBefore:
		w.Add(true, warning, human.Duration(after), "has no limit")
	case before >= time.Second && 2*after < before:
		w.Add(true, warning, human.Duration(after), "up to "+human.Duration(before))
	}
}
