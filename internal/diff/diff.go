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

// Diff is the outcome of the regression gate.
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

// OfSaved compares two sets of results, policy by policy. It refuses results of different workloads.
func OfSaved(baselines, candidates []*result.File, margins Margins) (*Diff, error) {
	files := slices.Concat(baselines, candidates)
	if slices.ContainsFunc(files, (*result.File).IsLoneShard) {
		return nil, errors.New("a shard is only part of a run; merge the shards first, " +
			"with stampede report SHARD... -o merged.json")
	}
	places, err := sharedRequests(files)
	if err != nil {
		return nil, fmt.Errorf("these cannot be compared: %w", err)
	}
	d := newDiff(files, len(baselines), places, false, margins)
	if slices.ContainsFunc(files, func(f *result.File) bool { return f.Scenario.Fingerprints.Rough() }) {
		d.Notes = append(d.Notes, "A result was saved by an earlier stampede, so a change to a body, "+
			"or to the value of a header or parameter, may go unnoticed. Run it again to be sure.")
	}
	return d, nil
}

// sharedRequests returns, for each file, the indexes of the requests that all of the files have, in one order.
func sharedRequests(files []*result.File) ([][]int, error) {
	first := files[0]
	places := make([][]int, len(files))
	for i, file := range files {
		matched, err := Match(WorkloadOf(first), WorkloadOf(file))
		if err != nil {
			return nil, err
		}
		places[i] = matched
		// With one policy on each side, the policy may be the change under test.
		oneEach := len(first.Runs) == 1 && len(file.Runs) == 1
		if !oneEach && !samePolicies(first, file) {
			return nil, fmt.Errorf("the policies differ: %s, against %s", listPolicies(first), listPolicies(file))
		}
	}
	shared := inCommon(places)
	if len(shared[0]) == 0 {
		return nil, errors.New("no request is in all of the results")
	}
	return shared, nil
}

// OfPairs compares results of one workload. The baseline and the candidate at each index were run one after the other.
func OfPairs(baselines, candidates []*result.File, margins Margins) *Diff {
	files := slices.Concat(baselines, candidates)
	places := slices.Repeat([][]int{inOrder(len(files[0].Runs[0].Requests))}, len(files))
	return newDiff(files, len(baselines), places, true, margins)
}

// inCommon takes each file's indexes of the first file's requests, and drops the requests that any file lacks.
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

// newDiff compares files[:baselines] with the rest. places holds each file's indexes of the requests that all of them have.
func newDiff(files []*result.File, baselines int, places [][]int, paired bool, margins Margins) *Diff {
	d := &Diff{
		Standing: result.Passed,
		Workload: files[0].Scenario.Load,
		Added:    unshared(files[baselines:], places[baselines:]),
		Removed:  unshared(files[:baselines], places[:baselines]),
	}
	d.Notes = d.notesOnDifferences(files, baselines)
	for policy := range files[0].Runs {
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
		d.Comparisons = append(d.Comparisons, c)
		d.Standing = worse(d.Standing, c.Standing)
	}
	d.Finding = d.finding()
	return d
}

// notesOnDifferences says how the sides differ in ways that do not stop them from being compared.
func (d *Diff) notesOnDifferences(files []*result.File, baselines int) []string {
	before, after := files[0], files[baselines]
	added := withFailures(d.Added, files[baselines:])
	conditions := differingConditions(files)

	notes := human.Lines{}
	notes.Add(added != nil, "Not compared, since it is new in the candidate: %s.", human.List(added))
	notes.Add(d.Removed != nil, "Not compared, since it is gone from the candidate: %s.", human.List(d.Removed))
	notes.Add(len(conditions) > 0, "The results differ in their %s.", human.List(conditions))
	notes.Add(!samePolicies(before, after), "The two sides differ in their policy: %s, against %s.",
		listPolicies(before), listPolicies(after))
	return notes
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

// Decide returns the standing to act on, given what the user wants an inconclusive diff to count as.
// One that lacks more than precision never counts as a pass.
func (d *Diff) Decide(ifInconclusive result.Standing) result.Standing {
	if d.Standing != result.Unknown || ifInconclusive == result.Passed && !d.mayPass() {
		return d.Standing
	}
	return ifInconclusive
}

// mayPass reports whether the only thing that an inconclusive diff lacks is precision:
// every comparison had valid runs to go by, and the candidate had no bad ones.
func (d *Diff) mayPass() bool {
	return !slices.ContainsFunc(d.Comparisons, func(c Comparison) bool { return !c.judged || c.badRuns })
}

func samePolicies(a, b *result.File) bool {
	return slices.EqualFunc(a.Runs, b.Runs, func(x, y *result.Run) bool { return x.Policy == y.Policy })
}

func listPolicies(file *result.File) string {
	var all []string
	for _, run := range file.Runs {
		all = append(all, run.Policy)
	}
	return strings.Join(all, " and ")
}
