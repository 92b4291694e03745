package gate

import (
	"math"
	"slices"
	"time"

	"stampede/internal/human"
	"stampede/internal/result"
	"stampede/internal/spec"
)

// Apply holds each run of a saved result to thresholds, in place of its own.
func Apply(file *result.File, texts []string) error {
	var names []string
	for _, request := range file.Runs[0].Requests {
		names = append(names, request.Name)
	}
	thresholds := make([]Condition, len(texts))
	for i, text := range texts {
		var err error
		if thresholds[i], err = Parse(text); err == nil {
			err = thresholds[i].CheckRequest(names)
		}
		if err != nil {
			return err
		}
	}
	file.Scenario.Thresholds = texts
	for _, run := range file.Runs {
		run.Thresholds = Judge(run, thresholds)
	}
	return nil
}

// CheckRequest makes sure that any request that c names is among names.
func (c Condition) CheckRequest(names []string) error {
	if c.Request != "" && !slices.Contains(names, c.Request) {
		return spec.Unknown("request", c.Request, names)
	}
	return nil
}

// Judge holds a run to each threshold.
func Judge(run *result.Run, thresholds []Condition) []result.Judgement {
	judgements := make([]result.Judgement, len(thresholds))
	for i, c := range thresholds {
		judgements[i] = c.judge(run)
		j := &judgements[i]
		// Figures from a load other than the one asked for prove nothing either way.
		if cause := run.Flaw(); cause != "" {
			j.Standing, j.Reason = result.Unknown, cause
		} else if j.Standing == result.Passed && run.CutShort() {
			j.Standing, j.Reason = result.Unknown, "the run was cut short"
		}
	}
	return judgements
}

// distribution is what both kinds of histogram offer.
type distribution interface {
	Count() int64
	Percentile(float64) time.Duration
	Mean() time.Duration
}

// measured holds a value to the limit.
func (c *Condition) measured(value float64) result.Judgement {
	return result.Judgement{Threshold: c.text, Figure: c.format(value), Value: &value, Standing: standingOf(c.holds(value))}
}

// unmeasured is a judgement with no number behind it.
func (c *Condition) unmeasured(figure string, standing result.Standing, reason string) result.Judgement {
	return result.Judgement{Threshold: c.text, Figure: figure, Standing: standing, Reason: reason}
}

func (c *Condition) judge(run *result.Run) result.Judgement {
	calls, attempts, latency := run.Calls, run.Attempts, distribution(run.Histograms[c.Measure])
	if c.Request != "" {
		at := slices.IndexFunc(run.Requests, func(r *result.Request) bool { return r.Name == c.Request })
		if at < 0 {
			return c.unmeasured(human.None, result.Unknown, "no request has that name")
		}
		calls, attempts, latency = run.Requests[at].Calls, run.Requests[at].Attempts, run.Requests[at].Histogram
	}
	a := run.Analysis
	var value *float64
	switch c.Metric {
	case Success:
		value = calls.Success()
	case Amplification:
		value = attempts.Amplification()
	case Rate:
		value = a.Rate
	case Goodput:
		value = a.Goodput
	case Sync:
		if value = a.Sync; value == nil && attempts.Total > 0 {
			return c.unmeasured("no herd", standingOf(c.holds(0)), "")
		}
	case Verdict, Recovery:
		return c.judgeRecovery(a)
	default:
		return c.judgeLatency(latency, calls, run.Histograms[result.Lag])
	}
	if value == nil {
		return c.unmeasured(human.None, result.Unknown, "there is no data")
	}
	return c.measured(*value)
}

func standingOf(holds bool) result.Standing {
	if holds {
		return result.Passed
	}
	return result.Failed
}

func (c *Condition) judgeRecovery(a result.Analysis) result.Judgement {
	switch {
	case a.Verdict == nil:
		return c.unmeasured(human.None, result.Unknown, "no fault came and went under steady load")
	case *a.Verdict == result.Inconclusive:
		return c.unmeasured(string(*a.Verdict), result.Unknown, "there is no clear verdict; let the load run for longer after the fault")
	case c.Metric == Verdict:
		return c.unmeasured(string(*a.Verdict), standingOf((*a.Verdict == c.verdict) != (c.operator == "!=")), "")
	case a.RecoveryMS == nil:
		return c.unmeasured("never", result.Failed, "the verdict is "+string(*a.Verdict))
	}
	return c.measured(*a.RecoveryMS)
}

func (c *Condition) judgeLatency(latency distribution, calls result.Calls, lag distribution) result.Judgement {
	if latency.Count() == 0 {
		return c.unmeasured(human.None, result.Unknown, "there is no data")
	}
	// Dropped and cancelled calls have no latency, and must not flatter the rest: they count as the slowest.
	p := c.percentile
	if c.Measure == result.Call {
		p *= float64(latency.Count()+calls.Dropped+calls.Cancelled) / float64(latency.Count())
	}
	value, ours := result.MS(latency.Percentile(min(p, 100))), result.MS(lag.Percentile(c.percentile))
	if c.Metric == Mean {
		value, ours = result.MS(latency.Mean()), result.MS(lag.Mean())
	}
	switch figure := c.format(value); {
	case p > 100 && c.Metric == Mean && c.holds(value):
		return c.unmeasured(figure, result.Unknown, human.Plural(calls.Dropped+calls.Cancelled, "call")+" never finished, so the true mean is not known")
	case p > 100:
		return c.unmeasured(">"+figure, result.Failed, human.Plural(calls.Dropped+calls.Cancelled, "call")+" never finished")
	case 2*calls.Succeeded < calls.Scheduled && c.Measure != result.Lag:
		return c.unmeasured(figure, result.Unknown, "most calls failed, so this is the latency of errors")
	case !c.holds(value) && c.holds(value-ours) && 2*ours > value && (c.Measure == result.Call || c.Measure == result.CallSucceeded):
		return c.unmeasured(figure, result.Unknown, "stampede's own lag was "+human.MS(ours)+" of that")
	}
	return c.measured(value)
}

// Miss is how far a judgement of c is from passing: 0 if it passed, and at most 1.
func (c Condition) Miss(j result.Judgement) float64 {
	const least = 1e-9 // a figure right on a strict limit
	switch {
	case j.Standing == result.Passed:
		return 0
	case j.Value == nil || j.Standing == result.Unknown:
		return 1
	case c.Metric == Success: // what matters is how many fail
		return max(least, math.Abs(*j.Value-c.limit)/(2+0.01-*j.Value-c.limit))
	}
	return max(least, math.Abs(*j.Value-c.limit)/(*j.Value+c.limit+least))
}
