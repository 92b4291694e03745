package result

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"stampede/internal/hist"
)

// Reports and gates assume that a result is whole and consistent. The checks in this file refuse a saved one that is not.

// Bounds that no run comes near, and within which arithmetic cannot overflow.
const (
	maxTimeMS      = 10 * 365 * 24 * 3600e3
	maxCount       = 1 << 53
	maxHalvings    = 62
	maxSecondsStep = 1 << 16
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
		if err := run.check(); err != nil {
			return err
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

func (r *Run) check() error {
	if r == nil || !r.hasSeries() || r.Histograms == nil {
		return errors.New("a run lacks its series or its histograms")
	}
	r.addEmptyHistograms()
	for _, check := range []func() error{r.checkRequests, r.checkSamples, r.checkCounts, r.checkTimes, r.checkConclusions} {
		if err := check(); err != nil {
			return err
		}
	}
	return nil
}

func (r *Run) hasSeries() bool {
	if r.Server != nil && r.Server.Series == nil {
		return false
	}
	return r.Traffic != nil && r.Intervals != nil && r.RetryBins != nil
}

// addEmptyHistograms fills in the histograms that a file may leave out when they are empty.
func (r *Run) addEmptyHistograms() {
	maps.DeleteFunc(r.Histograms, func(_ Measure, latency *hist.Latency) bool { return latency == nil })
	for _, measure := range Measures {
		if r.Histograms[measure] == nil {
			r.Histograms[measure] = new(hist.Latency)
		}
	}
}

func (r *Run) checkRequests() error {
	isIncomplete := func(request *Request) bool { return request == nil || request.Histogram == nil }
	if len(r.Requests) == 0 || slices.ContainsFunc(r.Requests, isIncomplete) {
		return errors.New("a run lacks its requests or their histograms")
	}
	return nil
}

func (r *Run) checkSamples() error {
	for _, sample := range r.Samples.Calls {
		if sample == nil || len(sample.SentMS) == 0 {
			return errors.New("a sampled call lacks its attempts")
		}
	}
	if r.Samples.Thinned > maxHalvings || r.RetryBins.Thinned > maxHalvings {
		return errors.New("a run's samples are out of range")
	}
	return nil
}

func (r *Run) checkCounts() error {
	totalsAddUp := addsUp(r.Calls, r.Attempts, r.Histograms[Call]) && r.Histograms[Attempt].Count() == r.Attempts.Total
	seriesAddUp := r.seriesAddsUp(r.Traffic.Cells) && r.seriesAddsUp(r.Seconds)
	if !totalsAddUp || !seriesAddUp || !r.requestsAddUp() {
		return errors.New("a run's counts do not add up")
	}
	return nil
}

func (r *Run) requestsAddUp() bool {
	var calls Calls
	var attempts Attempts
	for _, request := range r.Requests {
		if !addsUp(request.Calls, request.Attempts, request.Histogram) {
			return false
		}
		calls.Add(request.Calls)
		attempts.Add(request.Attempts)
	}
	sameCalls := calls.Scheduled == r.Calls.Scheduled && calls.Succeeded == r.Calls.Succeeded
	sameAttempts := attempts.Total == r.Attempts.Total && attempts.Retries == r.Attempts.Retries
	return sameCalls && sameAttempts
}

func (r *Run) seriesAddsUp(cells []hist.Traffic) bool {
	var sum hist.Traffic
	for _, cell := range cells {
		if !areCounts(cell.FirstTries, cell.Retries, cell.Succeeded, cell.Failed) {
			return false
		}
		sum = sum.Plus(cell)
	}
	return sum.Attempts() == r.Attempts.Total && sum.Succeeded == r.Calls.Succeeded && sum.Failed == r.Calls.Failed
}

func addsUp(c Calls, a Attempts, latency *hist.Latency) bool {
	if !areCounts(c.Succeeded, c.Failed, c.Dropped, c.Cancelled, a.Retries, a.Total-a.Retries) || !areCounts(c.ByRetries...) {
		return false
	}
	ended := c.Succeeded + c.Failed
	return c.Scheduled == ended+c.Dropped+c.Cancelled && latency.Count() == ended
}

func areCounts(numbers ...int64) bool {
	return !slices.ContainsFunc(numbers, func(n int64) bool { return n < 0 || n > maxCount })
}

func (r *Run) checkTimes() error {
	times := []float64{r.LoadMS, r.DurationMS, r.WarmupMS, r.LeadInMS, r.PausedMS}
	for _, window := range r.FaultWindows {
		times = append(times, window.FromMS, window.ToMS-window.FromMS)
	}
	badTime := slices.Min(times) < 0 || slices.Max(times) > maxTimeMS
	badStep := r.SecondsStep < 1 || r.SecondsStep > maxSecondsStep
	tooLong := len(r.Traffic.Cells) > MaxTraffic || len(r.Intervals.Cells) > MaxIntervals || len(r.Seconds) > MaxSeconds
	if badTime || badStep || tooLong {
		return errors.New("a run's times are out of range")
	}
	return nil
}

func (r *Run) checkConclusions() error {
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

// checkReasons refuses a run that has lost a reason but kept its sentence, since gates would take it for a sound one.
func (r *Run) checkReasons() error {
	switch {
	case r.NoAnswer != "" && !r.HasNoAnswer():
		return errors.New("a run has no_answer without no_answer_reason")
	case r.Shortfall != "" && !r.HasShortfall():
		return errors.New("a run has shortfall without shortfall_reason")
	}
	return nil
}
