package diff

import (
	"errors"
	"fmt"
	"slices"

	"stampede/internal/result"
	"stampede/internal/secret"
)

// Workload is what a result says of the work that it asked for.
type Workload struct {
	result.Scenario
	Names []string // of its requests
}

// WorkloadOf returns that of a saved result.
func WorkloadOf(file *result.File) Workload {
	return Workload{Scenario: file.Scenario, Names: file.RequestNames()}
}

// Match returns where each of a's requests is among b's, or -1 if b lacks it.
// An error names how the two differ, other than by requests added or removed.
func Match(a, b Workload) ([]int, error) {
	printsA, printsB := a.Fingerprints, b.Fingerprints
	loadA, loadB := printsA.Parts[result.PartLoad], printsB.Parts[result.PartLoad]
	switch {
	case loadA == "" || loadB == "":
		return nil, errors.New("a result has no fingerprints, so its workload is not known")
	case a.Simulated != b.Simulated:
		return nil, errors.New("one result is simulated and the other is real")
	case loadA != loadB:
		return nil, differentLoads(a.Load, b.Load)
	case printsA.Rough() || printsB.Rough():
		return matchRoughly(a, b)
	case printsA.Targets != printsB.Targets || printsA.Targets != "" && len(a.Names) != len(b.Names):
		return nil, fmt.Errorf("the requests differ, and a file of targets is compared as a whole: %s, against %s",
			a.Target, b.Target)
	case printsA.Targets != "":
		return inOrder(len(a.Names)), nil
	}
	return matchByFingerprint(a, b)
}

// differentLoads words a difference that the fingerprints have shown. The descriptions leave some settings out.
func differentLoads(a, b string) error {
	if a == b {
		return errors.New("the load differs, in its stages, its clients or --cold")
	}
	return fmt.Errorf("the load differs: %s, against %s", a, b)
}

func inOrder(n int) []int {
	places := make([]int, n)
	for i := range places {
		places[i] = i
	}
	return places
}

func matchByFingerprint(a, b Workload) ([]int, error) {
	printsA, printsB := a.Fingerprints.Requests, b.Fingerprints.Requests
	places := byName(a.Names, b.Names)
	for i, at := range places {
		if at >= 0 && printsA[i].Hash != printsB[at].Hash {
			return nil, fmt.Errorf("the requests differ: %s has a different method, path, parameter, header, body or check",
				a.Names[i])
		}
	}
	for i := range places { // one that was renamed is still the same work
		for at := range printsB {
			if places[i] < 0 && printsA[i].Hash == printsB[at].Hash && !slices.Contains(places, at) {
				places[i] = at
			}
		}
	}
	switch {
	case slices.Max(places) < 0:
		return nil, fmt.Errorf("the requests differ, and none is on both sides: %s, against %s", a.Target, b.Target)
	case len(printsA) != len(printsB) || slices.Min(places) < 0:
		return places, nil // making room for a request may change the others' weights
	}
	for i, at := range places {
		if printsA[i].Weight*printsB[places[0]].Weight != printsB[at].Weight*printsA[0].Weight {
			return nil, fmt.Errorf("the requests differ in their weights: %s against %s", a.Names[0], a.Names[i])
		}
	}
	return places, nil
}

func byName(a, b []string) []int {
	places := make([]int, len(a))
	for i, name := range a {
		places[i] = slices.Index(b, name)
	}
	return places
}

// matchRoughly is for rough fingerprints, which have one outline of all the requests, and eight bits for their values.
func matchRoughly(a, b Workload) ([]int, error) {
	partsA, partsB := a.Fingerprints.Parts, b.Fingerprints.Parts
	if partsA[result.PartOutline] == partsB[result.PartOutline] && len(a.Names) == len(b.Names) {
		if x, y := partsA[result.PartValues], partsB[result.PartValues]; x != "" && y != "" && x != y {
			return nil, errors.New("the requests differ, in a body or in the value of a header or parameter")
		}
		return inOrder(len(a.Names)), nil
	}
	// The outlines also differ if a request came or went, or if a path holds a token, which a rough outline includes.
	namesA, namesB := withPathsMasked(a.Names), withPathsMasked(b.Names)
	places := byName(namesA, namesB)
	cameOrWent := slices.Min(places) < 0 || slices.Min(byName(namesB, namesA)) < 0
	hadTokens := a.Fingerprints.PathsMasked || b.Fingerprints.PathsMasked
	ofTargets := a.Fingerprints.Targets != "" || b.Fingerprints.Targets != ""
	explained := hadTokens
	if cameOrWent {
		explained = !ofTargets // a file of targets is compared as a whole
	}
	if slices.Max(places) < 0 || !explained {
		return nil, fmt.Errorf("the requests differ, in a method, a path, a weight, a check "+
			"or the name of a header or parameter: %s, against %s", a.Target, b.Target)
	}
	return places, nil
}

func withPathsMasked(names []string) []string {
	masked := make([]string, len(names))
	for i, name := range names {
		masked[i] = secret.MaskPath(name)
	}
	return masked
}

// conditions may be the change under test, so a difference in one gets a note and is not refused.
var conditions = []string{
	result.PartFaults, result.PartTimeLimits, result.PartProtocol,
	result.PartData, result.PartIdempotencyKeys, result.PartSimulatedNetwork,
}

// differingConditions names those in which any of files differs from the first.
func differingConditions(files []*result.File) []string {
	first := files[0].Scenario.Fingerprints
	return slices.DeleteFunc(slices.Clone(conditions), func(part string) bool {
		return !slices.ContainsFunc(files, func(file *result.File) bool {
			other := file.Scenario.Fingerprints
			a, b := first.Parts[part], other.Parts[part]
			// Rough fingerprints lack some parts, and have others in a shorter form.
			return a != b && (first.Rough() == other.Rough() || len(a) == len(b))
		})
	})
}
