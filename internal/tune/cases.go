package tune

import (
	"fmt"
	"math"
	"net/http"
	"slices"
	"time"

	"stampede/internal/fault"
	"stampede/internal/human"
	"stampede/internal/outcome"
	"stampede/internal/retry"
	"stampede/internal/scenario"
	"stampede/internal/schedule"
	"stampede/internal/spec"
	"stampede/internal/threshold"
)

// CaseName says which of the cases some figures are from.
type CaseName string

// The cases, in the order that users see them.
const (
	AsGiven      CaseName = "as given"
	OrdinaryDay  CaseName = "ordinary day"
	HalfOutage   CaseName = "half outage"
	DoubleOutage CaseName = "double outage"
	InStep       CaseName = "in step"
)

// Case is the user's scenario, or a variant of it. The variants keep a policy from winning only because it fits one outage.
type Case struct {
	Name  CaseName `json:"name"`
	About string   `json:"about"`

	scenario *scenario.Scenario
}

// caseWeights say how much each case counts. Most days are ordinary, so that case counts twice as much as all the others.
var caseWeights = map[CaseName]float64{
	AsGiven:      0.4,
	OrdinaryDay:  2,
	HalfOutage:   0.2,
	DoubleOutage: 0.2,
	InStep:       0.2,
}

// casesOf returns the cases that can be made from s. The first is s itself, and the second is the ordinary day.
func casesOf(s *scenario.Scenario) []Case {
	asGiven := Case{Name: AsGiven, About: "the scenario above", scenario: s}
	cases := []Case{asGiven, ordinaryDay(s)}
	outage, ends := outageOf(s.Faults)
	if ends {
		cases = append(cases, scaledOutage(HalfOutage, s, outage, 0.5), scaledOutage(DoubleOutage, s, outage, 2))
	}
	if c, applies := inStep(s, outage); applies {
		cases = append(cases, c)
	}
	return cases
}

// span is a stretch of time on the faults' clock.
type span struct{ from, to time.Duration }

func (s span) length() time.Duration { return s.to - s.from }

// outageOf returns the time from the start of the first fault that ends, until
// all such faults have ended once. It returns false if no fault ends.
func outageOf(faults []fault.Spec) (outage span, ends bool) {
	for _, f := range faults {
		if f.For == 0 {
			continue
		}
		if !ends || f.At < outage.from {
			outage.from = f.At
		}
		outage.to = max(outage.to, f.At+f.For)
		ends = true
	}
	return outage, ends
}

// withoutRecovery leaves out the thresholds that need a steady load and an outage.
func withoutRecovery(thresholds []threshold.Condition) []threshold.Condition {
	return slices.DeleteFunc(slices.Clone(thresholds), func(c threshold.Condition) bool {
		return c.Metric == threshold.Recovery || c.Metric == threshold.Verdict
	})
}

// The errors of an ordinary day. Some come in short bursts, as real ones do, so that an immediate retry fails again.
var (
	scatteredErrors = fault.Window{Share: 0.02}
	errorBursts     = fault.Window{
		At:    time.Second,
		For:   200 * ms,
		Every: 30 * time.Second,
		Share: 1,
	}
)

// ordinaryDay keeps only the faults that are always there, and adds a few errors.
func ordinaryDay(s *scenario.Scenario) Case {
	status := retriedStatus(s.Policies[0].OwnTriggers())
	permanent := slices.DeleteFunc(slices.Clone(s.Faults), func(f fault.Spec) bool { return !isPartOfServer(f) })

	variant := *s
	variant.Thresholds = withoutRecovery(s.Thresholds)
	variant.Faults = []fault.Spec{fault.NewStatus(status, scatteredErrors), fault.NewStatus(status, errorBursts)}
	variant.Faults = append(variant.Faults, permanent...)

	about := fmt.Sprintf("there is no outage, but %s%% of attempts get a %d, and every attempt does for %s in every %s",
		human.Short(100*scatteredErrors.Share), status,
		spec.FormatDuration(errorBursts.For), spec.FormatDuration(errorBursts.Every))
	if len(permanent) > 0 {
		about += "; the server's permanent faults still apply"
	}
	return Case{Name: OrdinaryDay, About: about, scenario: &variant}
}

// isPartOfServer reports whether a fault describes the server on any day, and not an outage.
func isPartOfServer(f fault.Spec) bool { return f.For == 0 && (f.At == 0 || f.NeedsOneServer()) }

// retriedStatus returns 503, unless the user's own list has only other statuses.
func retriedStatus(on *retry.Triggers) int {
	if on == nil || on.Has(http.StatusServiceUnavailable) {
		return http.StatusServiceUnavailable
	}
	for status := 599; status >= 400; status-- {
		if on.Has(outcome.Outcome(status)) && http.StatusText(status) != "" {
			return status
		}
	}
	return http.StatusServiceUnavailable
}

// scaledOutage multiplies the length of the outage. A steady load goes on for at least as long after it as it did before.
func scaledOutage(name CaseName, s *scenario.Scenario, outage span, factor float64) Case {
	scale := func(d time.Duration) time.Duration { return time.Duration(math.Ceil(float64(d) * factor)) }
	variant := withWindows(s, func(w *fault.Window) {
		if w.At > outage.from {
			w.At = outage.from + scale(w.At-outage.from)
		}
		w.For = scale(w.For)
		w.Every = scale(w.Every)
	})
	length := scale(outage.length())
	extra := length - outage.length()
	if extra > 0 && s.Load.Timed() && s.Load.Steady() {
		variant = withDuration(variant, s.Load.Duration+extra)
	}
	return Case{Name: name, About: "the outage lasts " + spec.FormatDuration(length), scenario: variant}
}

// smallestHerd is enough calls for the sync of their retries to be measured.
const smallestHerd = 20

// inStep makes the clients start their calls at the same instant. It returns false
// if they already do, or if the load is too light for that to mean anything.
func inStep(s *scenario.Scenario, outage span) (Case, bool) {
	faultsEarlierBy := func(d time.Duration) *scenario.Scenario {
		variant := withWindows(s, func(w *fault.Window) { w.At = max(0, w.At-d) })
		variant.Load.Warmup = 0
		variant.Thresholds = withoutRecovery(s.Thresholds)
		return variant
	}
	if s.Load.Closed() {
		const about = "the outage begins as all the clients make their first call"
		applies := s.Load.Loops > 1 && outage.from > 0
		return Case{Name: InStep, About: about, scenario: faultsEarlierBy(outage.from)}, applies
	}

	rate := meanRate(s.Load)
	callsInOutage := rate * outage.length().Seconds()
	herd := int(math.Round(max(rate, min(smallestHerd, callsInOutage))))
	if s.Load.Herd > 0 || herd < 2 {
		return Case{}, false
	}
	every := time.Duration(float64(herd) / rate * float64(time.Second))
	// The outage is moved to begin with a herd, so that it cannot fall between two of them.
	variant := withHerds(faultsEarlierBy(outage.from%every), herd, every)
	about := fmt.Sprintf("the calls start together, in a group of %s every %s",
		human.Count(herd), spec.FormatDuration(every.Round(time.Microsecond)))
	return Case{Name: InStep, About: about, scenario: variant}, true
}

// meanRate returns the calls a second of an open loop.
func meanRate(load schedule.Load) float64 {
	if !load.Timed() || load.Steady() {
		return load.PeakRate()
	}
	calls, _ := load.Expected()
	return calls / (load.Warmup + load.Duration).Seconds()
}
