package gate

import (
	"errors"
	"fmt"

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
// bad moment at the start weighs no more than it would later. A run that ends
// sooner is judged on all of its calls.
func (c Condition) Trips(w result.Window) error {
	ended := float64(w.Succeeded + w.Failed)
	seen, least := min(1, float64(w.Length)/float64(result.WindowLength)), float64(leastForAbort)
	if w.Final && seen < 1 {
		seen, least = 1, 1
	}
	if ended < least {
		return nil
	}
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
	return AbortError(fmt.Sprintf("--abort-if %s held, with %s over the last %s", c.text, c.format(observed), human.Duration(w.Length)))
}

// AbortError says which condition stopped a run.
type AbortError string

func (e AbortError) Error() string { return string(e) }
