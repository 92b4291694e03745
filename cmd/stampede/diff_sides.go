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
	live    *config.Config // what makes them, if it is a URL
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
		in[config.Target][0].Place = s.name + " is no file, folder or URL"
		if s.live, err = config.BuildSide(in.Without(notForDiff...), urls == 2, rounds*urls); err != nil {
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
			"the two URLs may have other origins, paths and credentials, but must have the same query")
	}
	return sides, nil
}

// readSaved reads the results that arg names, which are none if it is a URL.
func (s *side) readSaved(arg string) (err error) {
	if s.paths, err = resultPaths(arg); err != nil {
		return err
	}
	for _, path := range s.paths {
		file, err := result.Read(path)
		if err != nil {
			return err
		}
		s.results = append(s.results, file)
	}
	return nil
}

func resultPaths(arg string) ([]string, error) {
	entries, err := os.ReadDir(arg)
	if err != nil {
		if _, err := os.Stat(arg); err == nil || strings.HasSuffix(arg, ".json") && !strings.Contains(arg, ":") {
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
		if paths = append(paths, s.paths...); s.live != nil {
			paths = append(paths, s.live.Files...)
		}
	}
	return paths
}

// measure gives the sides that are URLs their results.
func (sides diffSides) measure(cmd *cobra.Command, rounds int) error {
	var live []*side
	var scenarios []*scenario.Scenario
	for _, s := range sides {
		if s.live != nil {
			live, scenarios = append(live, s), append(scenarios, &s.live.Scenario)
			preview.Cautions(cmd.ErrOrStderr(), s.live.Cautions)
			_ = preview.Plan(chatter(cmd, s.live), s.live)
		}
	}
	if live == nil {
		return nil
	}
	results, err := engine.Interleave(cmd.Context(), scenarios, rounds, func(round int) {
		_, _ = fmt.Fprintf(chatter(cmd, live[0].live), "measured %d of %d\n", round, rounds)
	})
	if stopped, ok := errors.AsType[*engine.StoppedError](err); ok {
		if err = fmt.Errorf("%s: %w", live[stopped.Scenario].name, err); stopped.Run.Aborted {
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
		d.Notes = append(d.Notes, "The two URLs have different paths, and are taken for one service that is mounted in two places.")
	}
	var calls int64
	for _, file := range candidate.results {
		calls += file.Runs[0].Calls.Scheduled
	}
	if requests := int64(candidate.live.Requests.Len()); calls < requests {
		sent, listed := human.Count(calls), human.Plural(requests, "request")
		d.Notes = append(d.Notes, fmt.Sprintf("Only %s of the %s were sent; raise --rate or -d to reach the rest.", sent, listed))
	}
	return d, nil
}
