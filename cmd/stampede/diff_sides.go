package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"stampede/internal/config"
	"stampede/internal/diff"
	"stampede/internal/engine"
	"stampede/internal/human"
	"stampede/internal/preview"
	"stampede/internal/result"
	"stampede/internal/scenario"
)

// side is the baseline or the candidate of a diff.
type side struct {
	name    string
	results []*result.File
	paths   []string       // of its results, if they were saved
	live    *config.Config // the load that will make its results, if it is a URL
	prints  result.Fingerprints
}

type diffSides [2]*side

// openSides reads the sides that are saved, and builds those that are URLs. It sends nothing.
func (f diffFlags) openSides(cmd *cobra.Command, args []string, rounds int) (diffSides, error) {
	sides := diffSides{{name: "the baseline"}, {name: "the candidate"}}
	urls := 0
	for i, s := range sides {
		if err := s.readSaved(args[i]); err != nil {
			return sides, err
		}
		if s.results == nil {
			urls++
		}
	}
	for i, s := range sides {
		if s.results != nil {
			continue
		}
		in, err := f.input(cmd, args[i:i+1])
		if err != nil {
			return sides, err
		}
		in[config.Target][0].Place = s.name + " is not a file, a folder or a URL"
		s.live, err = config.BuildSide(in.Without(notForDiff...), urls == 2, rounds*urls, os.Getenv)
		if err != nil {
			return sides, err
		}
		if saved := sides[1-i]; urls == 1 {
			if err := s.matchSaved(saved.results[0]); err != nil {
				return sides, fmt.Errorf("these cannot be compared: %w", err)
			}
		}
	}
	if urls == 2 && !sides[0].live.Requests.SameButForPaths(sides[1].live.Requests) {
		return sides, errors.New("these cannot be compared: the requests differ; " +
			"the two URLs may have different origins, paths and credentials, but must have the same query")
	}
	return sides, nil
}

// readSaved reads the results that arg names, which are none if it is a URL.
func (s *side) readSaved(arg string) error {
	paths, err := resultPaths(arg)
	if err != nil {
		return err
	}
	s.paths = paths
	for _, path := range s.paths {
		file, err := openResult(path)
		if err != nil {
			return err
		}
		s.results = append(s.results, file)
	}
	return nil
}

// resultPaths returns the files that arg names: itself, the results in a folder, or none if it is a URL.
func resultPaths(arg string) ([]string, error) {
	entries, err := os.ReadDir(arg)
	if err != nil {
		if isFileName(arg) {
			return []string{arg}, nil
		}
		return nil, nil
	}
	var paths []string
	for _, entry := range entries {
		if result.IsJSON(entry.Name()) {
			paths = append(paths, filepath.Join(arg, entry.Name()))
		}
	}
	if paths == nil {
		return nil, fmt.Errorf("the folder %s holds no .json results", arg)
	}
	return paths, nil
}

// isFileName reports whether arg exists, or looks like a result's name, so that a missing file is not taken for a host.
func isFileName(arg string) bool {
	_, err := os.Stat(arg)
	return err == nil || strings.HasSuffix(arg, ".json") && !strings.Contains(arg, ":")
}

// matchSaved makes sure that a URL's side will have the workload of a saved result.
func (s *side) matchSaved(saved *result.File) error {
	_, values := s.live.Requests.Shape()
	s.prints = s.live.Fingerprints()
	s.prints.AddValues(values) // these results are never saved
	own := diff.Workload{Scenario: s.live.Describe(), Names: s.live.Requests.Names}
	own.Fingerprints = s.prints
	_, err := diff.Match(diff.WorkloadOf(saved), own)
	return err
}

// inputs returns every file that the sides were made from.
func (sides diffSides) inputs() (paths []string) {
	for _, s := range sides {
		paths = append(paths, s.paths...)
		if s.live != nil {
			paths = append(paths, s.live.Files...)
		}
	}
	return paths
}

// measure runs the load against the sides that are URLs, and keeps their results.
func (sides diffSides) measure(cmd *cobra.Command, rounds int) error {
	var live []*side
	var scenarios []*scenario.Scenario
	for _, s := range sides {
		if s.live != nil {
			live = append(live, s)
			scenarios = append(scenarios, &s.live.Scenario)
			preview.Cautions(cmd.ErrOrStderr(), s.live.Cautions)
			_ = preview.Plan(chatter(cmd, s.live), s.live) // a closed stderr is no reason not to run
		}
	}
	if live == nil {
		return nil
	}
	results, err := engine.Interleave(cmd.Context(), scenarios, host, rounds, func(round int) {
		_, _ = fmt.Fprintf(chatter(cmd, live[0].live), "measured %d of %d\n", round, rounds)
	})
	if stopped, ok := errors.AsType[*engine.StoppedError](err); ok {
		err = fmt.Errorf("%s: %w", live[stopped.Scenario].name, err)
		if stopped.Run.Aborted {
			return exitWith(cmd, err, nil)
		}
	}
	if err != nil || len(results[0]) == 0 {
		return exitWith(cmd, nil, err)
	}
	for i, s := range live {
		s.results = results[i]
		for _, file := range s.results {
			file.Scenario.Fingerprints = s.prints
		}
	}
	return nil
}

func (sides diffSides) compare(margins diff.Margins) (*diff.Diff, error) {
	baseline, candidate := sides[0], sides[1]
	if baseline.live == nil || candidate.live == nil {
		return diff.OfSaved(baseline.results, candidate.results, margins)
	}
	d := diff.OfPairs(baseline.results, candidate.results, margins)
	if a, b := baseline.live.Requests, candidate.live.Requests; !bytes.Equal(a.Digest().Sum, b.Digest().Sum) {
		d.Notes = append(d.Notes, "The two URLs have different paths. The comparison assumes that both do the same work.")
	}
	var calls int64
	for _, file := range candidate.results {
		calls += file.Runs[0].Calls.Scheduled
	}
	if requests := int64(candidate.live.Requests.Len()); calls < requests {
		d.Notes = append(d.Notes, fmt.Sprintf("Only %s of the %s were sent; raise --rate or -d to reach the rest.",
			human.Count(calls), human.Plural(requests, "request")))
	}
	return d, nil
}
