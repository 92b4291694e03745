package gate

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"stampede/internal/human"
	"stampede/internal/result"
)

// Diff is the answer of the regression gate.
type Diff struct {
	Standing    result.Standing `json:"standing"`
	Finding     string          `json:"finding"`
	Workload    string          `json:"workload"`
	Comparisons []Comparison    `json:"comparisons"`
	Notes       []string        `json:"notes"`
}

// SameWorkload returns an error that names how two scenarios' requests or load differ.
func SameWorkload(a, b result.Scenario) error {
	differs := func(part string) bool { return a.Fingerprints.Parts[part] != b.Fingerprints.Parts[part] }
	switch {
	case a.Simulated != b.Simulated:
		return errors.New("one result is simulated and the other is real")
	case differs("load") && a.Load == b.Load:
		return errors.New("the load differs, in its stages, its clients or --cold")
	case differs("load"):
		return fmt.Errorf("the load differs: %s, against %s", a.Load, b.Load)
	case differs("requests"):
		return fmt.Errorf("the requests differ, in a method, a path, a weight, a check or the name of a header or parameter: %s, against %s", a.Target, b.Target)
	case differs("request values"):
		return errors.New("the requests differ, in a body or in the value of a header or parameter")
	}
	return nil
}

// NewDiff compares two sides, policy by policy. It refuses results of different workloads.
func NewDiff(baseline, candidate []*result.File, paired bool, margins Margins) (*Diff, error) {
	first, other := baseline[0], candidate[0]
	for _, file := range slices.Concat(baseline, candidate) {
		if file.Shards != nil && !file.Shards.Merged {
			return nil, errors.New("a shard is only part of a run; merge them first, with stampede report SHARD... -o merged.json")
		}
		if err := SameWorkload(first.Scenario, file.Scenario); err != nil {
			return nil, fmt.Errorf("these cannot be compared: %w", err)
		}
		if (len(first.Runs) > 1 || len(file.Runs) > 1) && policies(first) != policies(file) {
			return nil, fmt.Errorf("these cannot be compared: the policies differ: %s, against %s", policies(first), policies(file))
		}
	}
	d := &Diff{Standing: result.Passed, Workload: first.Scenario.Load, Notes: []string{}}
	// These may be the very change under test, so they are said and not refused.
	for _, part := range []string{"faults", "time limits", "protocol", "data"} {
		if first.Scenario.Fingerprints.Parts[part] != other.Scenario.Fingerprints.Parts[part] {
			d.Notes = append(d.Notes, "The two sides differ in their "+part+".")
		}
	}
	if policies(first) != policies(other) {
		d.Notes = append(d.Notes, "The two sides differ in their policy: "+policies(first)+", against "+policies(other)+".")
	}
	for i := range first.Runs {
		c := Compare(nthRuns(baseline, i), nthRuns(candidate, i), paired, margins)
		d.Comparisons, d.Standing = append(d.Comparisons, c), Worse(d.Standing, c.Standing)
	}
	d.Finding = d.finding()
	return d, nil
}

// Measured reports whether every comparison had valid runs to go by.
func (d *Diff) Measured() bool {
	return !slices.ContainsFunc(d.Comparisons, func(c Comparison) bool { return !c.judged })
}

func policies(file *result.File) string {
	var all []string
	for _, run := range file.Runs {
		all = append(all, run.Policy)
	}
	return strings.Join(all, " and ")
}

func nthRuns(files []*result.File, n int) []*result.Run {
	runs := make([]*result.Run, len(files))
	for i, file := range files {
		runs[i] = file.Runs[n]
	}
	return runs
}

func (d *Diff) finding() string {
	var names []string
	more := 0
	for _, c := range d.Comparisons {
		more = max(more, c.MoreRuns)
		for _, change := range c.Changes {
			if change.Standing == d.Standing && !slices.Contains(names, change.Figure) {
				names = append(names, change.Figure)
			}
		}
	}
	switch {
	case d.Standing == result.Passed:
		return "pass: no figure is worse by its margin."
	case d.Standing == result.Failed:
		return "regressed: the candidate is worse by more than the margin in " + human.List(names) + "."
	case more == 0:
		return "inconclusive: these runs cannot be judged; see the notes."
	case more > 200:
		return "inconclusive: the change in " + human.List(names) + " is too close to the margin for more runs to settle."
	}
	return fmt.Sprintf("inconclusive: %s may or may not be past the margin; about %s a side would settle it.", human.List(names), human.Plural(more, "more run"))
}
