package engine

import (
	"fmt"

	"stampede/internal/analysis"
	"stampede/internal/result"
	"stampede/internal/threshold"
)

// Conclude analyses the shards in merger as one run, and gates the result. It returns nil if merger is empty.
// A result that was not sharded keeps its analysis, and is only gated again.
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
	for _, run := range file.Runs {
		run.Summarize()
		analysis.Analyze(run, file.Scenario.Price)
		if file.Shards.Incomplete() {
			run.MarkGap(file.Shards)
		}
	}
}
