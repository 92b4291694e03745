package result

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"
)

// checkSameRun returns an error unless f and other are shards of one run. The error's subject is other.
func (f *File) checkSameRun(other *File) error {
	if f.Shards == nil || other.Shards == nil {
		return errors.New("only the shards of one run can be merged, and one of these results was made without --shard; " +
			"to compare results, use stampede diff")
	}
	switch {
	case f.Shards.Count != other.Shards.Count:
		return differentValue("number of shards", f.Shards.Count, other.Shards.Count)
	case !f.Shards.StartAt.Equal(other.Shards.StartAt):
		return differentValue("--start-at", startText(f.Shards.StartAt), startText(other.Shards.StartAt))
	case f.Seed != other.Seed:
		return differentValue("seed", f.Seed, other.Seed)
	case f.policyCount() != other.policyCount():
		return differentValue("number of policies", f.policyCount(), other.policyCount())
	case f.Scenario.Fingerprints.Rough() != other.Scenario.Fingerprints.Rough():
		return errors.New("it was saved by a different version of stampede from the others; use one version for all shards")
	case !slices.Equal(f.Shards.Origins, other.Shards.Origins):
		return differentValue("target", f.Scenario.Target, other.Scenario.Target)
	}
	if err := f.Scenario.checkSameWorkload(&other.Scenario); err != nil {
		return err
	}
	for i := range min(len(f.Runs), len(other.Runs)) {
		switch ours, theirs := f.Runs[i], other.Runs[i]; {
		case ours.Policy != theirs.Policy:
			return differentValue("policy", ours.Policy, theirs.Policy)
		case len(ours.Requests) != len(theirs.Requests):
			return differentPart(PartOutline)
		case (ours.Server == nil) != (theirs.Server == nil):
			return differentPart(PartFaults)
		}
	}
	return nil
}

func (s *Scenario) checkSameWorkload(other *Scenario) error {
	ours, theirs := s.Fingerprints, other.Fingerprints
	if ours.Parts[PartLoad] != theirs.Parts[PartLoad] {
		return differentValue("load", s.Load, other.Load)
	}
	if !slices.Equal(ours.Requests, theirs.Requests) || ours.Targets != theirs.Targets {
		return differentPart(PartOutline)
	}
	// Either may have a part that the other lacks.
	parts := slices.AppendSeq(slices.Sorted(maps.Keys(ours.Parts)), maps.Keys(theirs.Parts))
	for _, part := range parts {
		if ours.Parts[part] != theirs.Parts[part] {
			return differentPart(part)
		}
	}
	return nil
}

func (f *File) policyCount() int { return len(f.Runs) + len(f.Skipped) }

// differentValue words a difference that has already been found.
func differentValue[T comparable](what string, ours, theirs T) error {
	if ours == theirs { // the sentence that describes a load leaves some of its settings out
		return differentPart(what)
	}
	return fmt.Errorf("it is a shard of a different run: its %s is %v, and the others' is %v", what, theirs, ours)
}

func differentPart(what string) error {
	return fmt.Errorf("it is a shard of a different run: it differs from the others in its %s", what)
}

func startText(at time.Time) string {
	if at.IsZero() {
		return "not given"
	}
	return at.Format(time.RFC3339Nano)
}
