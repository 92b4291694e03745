package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"stampede/internal/engine"
	"stampede/internal/files"
	"stampede/internal/preview"
	"stampede/internal/report"
	"stampede/internal/result"
	"stampede/internal/threshold"
)

type reportFlags struct{ out, thresholds []string }

func newReport() *cobra.Command {
	var f reportFlags
	cmd := &cobra.Command{
		Use:   "report RESULT...",
		Short: "Show a saved result again, save it in other formats, or gate it",
		Long: `Show a saved result again, save it in other formats, or check it against
thresholds. If you give several files, they must be the shards of one run,
and they are merged.`,
		Example: `  stampede report result.json -o report.html -o summary.md
  stampede report result.json --threshold 'p99<250ms'
  stampede report shard-*.json -o merged.json`,
		Args: needs(cobra.MinimumNArgs(1), "a result file, or the files of several shards"),
		RunE: func(cmd *cobra.Command, paths []string) error { return reportCommand(cmd, f, paths) },
	}
	cmd.Flags().StringArrayVarP(&f.out, "out", "o", nil, outHelp("result", report.ResultFormats))
	cmd.Flags().StringArrayVar(&f.thresholds, "threshold", nil,
		"exit 1 unless this `EXPR` holds; adds to the saved thresholds, and replaces one on the same figure")
	return cmd
}

func reportCommand(cmd *cobra.Command, f reportFlags, paths []string) error {
	outputs, err := checkOutputs(report.ResultFormats, f.out, paths)
	if err != nil {
		return err
	}
	file, err := readMerged(paths)
	if err != nil {
		return err
	}
	if len(f.thresholds) > 0 {
		cautions, err := addThresholds(file, f.thresholds)
		if err != nil {
			return fmt.Errorf("--threshold: %w", err)
		}
		preview.Cautions(cmd.ErrOrStderr(), cautions)
	}
	unsaved := errors.Join(outputs.save(file), report.Terminal(cmd.OutOrStdout(), file))
	return exitFor(cmd, file, unsaved)
}

// openResult reads a saved result.
func openResult(path string) (*result.File, error) {
	text, err := files.ReadText(path, result.MaxFileSize)
	if err != nil {
		return nil, err
	}
	file, err := result.Parse([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return file, nil
}

// readMerged reads one result, or the shards of one, and gates it on its saved thresholds.
func readMerged(paths []string) (*result.File, error) {
	var merger result.Merger
	for _, path := range paths {
		file, err := openResult(path)
		if err != nil {
			return nil, err
		}
		if err := merger.Add(file); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return engine.Conclude(&merger)
}

// addThresholds gates a saved result on more thresholds, and puts them in the command that repeats it.
// It returns a caution for each saved threshold that they replace.
func addThresholds(file *result.File, added []string) (cautions []string, err error) {
	isReplaced := func(saved string) bool {
		return slices.ContainsFunc(added, func(text string) bool { return threshold.Replaces(text, saved) })
	}
	var kept []string
	for _, saved := range file.Scenario.Thresholds {
		if isReplaced(saved) {
			cautions = append(cautions, "the saved threshold "+saved+" is replaced by a flag on the same figure")
		} else {
			kept = append(kept, saved)
		}
	}
	file.Scenario.Thresholds = slices.Concat(kept, added)

	command := withoutThresholds(file.Scenario.Command, isReplaced)
	for _, text := range added {
		command = append(command, "--threshold", text)
	}
	file.Scenario.Command = command
	return cautions, threshold.Apply(file)
}

// withoutThresholds returns a command without each --threshold flag whose value matches.
func withoutThresholds(command []string, matches func(string) bool) []string {
	var kept []string
	for _, word := range command {
		if last := len(kept) - 1; last >= 0 && kept[last] == "--threshold" && matches(word) {
			kept = kept[:last]
		} else {
			kept = append(kept, word)
		}
	}
	return kept
}
