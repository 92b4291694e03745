// Package shard makes one result of the shards of a run.
package shard

import (
	"cmp"
	"fmt"

	"stampede/internal/analysis"
	"stampede/internal/gate"
	"stampede/internal/result"
)

// Merger takes in results one at a time, so that only two are ever held. The zero value is ready.
type Merger struct{ all *result.File }

// Add takes in a result, and uses it up.
func (m *Merger) Add(file *result.File) error {
	if s := file.Shards; s != nil {
		for _, run := range file.Runs {
			if s.Merged {
				reopen(run, s.Gap())
			} else {
				attribute(run, s.Parts[0].Index)
			}
		}
	}
	if m.all == nil {
		m.all = file
		return nil
	}
	return m.all.Merge(file)
}

// reopen forgets a gap that this merge may fill.
func reopen(run *result.Run, gap string) {
	if gap != "" && run.Stopped == gap {
		run.Partial, run.Stopped = false, ""
	}
	if run.Shortfall == gap {
		run.Shortfall = ""
	}
}

// attribute says whose trouble it was.
func attribute(run *result.Run, index int) {
	texts := []*string{&run.NoAnswer, &run.Shortfall}
	if run.Stopped == run.NoAnswer {
		texts = append(texts, &run.Stopped)
	}
	for _, text := range texts {
		if *text != "" {
			*text = fmt.Sprintf("in shard %d, %s", index, *text)
		}
	}
	for i, remark := range run.Remarks {
		run.Remarks[i] = fmt.Sprintf("Shard %d: %s", index, remark)
	}
}

// Result gates what has been added, once any shards are analysed as one run. It is nil if nothing has been added.
func (m *Merger) Result() (*result.File, error) {
	file := m.all
	if file == nil {
		return nil, nil
	}
	if file.Shards != nil {
		analyzeMerged(file)
	}
	file.Finding = analysis.Finding(file.Runs)
	if err := gate.Apply(file); err != nil {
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
