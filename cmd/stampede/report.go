package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"stampede/internal/engine"
	"stampede/internal/preview"
	"stampede/internal/report"
	"stampede/internal/result"
	"stampede/internal/threshold"
)

func newReport() *cobra.Command {
	var out, thresholds []string
	cmd := &cobra.Command{
		Use:   "report RESULT...",
		Short: "Show a saved result again, save it in other forms, or gate it",
		Long: `Show a saved result again, save it in other forms, or hold it to thresholds.
Several files must be the shards of one run, and are merged.`,
		Example: `  stampede report result.json -o report.html -o summary.md
  stampede report result.json --threshold 'p99<250ms'
  stampede report shard-*.json -o merged.json`,
		Args: cobra.MinimumNArgs(1),
	}
	cmd.Flags().StringArrayVarP(&out, "out", "o", nil, "save as a `FILE` ending in .json, .html, .svg, .md, .csv, .xml or .hlog")
	cmd.Flags().StringArrayVar(&thresholds, "threshold", nil, "exit 1 unless this `EXPR` holds; adds to the saved thresholds, and replaces one on the same figure")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		outputs, err := checkOutputs(report.ResultFormats, out, paths)
		if err != nil {
			return err
		}
		file, err := readMerged(paths)
		if err != nil {
			return err
		}
		if err := addThresholds(cmd, file, thresholds); err != nil {
			return fmt.Errorf("--threshold: %w", err)
		}
		return exitFor(cmd, file, errors.Join(outputs.save(file), report.Terminal(cmd.OutOrStdout(), file)))
	}
	return cmd
}

func readMerged(paths []string) (*result.File, error) {
	var merger result.Merger
	for _, path := range paths {
		file, err := result.Read(path)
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
func addThresholds(cmd *cobra.Command, file *result.File, added []string) error {
	if len(added) == 0 {
		return nil
	}
	isReplaced := func(old string) bool {
		return slices.ContainsFunc(added, func(text string) bool { return threshold.Replaces(text, old) })
	}
	about := &file.Scenario
	var kept, cautions, command []string
	for _, old := range about.Thresholds {
		if isReplaced(old) {
			cautions = append(cautions, "the saved threshold "+old+" is replaced by a flag on the same figure")
		} else {
			kept = append(kept, old)
		}
	}
	for _, word := range about.Command {
		if last := len(command) - 1; last >= 0 && command[last] == "--threshold" && isReplaced(word) {
			command = command[:last]
		} else {
			command = append(command, word)
		}
	}
	for _, text := range added {
		command = append(command, "--threshold", text)
	}
	about.Thresholds, about.Command = slices.Concat(kept, added), command
	if err := threshold.Apply(file); err != nil {
		return err
	}
	preview.Cautions(cmd.ErrOrStderr(), cautions)
	return nil
}
