package tune

import (
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"time"

	"stampede/internal/fault"
	"stampede/internal/human"
	"stampede/internal/outcome"
	"stampede/internal/retry"
	"stampede/internal/scenario"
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

// Case is the user's scenario, or one made from it, so that no policy wins by fitting one outage alone.
type Case struct {
	Name  CaseName `json:"name"`
	About string   `json:"about"`

	scenario *scenario.Scenario
}

// weights say how much each case counts. Most days are ordinary, so that one counts twice as much as all the outages.
var weights = map[CaseName]float64{AsGiven: 0.4, OrdinaryDay: 2, HalfOutage: 0.2, DoubleOutage: 0.2, InStep: 0.2}

const (
	ordinaryErrors = "2%"
	ordinaryBlip   = "200ms"
	// smallestHerd is enough calls for their retries to have a sync.
	smallestHerd = 20
)

// casesOf returns the cases that can be made from s, the first of them s itself.
func casesOf(s *scenario.Scenario) []Case {
	cases := []Case{{AsGiven, "the scenario above", s}, ordinaryDay(s)}
	outage, ends := outageOf(s.Faults)
	if ends {
		cases = append(cases, stretched(HalfOutage, s, outage, 0.5), stretched(DoubleOutage, s, outage, 2))
	}
	if c, differs := inStep(s, outage); differs {
		cases = append(cases, c)
	}
	return cases
}

// span is a stretch of the faults' clock.
type span struct{ from, to time.Duration }

func (s span) length() time.Duration { return s.to - s.from }

// outageOf runs from the start of the first fault that ends, until all of them have ended once.
func outageOf(faults []fault.Spec) (outage span, ends bool) {
	for _, f := range faults {
		if f.For == 0 {
			continue
		}
		if !ends || f.At < outage.from {
			outage.from = f.At
		}
		outage.to, ends = max(outage.to, f.At+f.For), true
	}
	return outage, ends
}

// changed returns a copy of s with each fault's window changed.
func changed(s *scenario.Scenario, change func(*fault.Window)) *scenario.Scenario {
	own := *s
	own.Faults = slices.Clone(s.Faults)
	for i := range own.Faults {
		change(&own.Faults[i].Window)
	}
	return &own
}

// withoutRecovery leaves out the thresholds that need a steady load and an outage.
func withoutRecovery(thresholds []threshold.Condition) []threshold.Condition {
	return slices.DeleteFunc(slices.Clone(thresholds), func(c threshold.Condition) bool {
		return c.Metric == threshold.Recovery || c.Metric == threshold.Verdict
	})
}

// ordinaryDay keeps only the faults that are always there, and adds a few errors.
// Some of them come in a blip, as real ones do, which a retry made at once meets again.
func ordinaryDay(s *scenario.Scenario) Case {
	status := retriedStatus(s.Policies[0].OwnTriggers())
	errors := "status:code=" + strconv.Itoa(status)
	own := *s
	own.Thresholds = withoutRecovery(s.Thresholds)
	own.Faults, _ = fault.ParseAll([]string{errors + ",share=" + ordinaryErrors, errors + ",at=1s,every=30s,for=" + ordinaryBlip})
	about := fmt.Sprintf("in place of the outage, a %d for %s of attempts, and for %s in every 30s", status, ordinaryErrors, ordinaryBlip)
	for _, f := range s.Faults {
		if f.For == 0 && (f.At == 0 || f.Shared()) {
			own.Faults = append(own.Faults, f)
		}
	}
	if len(own.Faults) > 2 {
		about += "; the faults with no end stay"
	}
	return Case{OrdinaryDay, about, &own}
}

// retriedStatus is 503, unless the user's own list has only other statuses.
func retriedStatus(on *retry.Triggers) int {
	if on != nil && !on.Has(http.StatusServiceUnavailable) {
		for status := 599; status >= 400; status-- {
			if on.Has(outcome.Outcome(status)) && http.StatusText(status) != "" {
				return status
			}
		}
	}
	return http.StatusServiceUnavailable
}

// stretched makes the outage last so many times as long. A steady load goes on for as long after it as before.
func stretched(name CaseName, s *scenario.Scenario, outage span, times float64) Case {
	scale := func(d time.Duration) time.Duration { return time.Duration(math.Ceil(float64(d) * times)) }
	own := changed(s, func(w *fault.Window) {
		if w.At > outage.from {
			w.At = outage.from + scale(w.At-outage.from)
		}
		w.For, w.Every = scale(w.For), scale(w.Every)
	})
	if extra := scale(outage.length()) - outage.length(); extra > 0 && s.Load.Timed() && s.Load.Steady() {
		own = own.Lasting(s.Load.Duration + extra)
	}
	return Case{name, "it lasts " + spec.FormatDuration(scale(outage.length())), own}
}

// inStep gives the clients a shared instant. It is false if the load has one already, or is too light to.
func inStep(s *scenario.Scenario, outage span) (Case, bool) {
	startEarlier := func(by time.Duration) *scenario.Scenario {
		own := changed(s, func(w *fault.Window) { w.At = max(0, w.At-by) })
		own.Load.Warmup, own.Thresholds = 0, withoutRecovery(s.Thresholds)
		return own
	}
	if s.Load.Closed() {
		about := "the outage begins as all the clients make their first call"
		return Case{InStep, about, startEarlier(outage.from)}, s.Load.Loops > 1 && outage.from > 0
	}
	rate := s.Load.PeakRate()
	if calls, _ := s.Load.Expected(); s.Load.Timed() && !s.Load.Steady() {
		rate = calls / (s.Load.Warmup + s.Load.Duration).Seconds()
	}
	herd := int(math.Round(max(rate, min(smallestHerd, rate*outage.length().Seconds()))))
	if s.Load.Herd > 0 || herd < 2 {
		return Case{}, false
	}
	every := time.Duration(float64(herd) / rate * float64(time.Second))
	own := startEarlier(outage.from%every).InHerds(herd, every) // so that no outage falls between two herds
	about := fmt.Sprintf("the calls start together, %s every %s", human.Count(herd), spec.FormatDuration(every.Round(time.Microsecond)))
	return Case{InStep, about, own}, true
}
