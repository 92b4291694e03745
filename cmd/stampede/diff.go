package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"stampede/internal/gate"
	"stampede/internal/report"
	"stampede/internal/result"
	"stampede/internal/runner"
	"stampede/internal/scenario"
	"stampede/internal/spec"
)

type diffFlags struct {
	*loadFlags
	margins             []string
	pairs, inconclusive string
}

// notForDiff are the options that belong to a single run.
var notForDiff = append(scenario.OptionsIn(scenario.GroupSimulation, scenario.GroupMachines), "threshold", "log", "metrics", "once", "dry-run", "price", "settle")

var sideNames = [2]string{"the baseline", "the candidate"}

func newDiff() *cobra.Command {
	var f diffFlags
	cmd := &cobra.Command{
		Use:   "diff BASELINE CANDIDATE",
		Short: "Say whether a candidate has regressed from a baseline",
		Long: `Say pass (exit 0), regressed (1) or inconclusive (3), with the change in each
figure and its interval. Each side is a result file, a folder of them, or a URL.

Two URLs are measured now, in short runs that take turns, which is the surest
way. -d is then the length of each run, and 2s by default.`,
		Example: `  stampede diff localhost:8080/items localhost:8081/items --rate 500
  stampede diff results/main results/branch -o diff.md`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error { return diff(cmd, f, args) },
	}
	cmd.Flags().StringArrayVar(&f.margins, "margin", nil, "how much worse may still pass: a `MARGIN` such as 10% and 1ms for latency, and 0.5pt for success, which are the defaults")
	cmd.Flags().StringVar(&f.pairs, "pairs", "11", "measure each URL `N` times")
	cmd.Flags().StringVar(&f.inconclusive, "inconclusive", "", "treat no clear answer as `pass|fail`, in place of exit 3")
	f.loadFlags = addLoadFlags(cmd, true, notForDiff...)
	cmd.Flags().Lookup("out").Usage = "save the answer as .json or .md"
	return cmd
}

func diff(cmd *cobra.Command, f diffFlags, args []string) error {
	margins, err := gate.ParseMargins(f.margins)
	if err != nil {
		return fmt.Errorf("--margin: %w", err)
	}
	if _, err := spec.OneOf("pass", "fail")(f.inconclusive); err != nil && f.inconclusive != "" {
		return fmt.Errorf("--inconclusive: %w", err)
	}
	var sides [2][]*result.File
	var read, out []string
	for i, arg := range args {
		paths, err := resultPaths(arg)
		for _, path := range paths {
			var file *result.File
			if file, err = result.Read(path); err != nil {
				break
			}
			sides[i], read = append(sides[i], file), append(read, path)
		}
		if err != nil {
			return err
		}
	}
	for _, v := range f.given["out"] {
		out = append(out, v.Text)
	}
	outputs, err := checkOutputs(report.DiffFormats, out, read)
	if err != nil {
		return err
	}
	paired := sides[0] == nil && sides[1] == nil
	if sides[0] == nil || sides[1] == nil {
		if err := measureSides(cmd, f, args, &sides); err != nil {
			return err
		}
	}
	d, err := gate.NewDiff(sides[0], sides[1], paired, margins)
	if err != nil {
		return err
	}
	trouble := errors.Join(outputs.save(d), report.Diff(cmd.OutOrStdout(), d))
	switch finding := errors.New(d.Finding); {
	case d.Standing == result.Failed, d.Standing == result.Unknown && f.inconclusive == "fail":
		return exitWith(cmd, finding, trouble)
	case d.Standing == result.Unknown && (f.inconclusive == "" || !d.Measured()): // no data never passes
		return exitWith(cmd, nil, errors.Join(finding, trouble))
	}
	return exitWith(cmd, nil, trouble)
}

// resultPaths returns the files that a side names, or none if it is a URL.
func resultPaths(side string) ([]string, error) {
	entries, err := os.ReadDir(side)
	if err != nil {
		if _, err := os.Stat(side); err == nil || strings.HasSuffix(side, ".json") && !strings.Contains(side, ":") {
			return []string{side}, nil
		}
		return nil, nil
	}
	var paths []string
	for _, entry := range entries {
		if strings.EqualFold(filepath.Ext(entry.Name()), ".json") {
			paths = append(paths, filepath.Join(side, entry.Name()))
		}
	}
	if paths == nil {
		return nil, fmt.Errorf("the folder %s holds no .json results", side)
	}
	return paths, nil
}

// measureSides fills in the sides that are URLs.
func measureSides(cmd *cobra.Command, f diffFlags, args []string, sides *[2][]*result.File) error {
	rounds, err := spec.Int(2, 200)(f.pairs)
	if err != nil {
		return fmt.Errorf("--pairs: %w", err)
	}
	saved := slices.Concat(sides[0], sides[1])
	var live []int
	var scenarios []*scenario.Scenario
	for i, url := range args {
		if sides[i] != nil {
			continue
		}
		in, err := f.input(cmd, []string{url})
		if err != nil {
			return err
		}
		in[scenario.Target][0].Place = sideNames[i] + " is no file, folder or URL"
		s, err := scenario.BuildSide(in.Without(notForDiff...), len(saved) == 0, rounds*(2-min(1, len(saved))))
		if err == nil && len(saved) > 0 {
			err = gate.SameWorkload(saved[0].Scenario, s.Describe())
		} else if err == nil && len(scenarios) > 0 { // the two may differ in where the service is mounted
			s.Workload = scenarios[0].Describe().Fingerprints
		}
		if err != nil {
			return err
		}
		live, scenarios = append(live, i), append(scenarios, s)
		report.Cautions(cmd.ErrOrStderr(), s)
		_ = report.Plan(chatter(cmd, s), s)
	}
	results, err := runner.Interleave(cmd.Context(), scenarios, rounds, func(round int) {
		_, _ = fmt.Fprintf(chatter(cmd, scenarios[0]), "measured %d of %d\n", round, rounds)
	})
	if stopped, ok := errors.AsType[*runner.StoppedError](err); ok {
		if err = fmt.Errorf("%s: %w", sideNames[live[stopped.Scenario]], err); stopped.Run.Aborted {
			return exitWith(cmd, err, nil)
		}
	}
	if err != nil || len(results[0]) == 0 {
		return exitWith(cmd, nil, err)
	}
	for i, side := range live {
		sides[side] = results[i]
	}
	return nil
}
