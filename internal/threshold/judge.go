package threshold

import (
	"slices"
	"time"

	"stampede/internal/hist"
	"stampede/internal/human"
	"stampede/internal/result"
)

// Judge returns how a run stands against each threshold.
func Judge(run *result.Run, thresholds []Condition) []result.Judgement {
	nothingWorked := run.NothingWorked() && !GatesSuccess(thresholds)
	judgements := make([]result.Judgement, len(thresholds))
	for i, c := range thresholds {
		j := c.judge(run)
		switch {
		case run.Flawed(): // figures from a load other than the one asked for prove nothing either way
			j = doubted(j, run.Flaw())
		case run.CutShort() && (j.Standing == result.Passed || c.Metric.needsWholeRun()):
			j = doubted(j, "the run was cut short: "+run.Stopped)
		case nothingWorked:
			j = doubted(j, "no call succeeded")
		}
		judgements[i] = j
	}
	return judgements
}

// doubted makes a judgement inconclusive, and keeps its figure.
func doubted(j result.Judgement, reason string) result.Judgement {
	j.Standing = result.Unknown
	j.Reason = reason
	return j
}

func standingOf(holds bool) result.Standing {
	if holds {
		return result.Passed
	}
	return result.Failed
}

// measured compares a value with the limit.
func (c Condition) measured(value float64) result.Judgement {
	standing := standingOf(c.holds(value))
	return result.Judgement{Threshold: c.text, Figure: c.Metric.format(value), Value: &value, Standing: standing}
}

// unmeasured is a judgement with no number behind it.
func (c Condition) unmeasured(figure string, standing result.Standing, reason string) result.Judgement {
	return result.Judgement{Threshold: c.text, Figure: figure, Standing: standing, Reason: reason}
}

func (c Condition) noData() result.Judgement {
	return c.unmeasured(human.None, result.Unknown, "there is no data")
}

// subject returns the calls that c is about: one request's, or the whole run's. It is nil if there is no such request.
func (c Condition) subject(run *result.Run) *result.Request {
	if c.Request == "" {
		return &result.Request{Calls: run.Calls, Attempts: run.Attempts, Histogram: run.Histograms[c.Measure]}
	}
	at := slices.IndexFunc(run.Requests, func(r *result.Request) bool { return r.Name == c.Request })
	if at < 0 {
		return nil
	}
	return run.Requests[at]
}

func (c Condition) judge(run *result.Run) result.Judgement {
	subject := c.subject(run)
	if subject == nil {
		return c.unmeasured(human.None, result.Unknown, "no request has that name")
	}
	calls := run.Counted(subject.Calls)
	var value *float64
	switch c.Metric {
	case Percentile, Mean, Max:
		return c.judgeLatency(subject.Histogram, calls, run.Histograms[result.Lag])
	case Verdict, Recovery:
		return c.judgeRecovery(run.Analysis, run.FinestTraffic().Step)
	case Success:
		value = calls.Success()
	case Amplification:
		value = subject.Attempts.Amplification()
	case Rate:
		value = run.Analysis.Rate
	case Goodput:
		value = run.Analysis.Goodput
	case Sync:
		value = run.Analysis.Sync
		if value == nil && subject.Attempts.Total > 0 {
			return c.unmeasured("no herd", standingOf(c.holds(0)), "")
		}
	}
	if value == nil {
		return c.noData()
	}
	return c.measured(*value)
}

// judgeRecovery judges the verdict or the time to recover. step is that of the series from which they were found.
func (c Condition) judgeRecovery(a result.Analysis, step time.Duration) result.Judgement {
	if a.Verdict == nil {
		return c.unmeasured(human.None, result.Unknown, "recovery needs a fault that starts and ends under a steady load")
	}
	verdict := string(*a.Verdict)
	noneSucceeded := a.Success != nil && *a.Success == 0
	switch {
	case *a.Verdict == result.Inconclusive && noneSucceeded:
		return c.unmeasured(verdict, result.Unknown, "no call succeeded, so there is no healthy level to recover to")
	case *a.Verdict == result.Inconclusive:
		return c.unmeasured(verdict, result.Unknown, "there is no clear verdict; let the load run for longer after the fault")
	case c.Metric == Verdict:
		matches := *a.Verdict == c.verdict
		return c.unmeasured(verdict, standingOf(matches == (c.operator == equal)), "")
	case a.RecoveryMS == nil:
		return c.unmeasured("never", result.Failed, "the verdict is "+verdict)
	}
	// Recovery is rounded up to a whole step, so it may have come up to one step sooner.
	latest := *a.RecoveryMS
	earliest := max(0, latest-result.MS(step))
	if step > result.FinestStep && c.holds(latest) != c.holds(earliest) {
		reason := "in a run this long, recovery is known only to within " + human.Duration(step)
		return c.unmeasured(c.Metric.format(latest), result.Unknown, reason)
	}
	return c.measured(latest)
}

func (c Condition) judgeLatency(latency *hist.Latency, calls result.Calls, lag *hist.Latency) result.Judgement {
	if latency.Count() == 0 {
		return c.noData()
	}
	// Dropped and cancelled calls have no latency. Leaving them out would flatter the run, so they count as the slowest.
	var unfinished int64
	if c.Measure == result.Call {
		unfinished = calls.Dropped + calls.Cancelled
	}
	rank := hist.Rank(c.percentile, latency.Count()+unfinished)
	value := result.MS(latency.AtRank(min(rank, latency.Count())))
	ownLag := result.MS(lag.Percentile(c.percentile))
	if c.Metric == Mean {
		value = result.MS(latency.Mean())
		ownLag = result.MS(lag.Mean())
	}

	figure := c.Metric.format(value)
	if rank > latency.Count() {
		reason := human.Plural(unfinished, "call") + " never finished"
		if c.Metric == Mean && c.holds(value) {
			return c.unmeasured(figure, result.Unknown, reason+", so the true mean is not known")
		}
		return c.unmeasured(">"+figure, result.Failed, reason)
	}
	switch {
	case 2*calls.Succeeded < calls.Scheduled && c.Measure != result.Lag:
		return c.unmeasured(figure, result.Unknown, "most calls failed, so this is the latency of errors")
	case c.failsOnlyThroughLag(value, ownLag):
		return c.unmeasured(figure, result.Unknown, "stampede's own lag was "+human.MS(ownLag)+" of that")
	}
	return c.measured(value)
}

// failsOnlyThroughLag reports whether a latency is mostly stampede's own lag, and would have passed without it.
func (c Condition) failsOnlyThroughLag(value, lag float64) bool {
	includesLag := c.Measure == result.Call || c.Measure == result.CallSucceeded
	return includesLag && 2*lag > value && !c.holds(value) && c.holds(value-lag)
}
