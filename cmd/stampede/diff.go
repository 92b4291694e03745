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
var notForDiff = append(config.OptionsIn(config.GroupSimulation, config.GroupMachines), "threshold", "log", "metrics", "once", "dry-run", "price", "settle")

func newDiff() *cobra.Command {
	var f diffFlags
	cmd := &cobra.Command{
		Use:   "diff BASELINE CANDIDATE",
		Short: "Say whether a candidate has regressed from a baseline",
		Long: `Say pass (exit 0), regressed (1) or inconclusive (3), with the change in each
figure and its interval, for all calls and for each named request. Each side
is a result file, a folder of them, or a URL.

Two URLs are measured now, in short runs that take turns, which is the surest
way. -d is then the length of each run, and 2s by default.`,
		Example: `  stampede diff localhost:8080/items localhost:8081/items --rate 500
  stampede diff results/main results/branch -o diff.md`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error { return diffCommand(cmd, f, args) },
	}
	cmd.Flags().StringArrayVar(&f.margins, "margin", nil, "how much worse may still pass: a `MARGIN` such as 10% and 1ms for latency, and 0.5pt for success, which are the defaults")
	cmd.Flags().StringVar(&f.pairs, "pairs", "11", "measure each URL `N` times")
	cmd.Flags().StringVar(&f.inconclusive, "inconclusive", "", "treat no clear answer as `pass|fail`, in place of exit 3")
	f.loadFlags = addLoadFlags(cmd, true, notForDiff...)
	cmd.Flags().Lookup("out").Usage = "save the answer as .json or .md"
	return cmd
}

func diffCommand(cmd *cobra.Command, f diffFlags, args []string) error {
	margins, err := diff.ParseMargins(f.margins)
	if err != nil {
		return fmt.Errorf("--margin: %w", err)
	}
	if _, err := spec.OneOf("pass", "fail")(f.inconclusive); err != nil && f.inconclusive != "" {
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
	outputs, err := checkOutputs(report.DiffFormats, f.given.Texts("out"), slices.Concat(sides.inputs(), f.named()))
	if err != nil {
		return err
	}
	for _, path := range f.given.Texts("out") {
		holdsPath := func(folder string) bool { return files.Replaces(filepath.Dir(path), folder) }
		if result.IsJSON(path) && slices.ContainsFunc(args, holdsPath) {
			return fmt.Errorf("--out: the next diff would take %s for a result; save it outside that folder", path)
		}
	}
	if err := sides.measure(cmd, rounds); err != nil {
		return err
	}
	d, err := sides.compare(margins)
	if err != nil {
		return err
	}
	trouble := errors.Join(outputs.save(d), report.Diff(cmd.OutOrStdout(), d))
	switch finding := errors.New(d.Finding); {
	case d.Standing == result.Failed, d.Standing == result.Unknown && f.inconclusive == "fail":
		return exitWith(cmd, finding, trouble)
	case d.Standing == result.Unknown && (f.inconclusive == "" || !d.MayPass()):
		return exitWith(cmd, nil, errors.Join(finding, trouble))
	}
	return exitWith(cmd, nil, trouble)
}

// named returns the files that the flags name. Between saved results none is read, and still none may be lost.
func (f diffFlags) named() []string {
	paths := []string{f.file}
	for _, name := range []string{"body", "targets", "data", "cacert", "cert", "key"} {
		for _, text := range f.given.Texts(name) {
			paths = append(paths, strings.TrimPrefix(text, "@"))
		}
	}
	return paths
}
