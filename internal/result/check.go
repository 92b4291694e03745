package result

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"stampede/internal/hist"
)

// The checks in this file make sure of all that reports and gates take for granted of a saved result.

// Bounds that no run comes near, and within which arithmetic cannot overflow.
const (
	longestMS = 10 * 365 * 24 * 3600e3
	mostCalls = 1 << 53
)

func (f *File) check() error {
	if len(f.Runs) == 0 {
		return errors.New("it holds no runs")
	}
	if f.Shards != nil {
		if err := f.Shards.check(); err != nil {
			return err
		}
	}
	for _, run := range f.Runs {
		if run == nil || run.Traffic == nil || run.Intervals == nil || run.RetryBins == nil || run.Histograms == nil || run.Server != nil && run.Server.Series == nil {
			return errors.New("a run lacks its series or its histograms")
		}
		for _, check := range []func() error{run.checkParts, run.checkCounts, run.checkTimes, run.checkWords} {
			if err := check(); err != nil {
				return err
			}
		}
		if len(run.Requests) != len(f.Runs[0].Requests) {
			return errors.New("its runs have different requests")
		}
		if prints := f.Scenario.Fingerprints.Requests; len(prints) > 0 && len(prints) != len(run.Requests) {
			return errors.New("its requests and their fingerprints do not match")
		}
	}
	return nil
}

// checkParts also fills in the histograms that a file may leave out when they are empty.
func (r *Run) checkParts() error {
	maps.DeleteFunc(r.Histograms, func(_ Measure, l *hist.Latency) bool { return l == nil })
	for _, measure := range Measures {
		if r.Histograms[measure] == nil {
			r.Histograms[measure] = new(hist.Latency)
		}
	}
	if len(r.Requests) == 0 || slices.ContainsFunc(r.Requests, func(q *Request) bool { return q == nil || q.Histogram == nil }) {
		return errors.New("a run lacks its requests or their histograms")
	}
	for _, sample := range r.Samples.Calls {
		if sample == nil || len(sample.SentMS) == 0 {
			return errors.New("a sampled call lacks its attempts")
		}
	}
	const mostHalvings = 62
	if r.Samples.Thinned > mostHalvings || r.RetryBins.Thinned > mostHalvings {
		return errors.New("a run's samples are impossible")
	}
	return nil
}

func (r *Run) checkCounts() error {
	sound := addsUp(r.Calls, r.Attempts, r.Histograms[Call]) && r.Histograms[Attempt].Count() == r.Attempts.Total
	var calls Calls
	var attempts Attempts
	for _, request := range r.Requests {
		sound = sound && addsUp(request.Calls, request.Attempts, request.Histogram)
		calls.Add(request.Calls)
		attempts.Add(request.Attempts)
	}
	sound = sound && calls.Scheduled == r.Calls.Scheduled && calls.Succeeded == r.Calls.Succeeded && attempts.Total == r.Attempts.Total && attempts.Retries == r.Attempts.Retries
	for _, cells := range [][]hist.Traffic{r.Traffic.Cells, r.Seconds} {
		var sum hist.Traffic
		for _, cell := range cells {
			sound = sound && areCounts(cell.FirstTries, cell.Retries, cell.Succeeded, cell.Failed)
			sum = sum.Plus(cell)
		}
		sound = sound && sum.Attempts() == r.Attempts.Total && sum.Succeeded == r.Calls.Succeeded && sum.Failed == r.Calls.Failed
	}
	if !sound {
		return errors.New("a run's counts do not add up")
	}
	return nil
}

func addsUp(c Calls, a Attempts, latency *hist.Latency) bool {
	return areCounts(c.Succeeded, c.Failed, c.Dropped, c.Cancelled, a.Retries, a.Total-a.Retries) && areCounts(c.ByRetries...) &&
		c.Scheduled == c.Succeeded+c.Failed+c.Dropped+c.Cancelled && latency.Count() == c.Succeeded+c.Failed
}

func areCounts(numbers ...int64) bool {
	return !slices.ContainsFunc(numbers, func(n int64) bool { return n < 0 || n > mostCalls })
}

func (r *Run) checkTimes() error {
	times := []float64{r.LoadMS, r.DurationMS, r.WarmupMS, r.LeadInMS, r.PausedMS}
	for _, window := range r.FaultWindows {
		times = append(times, window.FromMS, window.ToMS-window.FromMS)
	}
	tooLong := len(r.Traffic.Cells) > MaxTraffic || len(r.Intervals.Cells) > MaxIntervals || len(r.Seconds) > MaxSeconds
	if tooLong || r.SecondsStep < 1 || r.SecondsStep > 1<<16 || slices.Min(times) < 0 || slices.Max(times) > longestMS {
		return errors.New("a run's times are impossible")
	}
	return nil
}

func (r *Run) checkWords() error {
	for _, j := range r.Thresholds {
		if !slices.Contains([]Standing{Passed, Failed, Unknown}, j.Standing) {
			return fmt.Errorf("the standing of the threshold %s is not passed, failed or inconclusive", j.Threshold)
		}
	}
	if v := r.Analysis.Verdict; v != nil && !slices.Contains(Verdicts, *v) {
		return errors.New("a run's verdict is not one that stampede gives")
	}
	return nil
}
