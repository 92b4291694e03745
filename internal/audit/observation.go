package audit

import (
	"math"
	"net/http"
	"slices"
	"strings"
	"time"

	"stampede/internal/outcome"
	"stampede/internal/secret"
)

// part is a part of a request that can tell one call from another.
type part int

// The parts, from the least to the most likely to change between the attempts of one call.
const (
	partRoute part = iota // the method and the path
	partQuery
	partBody
	partKey // the idempotency key
	partCount
)

// stillOpen is the end of an attempt that neither got a response nor was closed.
const stillOpen = time.Duration(math.MaxInt64)

// arrival is one request, as the endpoint received it. Times count from the start of the run.
type arrival struct {
	came         time.Duration
	ended        time.Duration // when the endpoint responded, or the client closed it
	hint         time.Duration // how long its response asked the client to wait
	method, path string
	parts        [partCount]string
}

// call identifies the call that the request belongs to, by its parts up to and including finest.
func (a arrival) call(finest part) string { return strings.Join(a.parts[:finest+1], "\n") }

// label is its method and path, for the user.
func (a arrival) label() string { return a.method + " " + secret.MaskPath(a.path) }

// isPOSTOrPATCH is narrower than message.IsWrite, because audit's findings speak of "a POST".
func (a arrival) isPOSTOrPATCH() bool {
	return a.method == http.MethodPost || a.method == http.MethodPatch
}

// observation is one run of the program against one probe.
type observation struct {
	probe
	arrivals    []arrival     // the attempts of the watched call
	otherWrites []arrival     // the POSTs and PATCHes of other calls, which got a 200
	until       time.Duration // when the watch ended
	movedOn     bool          // it made a call that a healthy run does not make, or makes only later
	exited      bool          // by itself, and so did its children

	cpu      time.Duration // that the program and its children used
	exitCode int
	output   string // the end of its standard error
	err      error  // it could not be started
}

// repeated reports whether the call was sent again, as a retry or as a hedge.
func (o observation) repeated() bool { return len(o.arrivals) > 1 }

// retried reports whether an attempt came when all before it had ended.
func (o observation) retried() bool { return len(o.waits()) > 0 }

// overlap is how long an attempt must outlast the arrival of the next for the two to count as
// in flight together. Less than that may be a close that was noticed late.
const overlap = 200 * time.Millisecond

// gaps are the times from the end of all earlier attempts to the arrival of each later one.
func (o observation) gaps() []time.Duration {
	var gaps []time.Duration
	var ended time.Duration
	for i := 1; i < len(o.arrivals); i++ {
		ended = max(ended, o.arrivals[i-1].ended)
		gaps = append(gaps, o.arrivals[i].came-ended)
	}
	return gaps
}

// waits are the gaps before retries. Hedges have none.
func (o observation) waits() []time.Duration {
	var waits []time.Duration
	for _, gap := range o.gaps() {
		if gap > -overlap {
			waits = append(waits, max(0, gap))
		}
	}
	return waits
}

// hedged returns the time from an attempt to a second that came while it was still open.
func (o observation) hedged() (time.Duration, bool) {
	for i, gap := range o.gaps() {
		next := o.arrivals[i+1]
		if gap <= -overlap && o.until-next.came >= overlap {
			return next.came - o.arrivals[i].came, true
		}
	}
	return 0, false
}

func (o observation) hedges() bool {
	_, hedged := o.hedged()
	return hedged
}

// trigger names the failure that the call was sent again after, for the report.
func (o observation) trigger() string {
	switch {
	case o.delay > 0 || o.hedges():
		return "a slow response"
	case o.hint > 0:
		return o.response.String() + " with Retry-After"
	}
	return o.response.String()
}

// watched is the time from the first attempt until the watch ended.
func (o observation) watched() time.Duration { return o.until - o.arrivals[0].came }

// seenEnough reports whether watching for longer would add nothing.
func (o observation) seenEnough() bool {
	return len(o.arrivals) >= attemptLimit || len(o.waits()) >= o.retries
}

// idle reports whether the client has done nothing since its first attempt.
func (o observation) idle() bool {
	return len(o.arrivals) == 1 && (o.response != outcome.Timeout || o.arrivals[0].ended == stillOpen)
}

// neverTimedOut reports whether the client was still waiting on its first attempt when the watch ended.
func (o observation) neverTimedOut() bool { return len(o.arrivals) == 1 && o.doubt() == NoTimeout }

// doubt is why more attempts might have followed. Only a program that has exited has shown that none do:
// one that is silent, or busy with other calls, may yet come back to this one.
func (o observation) doubt() Cause {
	switch {
	case len(o.arrivals) == 0:
		return NotCalled
	case o.movedOn:
		return MovedOn
	case len(o.arrivals) >= attemptLimit:
		return TooManyAttempts
	case o.exited:
		return ""
	case o.arrivals[0].ended == stillOpen:
		return NoTimeout
	case !o.subject.exits:
		return KeepsRunning
	}
	return WatchEnded
}

// mayBeJobs reports whether a program that keeps running was still repeating one request when the watch ended.
// It could be retrying, or be a worker that takes its next job sooner after a failure than after a success.
func (o observation) mayBeJobs() bool {
	stillOnThisCall := !o.subject.exits && !o.exited && !o.movedOn
	if !stillOnThisCall || o.retries < untilItEnds || !o.retried() {
		return false
	}
	silence := o.until - o.arrivals[len(o.arrivals)-1].came
	return len(o.arrivals) >= attemptLimit || silence < 2*slices.Max(o.waits())
}

// firstCall drops the arrivals that belong to the program's next job. That begins when
// a part of the request changes that was the same in the first attempt and the first retry.
func (o observation) firstCall() observation {
	identifying := []part{partQuery, partBody}
	if !o.subject.exits {
		// In a program that makes one call and exits, a new key is a fault and not a new job.
		identifying = append(identifying, partKey)
	}
	for _, p := range identifying {
		changed := slices.IndexFunc(o.arrivals, func(a arrival) bool { return a.parts[p] != o.arrivals[0].parts[p] })
		if changed > 1 {
			o.arrivals = o.arrivals[:changed]
			o.movedOn = true
		}
	}
	return o
}

// observations are runs of one program.
type observations []observation

func (all observations) where(holds func(observation) bool) observations {
	return slices.DeleteFunc(slices.Clone(all), func(o observation) bool { return !holds(o) })
}

func (all observations) any(holds func(observation) bool) bool {
	return slices.ContainsFunc(all, holds)
}

// doubt is that of the first run that has one.
func (all observations) doubt() Cause {
	for _, o := range all {
		if cause := o.doubt(); cause != "" {
			return cause
		}
	}
	return ""
}

// firstWaits are those of the runs that retried, shortest first.
func (all observations) firstWaits() []time.Duration {
	var waits []time.Duration
	for _, o := range all.where(observation.retried) {
		waits = append(waits, o.waits()[0])
	}
	slices.Sort(waits)
	return waits
}

// median is the lower median of values that are in order.
func median[T any](sorted []T) T { return sorted[(len(sorted)-1)/2] }

func scale(d time.Duration, by float64) time.Duration { return time.Duration(float64(d) * by) }
