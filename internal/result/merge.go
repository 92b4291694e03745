package result

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"stampede/internal/hist"
)

// Merge adds the measurements of other shards of the same run, using up other.
// What is derived from them is then out of date, until Summarize and analysis.
func (f *File) Merge(other *File) error {
	if err := f.sameRun(other); err != nil {
		return err
	}
	for _, part := range other.Shards.Parts {
		at, given := slices.BinarySearchFunc(f.Shards.Parts, part, func(a, b Part) int { return a.Index - b.Index })
		if given {
			return fmt.Errorf("it is a duplicate: shard %d of %d is given twice", part.Index, f.Shards.Count)
		}
		f.Shards.Parts = slices.Insert(f.Shards.Parts, at, part)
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
		f.Runs, f.Skipped = append(f.Runs, other.Runs[shared:]...), other.Skipped
	}
	for _, run := range f.Runs[shared:] {
		run.Partial, run.Stopped = true, cmp.Or(run.Stopped, "not every shard got as far as this policy")
	}
	return nil
}

func (f *File) sameRun(other *File) error {
	if f.Shards == nil || other.Shards == nil {
		return errors.New("only the shards of one run can be merged, and a result made without --shard is among these; to compare results, use stampede diff")
	}
	differs := func(what string, a, b any) error {
		return fmt.Errorf("it is a shard of a different run: its %s is %v, and the others' is %v", what, b, a)
	}
	a, b := f.Scenario, other.Scenario
	switch {
	case f.Shards.Count != other.Shards.Count:
		return differs("number of shards", f.Shards.Count, other.Shards.Count)
	case !f.Shards.StartAt.Equal(other.Shards.StartAt):
		return differs("--start-at", startText(f.Shards.StartAt), startText(other.Shards.StartAt))
	case f.Seed != other.Seed:
		return differs("seed", f.Seed, other.Seed)
	case a.Target != b.Target:
		return differs("target", a.Target, b.Target)
	case a.Load != b.Load:
		return differs("load", a.Load, b.Load)
	case len(f.Runs)+len(f.Skipped) != len(other.Runs)+len(other.Skipped):
		return differs("number of policies", len(f.Runs)+len(f.Skipped), len(other.Runs)+len(other.Skipped))
	}
	if a.Fingerprints.Rough() != b.Fingerprints.Rough() {
		return errors.New("it was saved by another version of stampede than the others")
	}
	if !slices.Equal(a.Fingerprints.Requests, b.Fingerprints.Requests) || a.Fingerprints.Targets != b.Fingerprints.Targets {
		return errors.New("it is a shard of a different run: it differs from the others in its requests")
	}
	for _, part := range slices.Sorted(maps.Keys(a.Fingerprints.Parts)) {
		if a.Fingerprints.Parts[part] != b.Fingerprints.Parts[part] {
			return fmt.Errorf("it is a shard of a different run: it differs from the others in its %s", part)
		}
	}
	for i := range min(len(f.Runs), len(other.Runs)) {
		own, theirs := f.Runs[i], other.Runs[i]
		if own.Policy != theirs.Policy {
			return differs("policy", own.Policy, theirs.Policy)
		}
		if len(own.Requests) != len(theirs.Requests) || (own.Server == nil) != (theirs.Server == nil) {
			return errors.New("it is a shard of a different run: its requests or its faults are not the others'")
		}
	}
	return nil
}

func startText(at time.Time) string {
	if at.IsZero() {
		return "not given"
	}
	return at.Format(time.RFC3339Nano)
}

func (r *Run) merge(other *Run) error {
	if other.Started.Before(r.Started) {
		r.Started = other.Started
	}
	r.ShardStarts = append(r.ShardStarts, other.ShardStarts...)
	if other.gravity() > r.gravity() {
		r.Stopped = other.Stopped
	}
	r.Partial, r.Aborted, r.TargetFailed = r.Partial || other.Partial, r.Aborted || other.Aborted, r.TargetFailed || other.TargetFailed
	r.NoAnswer, r.Shortfall = cmp.Or(r.NoAnswer, other.NoAnswer), cmp.Or(r.Shortfall, other.Shortfall)
	r.Remarks = append(r.Remarks, other.Remarks...)
	r.DurationMS, r.LoadMS, r.SleptMS = max(r.DurationMS, other.DurationMS), max(r.LoadMS, other.LoadMS), r.SleptMS+other.SleptMS
	r.PausedMS = max(r.PausedMS, other.PausedMS)
	r.Connections.Opened += other.Connections.Opened
	r.Connections.ReuseStopped += other.Connections.ReuseStopped
	r.Connections.Peak += other.Connections.Peak
	r.Basis.OwnLimit += other.Basis.OwnLimit
	if len(other.FaultWindows) > len(r.FaultWindows) {
		r.FaultWindows = other.FaultWindows
	}

	r.Calls.Add(other.Calls)
	r.Attempts.Add(other.Attempts)
	for i, request := range other.Requests {
		r.Requests[i].Calls.Add(request.Calls)
		r.Requests[i].Attempts.Add(request.Attempts)
		r.Requests[i].Histogram.Merge(request.Histogram)
	}
	for _, measure := range Measures {
		r.Histograms[measure].Merge(other.Histograms[measure])
	}
	r.RetryBins.Merge(other.RetryBins)
	r.Samples.merge(other.Samples)

	seconds := r.secondsSeries()
	err := errors.Join(seconds.Merge(other.secondsSeries(), hist.Traffic.Plus), r.Traffic.Merge(other.Traffic, hist.Traffic.Plus), r.Intervals.Merge(other.Intervals, hist.Sparse.Plus))
	r.Seconds, r.SecondsStep = seconds.Cells, int(seconds.Step/time.Second)
	if r.Server != nil {
		err = errors.Join(err, r.Server.Merge(other.Server))
	}
	return err
}

// gravity orders the ways that a run can end, for a merged run to name the worst.
func (r *Run) gravity() int {
	switch {
	case r.Aborted:
		return 3
	case r.CutShort():
		return 2
	case r.Partial:
		return 1
	}
	return 0
}

func (r *Run) secondsSeries() *hist.Series[hist.Traffic] {
	return &hist.Series[hist.Traffic]{Step: time.Duration(r.SecondsStep) * time.Second, Cells: r.Seconds}
}
