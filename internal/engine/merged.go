package engine

import (
	"cmp"
	"fmt"

	"stampede/internal/analysis"
	"stampede/internal/result"
	"stampede/internal/threshold"
)

// Conclude gates what merger holds, once any shards are analysed as one run. It is nil if merger is empty.
func Conclude(merger *result.Merger) (*result.File, error) {
	file := merger.Sum()
	if file == nil {
		return nil, nil
	}
	if file.Shards != nil {
		analyzeMerged(file)
	}
	file.Finding = analysis.Finding(file.Runs)
	if err := threshold.Apply(file); err != nil {
		return file, fmt.Errorf("a saved threshold cannot be applied: %w", err)
	}
	return file, nil
}

func analyzeMerged(file *result.File) {
	file.Shards.Merged = true
	gap := file.Shards.Gap()
	for _, run := range file.Runs {
		// One shard's trouble can be too small a part of the whole to show there.
		ofOne := run.Shortfall
		run.Summarize()
		analysis.Analyze(run, file.Scenario.Price)
		if run.Shortfall = cmp.Or(run.Shortfall, ofOne, gap); gap != "" && !run.Partial {
			run.Partial, run.Stopped = true, gap
		}
	}
}
