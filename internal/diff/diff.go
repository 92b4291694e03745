// Package diff is the regression gate: it says whether a candidate's results
// are worse than a baseline's. It is pure.
package diff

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
	// Added and Removed are the requests that some results lack, which are not compared.
	Added   []string `json:"added,omitempty"`
	Removed []string `json:"removed,omitempty"`
	Notes   []string `json:"notes"`
}

// OfSaved compares two sets of results, policy by policy. It refuses those of different workloads.
func OfSaved(baselines, candidates []*result.File, margins Margins) (*Diff, error) {
	files := slices.Concat(baselines, candidates)
	first := files[0]
	places := make([][]int, len(files))
	for i, file := range files {
		if file.Shards != nil && !file.Shards.Merged {
			return nil, errors.New("a shard is only part of a run; merge them first, with stampede report SHARD... -o merged.json")
		}
		var err error
		if places[i], err = Match(WorkloadOf(first), WorkloadOf(file)); err != nil {
			return nil, fmt.Errorf("these cannot be compared: %w", err)
		}
		if len(first.Runs) != len(file.Runs) || len(first.Runs) > 1 && policies(first) != policies(file) {
			return nil, fmt.Errorf("these cannot be compared: the policies differ: %s, against %s", policies(first), policies(file))
		}
	}
	if places = inCommon(places); len(places[0]) == 0 {
		return nil, errors.New("these cannot be compared: no request is in all of the results")
	}
	d := newDiff(files, len(baselines), places, false, margins)
	if slices.ContainsFunc(files, func(f *result.File) bool { return f.Scenario.Fingerprints.Rough() }) {
		d.Notes = append(d.Notes, "A result was saved by an earlier stampede, so a change to a body, or to the value of a header or parameter, may go unnoticed. Run it again to be sure.")
	}
	return d, nil
}

// OfPairs compares results of one workload, of which those at each index were made one right after the other.
func OfPairs(baselines, candidates []*result.File, margins Margins) *Diff {
	files := slices.Concat(baselines, candidates)
	places := slices.Repeat([][]int{inOrder(len(files[0].Runs[0].Requests))}, len(files))
	return newDiff(files, len(baselines), places, true, margins)
}

// inCommon narrows where each file has the first one's requests to those that every file has.
func inCommon(places [][]int) [][]int {
	common := make([][]int, len(places))
	for request := range places[0] {
		if slices.ContainsFunc(places, func(in []int) bool { return in[request] < 0 }) {
			continue
		}
		for file, in := range places {
			common[file] = append(common[file], in[request])
		}
	}
	return common
}

// newDiff compares the first so many of files with the rest. places says where each has the requests that all share.
func newDiff(files []*result.File, baselines int, places [][]int, paired bool, margins Margins) *Diff {
	first, other := files[0], files[baselines]
	d := &Diff{Standing: result.Passed, Workload: first.Scenario.Load, Notes: []string{}}
	d.Removed, d.Added = unshared(files[:baselines], places[:baselines]), unshared(files[baselines:], places[baselines:])
	if d.Added != nil {
		d.Notes = append(d.Notes, "Not compared, since it is new in the candidate: "+human.List(withFailures(d.Added, files[baselines:]))+".")
	}
	if d.Removed != nil {
		d.Notes = append(d.Notes, "Not compared, since it is gone from the candidate: "+human.List(d.Removed)+".")
	}
	if parts := differingConditions(files); len(parts) > 0 {
		d.Notes = append(d.Notes, "The results differ in their "+human.List(parts)+".")
	}
	if policies(first) != policies(other) {
		d.Notes = append(d.Notes, "The two sides differ in their policy: "+policies(first)+", against "+policies(other)+".")
	}
	for policy := range first.Runs {
		runs := make([]*trial, len(files))
		for i, file := range files {
			runs[i] = &trial{Run: file.Runs[policy], whole: wholeRun(file.Runs[policy])}
			for _, at := range places[i] {
				runs[i].shared = append(runs[i].shared, runs[i].Requests[at])
			}
			if d.Added != nil || d.Removed != nil {
				runs[i].whole = someRequests(runs[i].Run, runs[i].shared, runs[0].shared)
			}
		}
		c := compare([2][]*trial{runs[:baselines], runs[baselines:]}, paired, margins)
		d.Comparisons, d.Standing = append(d.Comparisons, c), worse(d.Standing, c.Standing)
	}
	d.Finding = d.finding()
	return d
}

// unshared names the requests of files that are not among their places.
func unshared(files []*result.File, places [][]int) (names []string) {
	for i, file := range files {
		for at, request := range file.Runs[0].Requests {
			if !slices.Contains(places[i], at) && !slices.Contains(names, request.Name) {
				names = append(names, request.Name)
			}
		}
	}
	return names
}

// withFailures adds to the names of requests how many of their calls failed, where any did.
func withFailures(names []string, files []*result.File) []string {
	described := slices.Clone(names)
	for i, name := range names {
		var samples []sample
		for _, file := range files {
			if at := slices.Index(file.RequestNames(), name); at >= 0 {
				for _, run := range file.Runs {
					samples = append(samples, oneRequest(run, run.Requests[at]))
				}
			}
		}
		if failure := total(samples).failure(); failure > 0 {
			described[i] += " (" + human.Percent(failure) + " of its calls failed)"
		}
	}
	return described
}

// MayPass reports whether an inconclusive answer is only for want of precision:
// every comparison had valid runs to go by, and the candidate had no bad ones.
func (d *Diff) MayPass() bool {
	return !slices.ContainsFunc(d.Comparisons, func(c Comparison) bool { return !c.judged || c.badRuns })
}

func policies(file *result.File) string {
	var all []string
	for _, run := range file.Runs {
		all = append(all, run.Policy)
	}
	return strings.Join(all, " and ")
}
