package result

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"stampede/internal/hist"
)

// merge adds the measurements of other shards of the same run. The caller must not use other afterwards.
func (f *File) merge(other *File) error {
	if err := f.checkSameRun(other); err != nil {
		return err
	}
	if err := f.Shards.addParts(other.Shards.Parts); err != nil {
		return err
	}
	if other.Started.Before(f.Started) {
		f.Started = other.Started
	}
	for _, text := range other.Scenario.Thresholds {
		if !slices.Contains(f.Scenario.Thresholds, text) {
			f.Scenario.Thresholds = append(f.Scenario.Thresholds, text)
		}
	}
	shared := min(len(f.Runs), len(other.Runs))
	for i, run := range other.Runs[:shared] {
		if err := f.Runs[i].merge(run); err != nil {
			return err
		}
	}
	if len(other.Runs) > shared {
		f.Runs = append(f.Runs, other.Runs[shared:]...)
		f.Skipped = other.Skipped
	}
	for _, run := range f.Runs[shared:] {
		run.Partial = true
		if run.StopReason == "" {
			run.StopReason = StopComparisonEnded
			run.Stopped = "not every shard got as far as this policy"
		}
	}
	return nil
}

// addParts keeps s.Parts in order of index.
func (s *Shards) addParts(parts []Part) error {
	for _, part := range parts {
		at, found := slices.BinarySearchFunc(s.Parts, part, func(a, b Part) int { return cmp.Compare(a.Index, b.Index) })
		if found {
			return fmt.Errorf("it is a duplicate: shard %d of %d is given twice", part.Index, s.Count)
		}
		s.Parts = slices.Insert(s.Parts, at, part)
	}
	return nil
}

func (r *Run) merge(other *Run) error {
	r.mergeTrouble(other)
	r.mergeTimes(other)
	r.mergeCounts(other)
	return r.mergeSeries(other)
}

// mergeTrouble keeps the worst stop, and the first of each other kind of trouble.
func (r *Run) mergeTrouble(other *Run) {
	if other.stopSeverity() > r.stopSeverity() {
		r.StopReason = other.StopReason
		r.Stopped = other.Stopped
	}
	if !r.HasNoAnswer() {
		r.NoAnswerReason = other.NoAnswerReason
		r.NoAnswer = other.NoAnswer
	}
	if !r.HasShortfall() {
		r.ShortfallReason = other.ShortfallReason
		r.Shortfall = other.Shortfall
	}
	r.Partial = r.Partial || other.Partial
	r.Aborted = r.Aborted || other.Aborted
	r.TargetFailed = r.TargetFailed || other.TargetFailed
	r.Remarks = append(r.Remarks, other.Remarks...)
}

// stopSeverity orders the ways in which a run can end. It is higher for a worse one.
func (r *Run) stopSeverity() int {
	switch {
	case r.Aborted:
		return 4
	case !r.Partial:
		return 0
	case r.StopReason == StopDrained:
		return 1
	case r.StopReason == StopMaxAttempts: // which the user asked for
		return 2
	}
	return 3
}

func (r *Run) mergeTimes(other *Run) {
	if other.Started.Before(r.Started) {
		r.Started = other.Started
	}
	r.ShardStarts = append(r.ShardStarts, other.ShardStarts...)
	r.DurationMS = max(r.DurationMS, other.DurationMS)
	r.LoadMS = max(r.LoadMS, other.LoadMS)
	r.PausedMS = max(r.PausedMS, other.PausedMS)
	r.SleptMS += other.SleptMS
	if len(other.FaultWindows) > len(r.FaultWindows) {
		r.FaultWindows = other.FaultWindows
	}
}

func (r *Run) mergeCounts(other *Run) {
	r.Connections.Opened += other.Connections.Opened
	r.Connections.ReuseStopped += other.Connections.ReuseStopped
	r.Connections.Peak += other.Connections.Peak
	r.Basis.OwnLimit += other.Basis.OwnLimit
	r.Calls.Add(other.Calls)
	r.Attempts.Add(other.Attempts)
	for i, request := range other.Requests {
		r.Requests[i].Calls.Add(request.Calls)
		r.Requests[i].Attempts.Add(request.Attempts)
		r.Requests[i].Histogram.Merge(request.Histogram)
	}
	for measure, latency := range other.Histograms {
		if r.Histograms[measure] == nil { // a measure that only a later stampede has
			r.Histograms[measure] = new(hist.Latency)
		}
		r.Histograms[measure].Merge(latency)
	}
	r.RetryBins.Merge(other.RetryBins)
	r.Samples.merge(other.Samples)
}

func (r *Run) mergeSeries(other *Run) error {
	seconds := r.secondsSeries()
	err := errors.Join(
		seconds.Merge(other.secondsSeries(), hist.Traffic.Plus),
		r.Traffic.Merge(other.Traffic, hist.Traffic.Plus),
		r.Intervals.Merge(other.Intervals, hist.Sparse.Plus),
	)
	r.Seconds = seconds.Cells
	r.SecondsStep = int(seconds.Step / time.Second)
	if r.Server != nil {
		err = errors.Join(err, r.Server.Merge(other.Server))
	}
	return err
}
