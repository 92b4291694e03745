package threshold

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"stampede/internal/hist"
	"stampede/internal/human"
	"stampede/internal/result"
)

// minCallsToAbort is the fewest calls in the window that can stop a run.
const minCallsToAbort = 5

// AbortError says which condition stopped a run, and with what figure.
type AbortError string

func (e AbortError) Error() string { return string(e) }

// ParseAbort reads a condition under which a run is to stop.
func ParseAbort(text string) (Condition, error) {
	c, err := Parse(text)
	if err != nil {
		return c, err
	}
	var namesTrouble bool
	switch {
	case c.Request != "" || c.Measure != result.Call:
		return c, errAbortFigure
	case c.Metric == Success:
		namesTrouble = c.operator.isUpperBound()
	case c.Metric == Percentile || c.Metric == Amplification:
		namesTrouble = c.operator.isLowerBound()
	default:
		return c, errAbortFigure
	}
	if !namesTrouble {
		return c, errors.New("the condition must say when to stop, not what is good, as in 'success<90%' or 'p99>2s'")
	}
	return c, nil
}

var errAbortFigure = errors.New("a run can be stopped only on success, amplification or a latency percentile of all its calls")

// Trips returns an AbortError if the condition holds over a run's last ten seconds.
// Until a run is that old, the part not yet seen is taken to be perfect, so a
// bad moment at the start weighs no more than it would later.
func (c Condition) Trips(w result.Window) error {
	ended := float64(w.Succeeded + w.Failed)
	if ended < minCallsToAbort {
		return nil
	}
	seen := min(1, float64(w.Length)/float64(result.WindowLength))
	var observed, projected float64
	switch c.Metric {
	case Success:
		observed = float64(w.Succeeded) / ended
		projected = 1 - seen*(1-observed)
	case Amplification:
		observed = float64(w.Attempts()) / float64(max(1, w.FirstTries))
		projected = 1 + seen*(observed-1)
	default:
		observed = result.MS(w.Latency.Percentile(c.percentile))
		if p := 100 - (100-c.percentile)/seen; p > 0 {
			projected = result.MS(w.Latency.Percentile(p))
		}
	}
	if !c.holds(projected) {
		return nil
	}
	return c.abort("%s was %s over the last %s", c.figureName(), c.Metric.format(observed), w.Length.Round(100*time.Millisecond))
}

// TripsAtEnd returns an AbortError if the condition holds over the whole of a run that has ended.
func (c Condition) TripsAtEnd(run *result.Run) error {
	var value *float64
	switch c.Metric {
	case Success:
		value = run.Calls.Success()
	case Amplification:
		value = run.Attempts.Amplification()
	default:
		latency := run.Histograms[result.Call]
		rank := hist.Rank(c.percentile, run.Calls.Scheduled)
		if rank > latency.Count() {
			unfinished := human.Plural(run.Calls.Scheduled-latency.Count(), "call")
			return c.abort("%s never finished, which counts as over the limit on %s", unfinished, c.figureName())
		}
		value = new(result.MS(latency.AtRank(rank)))
	}
	if value == nil || !c.holds(*value) {
		return nil
	}
	return c.abort("%s was %s over the whole run", c.figureName(), c.Metric.format(*value))
}

// abort follows what was seen with the flag that made it a reason to stop.
func (c Condition) abort(format string, args ...any) error {
	return AbortError(fmt.Sprintf(format, args...) + " (--abort-if '" + c.text + "')")
}

func (c Condition) figureName() string {
	if c.Metric == Percentile {
		return "p" + strconv.FormatFloat(c.percentile, 'f', -1, 64)
	}
	return string(c.Metric)
}
