package diff

import (
	"fmt"

	"github.com/aclements/go-moremath/stats"

	"stampede/internal/human"
)

// method bounds a change by how much whole runs vary, or, with one run on each side, by how much its blocks of time do.
type method struct {
	name   string
	paired bool
	single bool // each side has one run
	// blocks are a single run's blocks of time. resampled are runs drawn from them, or nil if there are too few blocks.
	blocks, resampled [2][]sample
}

func chooseMethod(runs [2][]*trial, paired bool) method {
	switch baselines, candidates := len(runs[baseline]), len(runs[candidate]); {
	case paired && baselines > 1:
		return method{name: human.Plural(baselines, "interleaved pair") + " of runs", paired: true}
	case baselines > 1 || candidates > 1:
		return method{name: fmt.Sprintf("%s against %d", human.Plural(baselines, "run"), candidates)}
	}
	m := method{name: "one run on each side, in blocks of time", single: true}
	for side := range runs {
		m.blocks[side] = blocksOf(runs[side][0].Run)
		if len(m.blocks[side]) >= leastBlocks {
			m.resampled[side] = resampled(m.blocks[side])
		}
	}
	return m
}

func (m *method) tooShort() bool {
	return m.single && (m.resampled[baseline] == nil || m.resampled[candidate] == nil)
}

// bound returns an interval for a figure's typical change. If runs are paired, a few odd ones do not move it.
func (m *method) bound(f figure, samples [2][]sample, r risks) interval {
	if !m.paired || len(samples[baseline]) != len(samples[candidate]) {
		return m.boundMean(f, samples, r)
	}
	differences := f.costs(samples[candidate])
	for i, cost := range f.costs(samples[baseline]) {
		differences[i] -= cost
	}
	return signTest(differences, r)
}

// boundMean returns an interval for a figure's mean change, in which every run counts.
func (m *method) boundMean(f figure, samples [2][]sample, r risks) interval {
	before, after := f.costs(samples[baseline]), f.costs(samples[candidate])
	if !m.single || m.tooShort() {
		return welch(before, after, r)
	}
	variance := stats.Variance(f.costs(m.resampled[baseline])) + stats.Variance(f.costs(m.resampled[candidate]))
	return studentT(after[0]-before[0], variance, float64(min(len(m.blocks[baseline]), len(m.blocks[candidate]))-1), r)
}

// boundSuccess is boundMean for success, which cannot have fallen by more than
// the candidate's own failures, however unsteady the baseline was.
func (m *method) boundSuccess(samples [2][]sample, r risks) interval {
	bounds := m.boundMean(success, samples, r)
	if own := success.costs(samples[candidate]); len(own) > 1 {
		flawless := []float64{success.costOf(1), success.costOf(1)}
		bounds.high = min(bounds.high, welch(flawless, own, r).high)
	} else if samples[candidate][0].failed == 0 {
		bounds.high = min(bounds.high, 0)
	}
	return bounds
}

// boundFailures returns an interval for the change in the share of all calls that fail. Failures that come in bursts
// are worth fewer independent calls. Both sides are discounted by how bursty the baseline is, as they would be if alike.
func (m *method) boundFailures(samples [2][]sample, r risks) interval {
	bursts := clustering(samples[baseline])
	if m.single {
		bursts = clustering(m.blocks[baseline])
	}
	failures := func(side int) share {
		sum := total(samples[side])
		return share{sum.failure(), max(1, sum.calls/bursts)}
	}
	return shareChange(failures(baseline), failures(candidate), r)
}
