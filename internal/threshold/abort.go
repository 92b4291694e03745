package threshold

import (
	"errors"
	"fmt"
	"time"

	"stampede/internal/hist"
	"stampede/internal/human"
	"stampede/internal/result"
)

// leastForAbort is the fewest calls in the window that can stop a run.
const leastForAbort = 5

// ParseAbort reads a condition under which a run is to stop.
func ParseAbort(text string) (Condition, error) {
	c, err := Parse(text)
	switch {
	case err != nil:
	case c.Request != "" || c.Measure != result.Call || c.Metric != Percentile && c.Metric != Success && c.Metric != Amplification:
		err = errors.New("a run can be stopped on success, amplification or a percentile of all its calls")
	case c.Metric == Success && c.operator[0] != '<', c.Metric != Success && c.operator[0] != '>':
		err = errors.New("say when to stop, not what is good: 'success<90%' or 'p99>2s'")
	}
	return c, err
}

// Trips returns an error if the condition holds of a run's last ten seconds.
// Until a run is that old, the part not yet seen is taken to be perfect, so a
// bad moment at the start weighs no more than it would later.
func (c Condition) Trips(w result.Window) error {
	ended := float64(w.Succeeded + w.Failed)
	if ended < leastForAbort {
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
	return AbortError(fmt.Sprintf("--abort-if %s held, with %s over the last %s", c.text, c.format(observed), w.Length.Round(100*time.Millisecond)))
}

// TripsAtEnd returns an error if the condition holds of the whole of a run that is over.
func (c Condition) TripsAtEnd(run *result.Run) error {
	var value *float64
	switch latency := run.Histograms[result.Call]; {
	case c.Metric == Success:
		value = run.Calls.Success()
	case c.Metric == Amplification:
		value = run.Attempts.Amplification()
	case hist.Rank(c.percentile, run.Calls.Scheduled) > latency.Count():
		return AbortError(fmt.Sprintf("--abort-if %s held, since %s never finished", c.text, human.Plural(run.Calls.Scheduled-latency.Count(), "call")))
	default:
		value = new(result.MS(latency.AtRank(hist.Rank(c.percentile, run.Calls.Scheduled))))
	}
	if value == nil || !c.holds(*value) {
		return nil
	}
	return AbortError(fmt.Sprintf("--abort-if %s held, with %s over the whole run", c.text, c.format(*value)))
}

// AbortError says which condition stopped a run.
type AbortError string

func (e AbortError) Error() string { return string(e) }
