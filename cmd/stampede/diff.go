package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"stampede/internal/config"
	"stampede/internal/diff"
	"stampede/internal/files"
	"stampede/internal/report"
	"stampede/internal/result"
	"stampede/internal/spec"
)

type diffFlags struct {
	*loadFlags
	margins             []string
	pairs, inconclusive string
}

// notForDiff are the options that belong to a single run.
var notForDiff = append(config.OptionsIn(config.GroupSimulation, config.GroupMachines),
	"threshold", "log", "metrics", "once", "dry-run", "price", "settle")

func newDiff() *cobra.Command {
	var f diffFlags
	cmd := &cobra.Command{
		Use:   "diff BASELINE CANDIDATE",
		Short: "Say whether a candidate has regressed from a baseline",
		Long: `Compare a candidate with a baseline, and say whether it passes (exit 0), has
regressed (1) or is inconclusive (3). The report shows the change in each figure
with its confidence interval, for all calls and for each named request. Each
side is a result file, a folder of result files, or a URL.

Giving two URLs is the most reliable way, because stampede measures them in
short runs that take turns. -d then sets the length of each run (default 2s).`,
		Example: `  stampede diff localhost:8080/items localhost:8081/items --rate 500
  stampede diff results/main results/branch -o diff.md`,
		Args: needs(cobra.ExactArgs(2), "a baseline and a candidate"),
		RunE: func(cmd *cobra.Command, args []string) error { return diffCommand(cmd, f, args) },
	}
	cmd.Flags().StringArrayVar(&f.margins, "margin", nil,
		"the `MARGIN` by which the candidate may be worse and still pass. By default, latency has regressed only if it is "+
			"worse by more than 10% and by more than 1ms, and success only if it falls by more than 0.5pt")
	cmd.Flags().StringVar(&f.pairs, "pairs", "11", "measure each URL `N` times")
	cmd.Flags().StringVar(&f.inconclusive, "inconclusive", "",
		"count an inconclusive comparison as `pass|fail` instead of exiting 3")
	f.loadFlags = addLoadFlags(cmd, true, notForDiff...)
	cmd.Flags().Lookup("out").Usage = outHelp("comparison", report.DiffFormats)
	return cmd
}

func diffCommand(cmd *cobra.Command, f diffFlags, args []string) error {
	margins, err := diff.ParseMargins(f.margins)
	if err != nil {
		return fmt.Errorf("--margin: %w", err)
	}
	ifInconclusive, err := parseInconclusive(f.inconclusive)
	if err != nil {
		return fmt.Errorf("--inconclusive: %w", err)
	}
	rounds, err := spec.Int(2, 200)(f.pairs)
	if err != nil {
		return fmt.Errorf("--pairs: %w", err)
	}
	sides, err := f.openSides(cmd, args, rounds)
	if err != nil {
		return err
	}
	outputs, err := checkOutputs(report.DiffFormats, f.given.Texts("out"), slices.Concat(sides.inputs(), f.namedFiles()))
	if err != nil {
		return err
	}
	if err := checkNotSavedInSide(f.given.Texts("out"), args); err != nil {
		return err
	}
	if err := sides.measure(cmd, rounds); err != nil {
		return err
	}
	d, err := sides.compare(margins)
	if err != nil {
		return err
	}
	unsaved := errors.Join(outputs.save(d), report.Diff(cmd.OutOrStdout(), d))
	switch d.Decide(ifInconclusive) {
	case result.Passed:
		return exitWith(cmd, nil, unsaved)
	case result.Failed:
		return exitWith(cmd, errors.New(d.Finding), unsaved)
	default:
		return exitWith(cmd, nil, errors.Join(errors.New(d.Finding), unsaved))
	}
}

// parseInconclusive returns the standing that an inconclusive diff is to count as.
func parseInconclusive(text string) (result.Standing, error) {
	if text == "" {
		return result.Unknown, nil
	}
	choice, err := spec.OneOf("pass", "fail")(text)
	if choice == "pass" {
		return result.Passed, err
	}
	return result.Failed, err
}

// checkNotSavedInSide refuses to save JSON in a folder that is one of the sides.
func checkNotSavedInSide(outputs, sides []string) error {
	for _, path := range outputs {
		holdsPath := func(folder string) bool { return files.Replaces(filepath.Dir(path), folder) }
		if result.IsJSON(path) && slices.ContainsFunc(sides, holdsPath) {
			return fmt.Errorf("--out: the next diff would mistake %s for a result; save it outside that folder", path)
		}
	}
	return nil
}

// namedFiles returns the input files that the flags name. A diff of saved results reads none of them,
// but --out must still not overwrite one.
func (f diffFlags) namedFiles() []string {
	paths := []string{f.file}
	for _, name := range []string{"body", "targets", "data", "cacert", "cert", "key"} {
		for _, text := range f.given.Texts(name) {
			paths = append(paths, strings.TrimPrefix(text, "@"))
		}
	}
	return paths
}
