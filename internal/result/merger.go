package result

import (
	"fmt"
)

// Merger takes in results one at a time, so that only two are ever held. The zero value is ready.
type Merger struct{ all *File }

// Add takes in a result, and uses it up.
func (m *Merger) Add(file *File) error {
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
func reopen(run *Run, gap string) {
	if gap != "" && run.Stopped == gap {
		run.Partial, run.Stopped = false, ""
	}
	if run.Shortfall == gap {
		run.Shortfall = ""
	}
}

// attribute says whose trouble it was.
func attribute(run *Run, index int) {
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

// Sum returns all that has been added as one result, or nil if nothing has been.
func (m *Merger) Sum() *File { return m.all }
