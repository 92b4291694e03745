package threshold

import (
	"math"
	"slices"
	"time"

	"stampede/internal/hist"
	"stampede/internal/human"
	"stampede/internal/result"
	"stampede/internal/spec"
)

// Apply holds each run of a saved result to the thresholds of its scenario.
func Apply(file *result.File) error {
	names := file.RequestNames()
	thresholds := make([]Condition, len(file.Scenario.Thresholds))
	for i, text := range file.Scenario.Thresholds {
		var err error
		if thresholds[i], err = Parse(text); err == nil {
			err = thresholds[i].CheckRequest(names)
		}
		if err != nil {
			return err
		}
	}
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
	nothingWorked := run.NothingWorked() && !slices.ContainsFunc(thresholds, Condition.onSuccess)
	judgements := make([]result.Judgement, len(thresholds))
	for i, c := range thresholds {
		judgements[i] = c.judge(run)
		switch j := &judgements[i]; {
		case run.Flaw() != "": // figures from a load other than the one asked for prove nothing either way
			j.Standing, j.Reason = result.Unknown, run.Flaw()
		case run.CutShort() && (j.Standing == result.Passed || c.needsWholeRun()):
			j.Standing, j.Reason = result.Unknown, "the run was cut short: "+run.Stopped
		case nothingWorked:
			j.Standing, j.Reason = result.Unknown, "no call succeeded"
		}
	}
	return judgements
}

// LacksSuccess reports whether a run of file gives no valid answer because none
// of its calls succeeded. A threshold on success says what is expected, and decides instead.
func LacksSuccess(file *result.File, run *result.Run) bool {
	idleShard := file.Shards != nil && !file.Shards.Merged && run.Calls.Scheduled == 0
	return run.NothingWorked() && !idleShard && !slices.ContainsFunc(file.Scenario.Thresholds, func(text string) bool {
		c, err := Parse(text)
		return err == nil && c.onSuccess()
	})
}

func (c Condition) onSuccess() bool { return c.Metric == Success }

// needsWholeRun reports whether stopping early can by itself make the figure fail.
func (c Condition) needsWholeRun() bool {
	return slices.Contains([]Metric{Rate, Goodput, Recovery, Verdict}, c.Metric)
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
	calls, attempts, latency := run.Calls, run.Attempts, run.Histograms[c.Measure]
	if c.Request != "" {
		at := slices.IndexFunc(run.Requests, func(r *result.Request) bool { return r.Name == c.Request })
		if at < 0 {
			return c.unmeasured(human.None, result.Unknown, "no request has that name")
		}
		calls, attempts, latency = run.Requests[at].Calls, run.Requests[at].Attempts, run.Requests[at].Histogram
	}
	calls = run.Counted(calls)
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
		return c.judgeRecovery(a, run.FinestTraffic().Step)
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

func (c *Condition) judgeRecovery(a result.Analysis, step time.Duration) result.Judgement {
	switch {
	case a.Verdict == nil:
		return c.unmeasured(human.None, result.Unknown, "no fault came and went under steady load")
	case *a.Verdict == result.Inconclusive && a.Success != nil && *a.Success == 0:
		return c.unmeasured(string(*a.Verdict), result.Unknown, "no call succeeded, so there is no healthy level to recover to")
	case *a.Verdict == result.Inconclusive:
		return c.unmeasured(string(*a.Verdict), result.Unknown, "there is no clear verdict; let the load run for longer after the fault")
	case c.Metric == Verdict:
		return c.unmeasured(string(*a.Verdict), standingOf((*a.Verdict == c.verdict) != (c.operator == "!=")), "")
	case a.RecoveryMS == nil:
		return c.unmeasured("never", result.Failed, "the verdict is "+string(*a.Verdict))
	case step > result.FinestStep && c.holds(*a.RecoveryMS) != c.holds(max(0, *a.RecoveryMS-result.MS(step))): // it is rounded up to a step
		return c.unmeasured(c.format(*a.RecoveryMS), result.Unknown, "in a run this long, recovery is known only to within "+human.Duration(step))
	}
	return c.measured(*a.RecoveryMS)
}

func (c *Condition) judgeLatency(latency *hist.Latency, calls result.Calls, lag *hist.Latency) result.Judgement {
	if latency.Count() == 0 {
		return c.unmeasured(human.None, result.Unknown, "there is no data")
	}
	// Dropped and cancelled calls have no latency, and must not flatter the rest: they count as the slowest.
	var unfinished int64
	if c.Measure == result.Call {
		unfinished = calls.Dropped + calls.Cancelled
	}
	rank := hist.Rank(c.percentile, latency.Count()+unfinished)
	beyond := rank > latency.Count()
	value, ours := result.MS(latency.AtRank(min(rank, latency.Count()))), result.MS(lag.Percentile(c.percentile))
	if c.Metric == Mean {
		value, ours = result.MS(latency.Mean()), result.MS(lag.Mean())
	}
	switch figure := c.format(value); {
	case beyond && c.Metric == Mean && c.holds(value):
		return c.unmeasured(figure, result.Unknown, human.Plural(unfinished, "call")+" never finished, so the true mean is not known")
	case beyond:
		return c.unmeasured(">"+figure, result.Failed, human.Plural(unfinished, "call")+" never finished")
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

// Worse reports whether j is further from passing c than other is or, if both passed, nearer to failing.
func (c Condition) Worse(j, other result.Judgement) bool {
	if j.Standing != result.Passed || other.Standing != result.Passed {
		return c.Miss(j) > c.Miss(other)
	}
	return j.Value != nil && other.Value != nil && math.Abs(*j.Value-c.limit) < math.Abs(*other.Value-c.limit)
}
