package result

import "fmt"

// Merger adds up the shards of one run. It takes them one at a time, so that only two are ever in memory.
// The zero value is ready to use.
type Merger struct{ sum *File }

// Add merges a result into those before it. The caller must not use the result afterwards.
func (m *Merger) Add(file *File) error {
	for _, run := range file.Runs {
		if file.IsLoneShard() {
			run.nameShard(file.Shards.Parts[0].Index)
		} else if file.Shards != nil {
			run.clearGap()
		}
	}
	if m.sum == nil {
		m.sum = file
		return nil
	}
	return m.sum.merge(file)
}

// Sum returns all that has been added as one result, or nil if nothing has been.
// The percentiles, analysis and thresholds of merged shards are out of date until they are derived again.
func (m *Merger) Sum() *File { return m.sum }

// nameShard puts a shard's number in the sentences about its trouble, which would otherwise seem to be about every shard.
func (r *Run) nameShard(index int) {
	prefix := fmt.Sprintf("in shard %d, ", index)
	if r.StopReason == StopNoAnswer {
		r.Stopped = prefix + r.Stopped
	}
	if r.HasNoAnswer() {
		r.NoAnswer = prefix + r.NoAnswer
	}
	if r.HasShortfall() {
		r.Shortfall = prefix + r.Shortfall
	}
	for i, remark := range r.Remarks {
		r.Remarks[i] = fmt.Sprintf("Shard %d: %s", index, remark)
	}
}

// MarkGap records that the run comes from shards that are Incomplete. Any trouble that it already has is kept.
func (r *Run) MarkGap(shards *Shards) {
	if !r.HasShortfall() {
		r.ShortfallReason = ShortfallShardsIncomplete
		r.Shortfall = shards.Gap()
	}
	if r.Partial {
		return
	}
	r.Partial = true
	r.StopReason = StopShardsIncomplete
	if !r.Aborted { // or else Stopped must go on naming the condition
		r.Stopped = shards.Gap()
	}
}

// clearGap undoes MarkGap, because another merge may bring the missing shards.
func (r *Run) clearGap() {
	if r.ShortfallReason == ShortfallShardsIncomplete {
		r.ShortfallReason = ""
		r.Shortfall = ""
	}
	if r.StopReason != StopShardsIncomplete {
		return
	}
	r.Partial = false
	if r.Aborted {
		r.StopReason = StopAbortIf
	} else {
		r.StopReason = ""
		r.Stopped = ""
	}
}
